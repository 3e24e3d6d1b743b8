/* Decides, from the device's shared memory, where a job's sums go and which kernel adds them. */
#ifndef HK_CHOOSE_H
#define HK_CHOOSE_H

#include "kernels/cuda/runtime.h"

/* *together is how many of the job's weights fit in one task. */
hk_sink hk_choose_sink(const hk_context *context, const hk_job *job, size_t *together);

/* Describes the job's axes and shares out a block's memory, given the task's rows and weights.
 * Returns how many bytes are used. */
size_t hk_lay_out(const hk_context *context, hk_sink sink, const hk_job *job, hk_task *task,
                  hk_task_axis *axes);

typedef struct hk_kernel {
    const void *function;
    unsigned threads;
} hk_kernel;

/* The fastest kernel for a batch. */
hk_kernel hk_choose_kernel(const hk_batch *batch, size_t n_tasks, hk_sink sink);

#endif
