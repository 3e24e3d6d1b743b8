/* Writes a task: its columns, its axes, and how it shares out a block's memory. */
#ifndef HK_DESCRIBE_H
#define HK_DESCRIBE_H

#include "kernels/cuda/plan/choose.h"

/* Some rows of a job that has one weight and no regions. */
typedef struct hk_portion {
    const hk_job *job;
    size_t first, n;
    hk_method method;
    void *scratch;
} hk_portion;

/* The column from this row on. */
hk_task_column hk_task_column_at(const hk_column *column, size_t row);
hk_task_column hk_portion_column(const hk_portion *portion, const hk_column *column);

/* What hk_write_task takes of a batch. */
size_t hk_task_words(const hk_job *job);
void hk_write_task(const hk_card *card, const hk_portion *portion, hk_task *task);

/* These two are in layout.c. The first returns the bytes of shared memory that the kernel needs.
 * The second puts the tables that fit between `at` and `end` there, and returns where they end. */
size_t hk_lay_out(const hk_card *card, hk_kernel kernel, hk_task *task);
size_t hk_place_tables(hk_task *task, size_t at, size_t end);

#endif
