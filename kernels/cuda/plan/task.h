/* What a fill kernel is told. A whole batch travels as the launch's parameters, so a launch
 * allocates and copies nothing, and the kernel reads it from constant memory. */
#ifndef HK_TASK_H
#define HK_TASK_H

#include <assert.h>

#include "kernels/job.h"

enum {
    HK_THREADS = 1024, /* one block fills a multiprocessor, and all of it shares the bins */
    /* With these, the general loop is quicker on fewer threads that have more registers. */
    HK_WIDE_THREADS = 896, /* a matrix of weights, or doubles in limbs */
    HK_PROFILE_THREADS = 640,
    HK_ITEMS = 8, /* entries per thread and round: they share the cost of every branch */
    HK_WARP_TILE = 32 * HK_ITEMS,
    HK_BLOCK_TILE = HK_THREADS * HK_ITEMS,
    HK_FEW_ROWS = 2 * HK_THREADS, /* of a block: the dense loop takes them one to a thread */

    HK_MOST_REGIONS = 4, /* a byte of mask bits for each fits one register */
    HK_MOST_PARTS = 2 * HK_THREADS,
    HK_PART_RUN = 8, /* neighbouring cells in one part, so that it adds to whole cache lines */

    /* Shared memory, in bytes. */
    HK_COUNTER_SIZE = 4,
    HK_LIMBS_SIZE = 20,
    HK_WIDE_LIMBS_SIZE = 28,     /* six limbs, and one more to spread the lanes over all banks */
    HK_SAMPLING_SIZE = 2048 * 4, /* a counter for each exponent of a double */
    HK_LINE_SIZE = 20,
    HK_EVENTS_SIZE = HK_BLOCK_TILE * 2,
    HK_SORTING_SIZE = HK_MOST_PARTS * 6 + 256,
    HK_SEEN_BITS = 12, /* of the values that a block's survey remembers */
    HK_STATIC_SHARED = 64
};

/* Where a block adds. Each is a header in device/. */
typedef enum hk_sink {
    HK_TO_COUNTERS,
    HK_TO_LIMBS,
    HK_TO_EXACT,
    HK_TO_PROFILE,
    HK_TO_GLOBAL,
    HK_TO_PARTS,
    HK_TO_SET,
    HK_SINKS
} hk_sink;

/* How a block gets its entries. */
typedef enum hk_loop {
    HK_GENERAL,
    HK_MATRIX,
    HK_DENSE,
    HK_MIXED,
    HK_PRIVATE,
    HK_BY_PART,
    HK_LOOPS
} hk_loop;

/* The most that each loop takes. */
enum {
    HK_DENSE_AXES = 3,
    HK_SORTED_AXES = 2, /* the dense one, when it sorts into parts */
    HK_MIXED_AXES = 4,
    HK_WIDE_AXES = 2, /* the mixed one, when it keeps eight bytes of each entry */
    HK_PRIVATE_WEIGHTS = 16
};

typedef struct hk_kernel {
    uint8_t loop, sink;
    uint8_t w_size; /* of a weight as the sink takes it: 0, 4, 8, or 16 with a profile's value */
    uint8_t x_size, n_axes; /* for the dense, mixed and private loops, else 0 */
} hk_kernel;

enum { HK_CONSTANT, HK_CONTIGUOUS, HK_STRIDED, HK_BY_EVENT };

typedef struct hk_task_column {
    const char *data; /* at the task's first row, or first event */
    union {
        ptrdiff_t stride;
        double constant;
    };
    uint16_t type;
    uint8_t size, layout;
    uint32_t regions; /* of a mask: byte r is 1 if it applies to region r */
} hk_task_column;

/* Where only some combinations of categories occur, the first of their columns finds the
 * combination, and the rest have one bin. */
enum { HK_BY_F32, HK_BY_F64, HK_BY_CATEGORY, HK_BY_COMBINATION, HK_IN_COMBINATION };

typedef struct hk_task_axis {
    hk_task_column column;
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
    uint32_t method : 7, clamp : 1;
} hk_task_axis;

/* Jobs that differ only in their masks and histograms share a task, as its regions. */
typedef struct hk_region {
    void *cells;
    hk_tally *tally;
    hk_exact_layout digits;
    bool in_flow;
} hk_region;

/* At most 2^31 entries of a job, so that rows and a block's counters fit 32 bits.
 *
 * A block's cells come in layers: one for each weight, or one for each set of regions that may keep
 * an entry. Each cell has several copies, its slots, so that lanes seldom meet. */
typedef struct hk_task {
    hk_task_column offsets;
    int64_t first_offset; /* that of row 0 */
    double factor;        /* the weight of an entry that is only counted */
    char *scratch;        /* of the parts, or the survey's state */
    uint32_t n, n_events;
    uint32_t block_rows, warp_rows, tile_step; /* from one block, warp and tile to the next */
    uint32_t local_cells, n_layers;
    uint32_t n_slots;                          /* or the lines in the cache of HK_TO_GLOBAL */
    uint32_t cell_step, layer_step, copy_step; /* in slots */
    uint32_t n_parts, n_tiles, part_divider;
    uint32_t bins_at; /* in shared memory, after a jagged tile's events and the tables */
    /* What follows the task and its axes, in bytes from its start. */
    uint16_t weights_at, masks_at, regions_at, cells_at;
    uint16_t n_weights, copies; /* a power of two */
    uint8_t n_axes, n_masks, n_regions;
    uint8_t bits; /* log2 of the size of the survey's set */
    uint8_t cell_type;
    bool direct;      /* cells are numbered as in the histogram */
    bool spare;       /* a cell of doubles for each bin follows the slots of HK_TO_LIMBS */
    bool interleaved; /* the weights are a row-major matrix, and only its first is listed */
    bool prefetch;    /* L2 has room for every block's next tile */
} hk_task;

#define HK_IN_TASK(type, task, at) ((const type *)((const char *)(task) + (at)))

HK_SHARED const hk_task_axis *hk_axes_of(const hk_task *task) {
    return HK_IN_TASK(hk_task_axis, task, sizeof *task);
}

/* A profile's value comes just before them. */
HK_SHARED const hk_task_column *hk_weights_of(const hk_task *task) {
    return HK_IN_TASK(hk_task_column, task, task->weights_at);
}

HK_SHARED const hk_task_column *hk_masks_of(const hk_task *task) {
    return HK_IN_TASK(hk_task_column, task, task->masks_at);
}

HK_SHARED const hk_region *hk_regions_of(const hk_task *task) {
    return HK_IN_TASK(hk_region, task, task->regions_at);
}

/* The histogram's first cell for each weight, or for each region. */
HK_SHARED const uint32_t *hk_cells_of(const hk_task *task) {
    return HK_IN_TASK(uint32_t, task, task->cells_at);
}

enum { HK_BATCH_TASKS = 16, HK_BATCH_WORDS = 504 };

typedef struct hk_batch {
    uint64_t words[HK_BATCH_WORDS];
    uint32_t starts[HK_BATCH_TASKS]; /* of each task, in bytes */
} hk_batch;
static_assert(sizeof(hk_batch) <= 4096, "the limit on a kernel's parameters");

/* The start of a batch: all that the dense and mixed kernels take, which is quicker to launch. */
typedef struct hk_short_batch {
    hk_task task;
    hk_task_axis axes[HK_MIXED_AXES];
    hk_task_column weight, mask;
    hk_region region;
    uint32_t cell;
} hk_short_batch;

HK_SHARED const hk_task *hk_task_of(const hk_batch *batch, unsigned number) {
    return HK_IN_TASK(hk_task, batch, batch->starts[number]);
}

/* The scratch of the parts holds each part's number of entries, then a record for each tile: where
 * each part starts in it and where the last ends, the keys, the weights, and a profile's values. */
enum { HK_TOTALS_SIZE = HK_MOST_PARTS * 4 };

HK_SHARED uint32_t hk_starts_size(uint32_t n_parts) {
    return (2 * n_parts + 129) / 128 * 128;
}

HK_SHARED uint32_t hk_record_size(uint32_t n_parts, unsigned w_size) {
    return hk_starts_size(n_parts) + HK_BLOCK_TILE * (2 + w_size);
}

#endif
