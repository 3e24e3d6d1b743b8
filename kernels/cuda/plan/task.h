/* What a fill kernel is told. A whole batch travels as the launch's parameters, so a launch
 * allocates and copies nothing, and the kernel reads it from constant memory. */
#ifndef HK_TASK_H
#define HK_TASK_H

#include <assert.h>
#include <cuda_runtime_api.h>

#include "kernels/job.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HK_THREADS = 1024, /* one block fills a multiprocessor, and all of it shares the bins */
    HK_ITEMS = 8,      /* entries per thread and round: they share the cost of every branch */
    HK_WARP_TILE = 32 * HK_ITEMS,
    HK_BLOCK_ROWS = HK_THREADS * HK_ITEMS, /* the least that is worth a block */

    /* Shared memory, in bytes. */
    HK_COUNTER_SIZE = 4,
    HK_LIMBS_SIZE = 20,
    HK_SAMPLING_SIZE = 2048 * 4, /* a counter for each exponent of a double */
    HK_LINE_SIZE = 20,
    HK_STATIC_SHARED = 64
};

/* Where a block adds. */
typedef enum hk_sink { HK_SHARED_COUNTS, HK_SHARED_WEIGHTS, HK_GLOBAL, HK_SINKS } hk_sink;

/* With several columns of categories, the first finds the combination and the rest have one bin. */
enum { HK_BY_F32, HK_BY_F64, HK_BY_CATEGORY, HK_BY_COMBINATION, HK_IN_COMBINATION };

typedef struct hk_task_axis {
    hk_column column;
    union {
        hk_lookup_f32 f32;
        hk_lookup_f64 f64;
        struct {
            hk_ranks ranks, combinations;
            uint32_t n_columns;
        } categories;
    };
    uint32_t nbins, extent;
    /* In the histogram, and among a block's cells, which leave out the axes that have no column. */
    uint32_t stride, local_stride;
    /* Places in shared memory, negative for none. */
    int32_t tables_at;        /* the edges, then the table */
    int32_t quick_table : 24; /* that table, unless it is crowded */
    uint32_t method : 8;
} hk_task_axis;

/* At most 2^31 entries of a job, so that rows and a block's counters fit 32 bits. */
typedef struct hk_task {
    hk_cell *cells;
    hk_tally *tally;
    hk_column offsets;
    int64_t first_offset; /* that of row 0 */
    uint32_t n, n_events;
    uint32_t local_cells; /* for one weight */
    uint16_t bins_at;     /* in shared memory, in units of 16 bytes */
    uint8_t first_axis, n_axes, first_weight, n_weights, first_mask, n_masks;
    uint8_t copies;     /* of each bin, a power of two; lanes use different ones */
    uint8_t cache_bits; /* log2 of the lines in the cache of HK_GLOBAL */
    bool spare : 1;     /* a cell of doubles for each bin follows the copies of HK_SHARED_WEIGHTS */
    bool in_flow : 1;
    bool interleaved : 1; /* the weights are the columns of a row-major matrix */
} hk_task;

enum { HK_BATCH_TASKS = 13, HK_BATCH_WEIGHTS = 32 };

typedef struct hk_batch {
    hk_task tasks[HK_BATCH_TASKS];
    hk_task_axis axes[HK_BATCH_TASKS];
    hk_weight weights[HK_BATCH_WEIGHTS];
    hk_column masks[HK_BATCH_TASKS];
} hk_batch;
static_assert(sizeof(hk_batch) <= 4096, "the limit on a kernel's parameters");

/* A survey's state in device memory. It starts as zeros. A hash set of 2^bits values follows it,
 * and then the list of those values. */
typedef struct hk_survey_state {
    unsigned long long count;
    unsigned long long max, negated_min; /* as bits that order like the numbers */
    unsigned long long has_zero;         /* which the set cannot hold */
} hk_survey_state;

/* The length of that list. */
HK_SHARED size_t hk_survey_room(unsigned bits) {
    return (size_t)7 << (bits - 4);
}

typedef struct hk_shape {
    uint32_t ndim, nbins[HIST_MAX_AXES], flow[HIST_MAX_AXES];
} hk_shape;

/* The kernels, for cudaLaunchKernel, and their parameters. */
const void *hk_fill_kernel(hk_sink sink, bool jagged); /* hk_batch */
/* For a batch of one task with no masks or offsets, up to HK_DENSE_AXES contiguous columns of one
 * float type, and at most one contiguous column of weights. Sizes are in bytes, 0 for no weight. */
enum { HK_DENSE_AXES = 3 };
const void *hk_dense_kernel(unsigned n_axes, unsigned x_size, unsigned w_size); /* hk_batch */
/* For a batch of one task with no masks or offsets, one contiguous column of floats or doubles, and
 * up to HK_PRIVATE_WEIGHTS columns of floats. It runs a warp for each weight. */
enum { HK_PRIVATE_WEIGHTS = 16 };
const void *hk_private_kernel(unsigned x_size); /* hk_batch */
const void *hk_survey_kernel(bool distinct);    /* hk_job, hk_survey_state *, unsigned bits */
const void *hk_fall_kernel(void);    /* hk_column, size_t n_events, unsigned long long *from_end */
const void *hk_extract_kernel(void); /* hk_shape, const hk_cell *, double *counts, size_t n */

#ifdef __cplusplus
}
#endif

#endif
