/* What a fill kernel is told. A task is some rows of one job, and a batch is the tasks of one
 * launch. The batch travels as the launch's parameters, so a launch allocates and copies nothing,
 * and the kernel reads it from constant memory.
 *
 * A kernel pairs a loop, which reads the columns, with a sink, which adds. A thread works on a few
 * entries at a time, its items; those of a whole warp or block are a tile. */
#ifndef HK_TASK_H
#define HK_TASK_H

#include <assert.h>

#include "kernels/job.h"

enum {
    HK_THREADS = 1024, /* one block fills a multiprocessor, and all of it shares the bins */
    /* With these two sinks, the general loop is quicker on fewer threads that have more
     * registers. */
    HK_WIDE_THREADS = 896, /* for double weights in fixed point */
    HK_PROFILE_THREADS = 640,
    HK_ITEMS = 8, /* entries per thread and round: they share the cost of every branch */
    HK_WARP_TILE = 32 * HK_ITEMS,
    HK_BLOCK_TILE = HK_THREADS * HK_ITEMS,
    HK_FEW_ROWS = 2 * HK_THREADS, /* a dense block with no more gives each thread one at a time */

    /* Two by-bin blocks share a multiprocessor, so that one sorts while the other reads. */
    HK_BY_BIN_THREADS = 512,
    HK_MOST_REGIONS = 8, /* in one pass of the by-bin loop */
    HK_TRANSPOSE_THREADS = 256,
    HK_TRANSPOSED_ROWS = 128, /* that one block transposes, from up to 32 columns */

    /* A large histogram is split into parts (sorter.cuh). Each thread counts for two of them. */
    HK_MOST_PARTS = 2 * HK_THREADS,
    HK_PART_RUN = 8, /* neighbouring cells in one part, so that it adds to whole cache lines */

    /* Shared memory, in bytes. */
    HK_COUNTER_SIZE = 4,
    HK_LIMBS_SIZE = 20,
    HK_WIDE_LIMBS_SIZE = 28,     /* six limbs, and one more to spread the lanes over all banks */
    HK_SAMPLING_SIZE = 2048 * 4, /* a counter for each exponent of a double */
    /* An hk_cell and the number of the cell that owns it, in the cache of global.cuh. */
    HK_CACHE_SLOT_SIZE = 20,
    /* The 16-bit marks of events.cuh; then Sorter::Memory without its keys. */
    HK_EVENTS_SIZE = HK_BLOCK_TILE * 2,
    HK_SORTING_SIZE = HK_MOST_PARTS * 6 + 256,
    HK_SEEN_BITS = 12, /* log2 of the values that a block's survey remembers */
    /* Left free for the kernels' __shared__ variables. */
    HK_STATIC_SHARED = 64
};

/* Where a block adds. docs/gpu.md describes each sink and each loop. */
typedef enum hk_sink {
    HK_TO_COUNTERS,
    HK_TO_LIMBS,
    HK_TO_EXACT,
    HK_TO_PROFILE,
    HK_TO_GLOBAL,
    HK_TO_PARTS,
    HK_TO_SET,
    HK_TO_REGISTERS,
    HK_TO_REGIONS, /* registers too, for several regions */
    HK_TO_ROWS,
    HK_SINKS
} hk_sink;

/* How a block gets its entries. */
typedef enum hk_loop {
    HK_GENERAL,
    HK_DENSE,
    HK_MIXED,
    HK_BY_PART,
    HK_BY_BIN,
    HK_TRANSPOSE,
    HK_LOOPS
} hk_loop;

/* The most axes that each specialised loop takes. */
enum {
    HK_DENSE_AXES = 3,
    HK_SORTED_AXES = 2, /* the dense loop, when it sorts into parts */
    HK_MIXED_AXES = 4,
    HK_WIDE_AXES = 2 /* the mixed loop, when it keeps eight bytes of each entry */
};

typedef struct hk_kernel {
    uint8_t loop, sink;
    uint8_t w_size; /* of a weight as the sink takes it: 0, 4, 8, or 16 with a profile's value */
    uint8_t x_size, n_axes; /* for the dense and mixed loops, else 0 */
} hk_kernel;

/* The layout of a column. */
enum { HK_CONSTANT, HK_CONTIGUOUS, HK_STRIDED, HK_BY_EVENT };

typedef struct hk_task_column {
    const char *data; /* at the task's first row, or first event */
    union {
        ptrdiff_t stride;
        double constant;
    };
    uint16_t type;
    uint8_t size, layout;
} hk_task_column;

/* How an axis finds its index. Where only some combinations of categories occur, the first of their
 * columns finds the combination (BY), and the others (IN) have an extent of 1. */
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
    /* In the histogram; and among a block's local cells, which leave out axes that have no
     * column. */
    uint32_t stride, local_stride;
    /* Byte offsets in shared memory, negative if the tables are not there. */
    int32_t tables_at;        /* the edges, then the table */
    int32_t quick_table : 24; /* that table, unless it is crowded */
    uint32_t method : 7, clamp : 1;
} hk_task_axis;

/* At most 2^31 entries of a job, so that rows and a block's counters fit 32 bits.
 *
 * In the batch, the task is followed by its axes and then by its columns: a profile's value, the
 * weight, the masks and any factor. A block keeps several copies of each cell in shared memory,
 * called slots, so that lanes seldom add to the same address. */
typedef struct hk_task {
    hk_task_column offsets;
    int64_t first_offset; /* the offset of row 0 */
    double counted;       /* the constant weight, by which HK_TO_COUNTERS multiplies its counts */
    char *scratch;        /* of the parts or the transposed rows, or the survey's state */
    void *cells;
    hk_tally *tally;
    hk_exact_layout digits;
    uint32_t first_cell;
    uint32_t
        /* Cells from one layer to the next; for HK_TRANSPOSE, elements from one row to the next. */
        layer_step;
    uint32_t n, n_events;
    uint32_t block_rows, warp_rows, tile_step; /* rows from one block, warp or tile to the next */
    uint32_t local_cells;
    uint32_t n_slots; /* for HK_TO_GLOBAL, those of its cache */
    uint32_t n_parts, n_tiles, part_divider;
    uint32_t bins_at;    /* in shared memory, after a jagged tile's events and the tables */
    uint16_t weights_at; /* in bytes from the task's start */
    uint16_t n_weights;  /* above 1, the weight is the first column of a row-major matrix */
    uint16_t copies;     /* of each cell; a power of two */
    uint8_t n_axes, n_masks;
    uint8_t bits; /* log2 of the size of the survey's set */
    uint8_t cell_type;
    bool has_factor, in_flow;
    bool direct;   /* cells are numbered as in the histogram */
    bool spare;    /* a cell of doubles for each bin follows the slots of HK_TO_LIMBS */
    bool prefetch; /* L2 has room for every block's next tile */
} hk_task;

#define HK_IN_TASK(type, task, at) ((const type *)((const char *)(task) + (at)))

HK_SHARED const hk_task_axis *hk_axes_of(const hk_task *task) {
    return HK_IN_TASK(hk_task_axis, task, sizeof *task);
}

HK_SHARED const hk_task_column *hk_weights_of(const hk_task *task) {
    return HK_IN_TASK(hk_task_column, task, task->weights_at);
}

HK_SHARED const hk_task_column *hk_masks_of(const hk_task *task) {
    return hk_weights_of(task) + 1;
}

HK_SHARED const hk_task_column *hk_factor_of(const hk_task *task) {
    return hk_masks_of(task) + task->n_masks;
}

/* What the tasks of the by-bin loop share, at the start of their batch. */
typedef struct hk_variations {
    uint32_t n_regions; /* 0 for one that keeps everything */
    /* The weights are split into groups, and each group of the same rows has its own block. */
    uint32_t n_groups, group_weights;
    /* The events whose weights this launch has, if the weights are per event. */
    uint32_t first_event, stop_event;
    hk_task_column regions[HK_MOST_REGIONS];
} hk_variations;

/* The by-bin loop's shared memory, from bins_at on. First come the end of each cell's run and a
 * total for each warp. Then come three arrays over the sorted entries: the factor, if any; the row
 * of weights; and, with several regions, a byte with a bit for each region. */
HK_SHARED uint32_t hk_ends_size(uint32_t cells) {
    return (cells + HK_BY_BIN_THREADS / 32 + 1) / 2 * 2 * (uint32_t)sizeof(uint32_t);
}

HK_SHARED uint32_t hk_sorted_size(bool has_factor, bool several_regions) {
    return has_factor * sizeof(double) + sizeof(uint32_t) + several_regions;
}

enum { HK_BATCH_TASKS = 16, HK_BATCH_WORDS = 504 };

typedef struct hk_batch {
    uint64_t words[HK_BATCH_WORDS];
    uint32_t starts[HK_BATCH_TASKS]; /* of each task, in bytes */
} hk_batch;
static_assert(sizeof(hk_batch) <= 4096, "the limit on a kernel's parameters");

/* The start of a batch, which is all that the dense and mixed kernels need. Smaller parameters
 * launch faster. */
typedef struct hk_short_batch {
    hk_task task;
    hk_task_axis axes[HK_MIXED_AXES];
    hk_task_column weight, mask;
} hk_short_batch;

HK_SHARED const hk_task *hk_task_of(const hk_batch *batch, unsigned number) {
    return HK_IN_TASK(hk_task, batch, batch->starts[number]);
}

/* The scratch for sorting into parts holds each part's number of entries, and then a record for
 * each tile. A record has where each part starts and the last ends; then the entries' 16-bit cells
 * (keys), their weights, and a profile's values. */
enum { HK_TOTALS_SIZE = HK_MOST_PARTS * 4 };

HK_SHARED uint32_t hk_starts_size(uint32_t n_parts) {
    return (2 * n_parts + 129) / 128 * 128;
}

HK_SHARED uint32_t hk_record_size(uint32_t n_parts, unsigned w_size) {
    return hk_starts_size(n_parts) + HK_BLOCK_TILE * (2 + w_size);
}

#endif
