/* Writes the task for a portion of a job: its columns and its axes. */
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

/* The words of a batch that hk_write_task needs. */
size_t hk_task_words(const hk_job *job);
void hk_write_task(const hk_card *card, const hk_portion *portion, hk_task *task);

#endif
