/* Decides where the sums of a job with one weight go, and which kernel adds them. */
#ifndef HK_CHOOSE_H
#define HK_CHOOSE_H

#include "kernels/cuda/plan/launch.h"

#define HK_MOST_ROWS ((size_t)1 << 31)

typedef struct hk_method {
    hk_sink sink;
    unsigned w_size; /* as in hk_kernel */
    bool direct;     /* the cells do not fit in shared memory */
    /* If n_parts is not 0, the entries are first sorted into parts whose cells do fit. */
    uint32_t n_parts, part_cells;
    size_t most_rows; /* in one task */
} hk_method;

hk_method hk_choose_method(const hk_card *card, const hk_job *job, size_t scratch_size);
/* The scratch for sorting this many rows into the method's parts. */
size_t hk_scratch_for(const hk_card *card, const hk_method *method, size_t rows);
/* The fastest kernel for a task that has a launch to itself: `general`, or a specialised one. */
hk_kernel hk_choose_kernel(const hk_task *task, hk_kernel general);

/* Whether floats hold every value of the column. */
bool hk_fits_float(const hk_column *column);
/* The number of indices that the kernel finds on this axis, flow included. */
uint32_t hk_extent_of(const hk_job *job, size_t axis);
/* Whether the job reaches every combination of the categories in its columns. */
bool hk_has_all_combinations(const hk_job *job);
/* The cells that one layer of the job can reach: the product of the extents. */
size_t hk_local_cells(const hk_job *job);
/* The bytes of one copy of a cell in shared memory. */
size_t hk_slot_size(hk_sink sink, unsigned w_size);
/* The bytes of the slots that follow the bins. There each thread sums its warp's hot cell, or each
 * lane counts the entries that are masked. */
size_t hk_extra_size(hk_sink sink, unsigned w_size);

#endif
