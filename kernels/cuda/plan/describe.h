/* Writes a task: its columns, its axes, and how it shares out a block's memory. */
#ifndef HK_DESCRIBE_H
#define HK_DESCRIBE_H

#include "kernels/cuda/plan/choose.h"

/* Some rows and some weights of a job, or of several that are regions. */
typedef struct hk_portion {
    const hk_job *regions[HK_MOST_REGIONS];
    size_t n_regions;
    size_t first, n;
    size_t first_weight, n_weights;
    hk_method method;
    void *scratch;
} hk_portion;

/* The most that hk_write_task takes of a batch. */
size_t hk_task_words(const hk_portion *portion);
/* Returns the bytes of shared memory that the kernel needs. */
size_t hk_write_task(const hk_card *card, const hk_portion *portion, hk_kernel kernel,
                     hk_task *task);
/* The part of that which is in layout.c. */
size_t hk_lay_out(const hk_card *card, hk_kernel kernel, hk_task *task, hk_task_axis *axes);

#endif
