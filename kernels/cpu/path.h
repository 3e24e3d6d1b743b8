/* A path is the set of loops that are compiled for one instruction set. All paths give the same
 * bits. */
#ifndef HK_PATH_H
#define HK_PATH_H

#include "kernels/cpu/accumulator.h"
#include "kernels/cpu/axis_shortcuts.h"
#include "kernels/cpu/few_labels.h"
#include "kernels/cpu/profile_line.h"
#include "kernels/cpu/rows.h"
#include "kernels/cpu/slice.h"

/* One pass over a chunk, which adds one axis's indices to the entries' cells. */
typedef struct hk_pass {
    const void *x; /* contiguous */
    bool single;   /* floats rather than doubles */
    hk_cpu_axis axis;
    size_t n;
    uint32_t stride;
    const uint32_t *before; /* cells[i] = before[i] + stride * the index of x[i] */
    uint32_t *cells;
    uint8_t *outside; /* bit i is set if x[i] is in a flow bin */
    /* dropped[i % HK_LANES] is the place for entry i if this axis drops it, or an earlier axis did.
     * NULL if the job drops no entry. */
    const uint32_t *dropped;

    /* The last axis may add as it goes, which keeps the vector units, the stores and memory busy at
     * once. n is then a multiple of HK_LANES. */
    void *bins;          /* counters, or cells if there are weights; NULL to add nothing */
    const void *weights; /* contiguous */
    bool single_weights;
    const hk_streams *ahead; /* what to fetch meanwhile, besides x and the weights; or NULL */
} hk_pass;

typedef enum hk_pass_adds {
    HK_NO_ADDS,
    HK_ONES,
    HK_DOUBLE_WEIGHTS,
    HK_SINGLE_WEIGHTS
} hk_pass_adds;

static inline hk_pass_adds hk_adds_of(const hk_pass *pass) {
    if (!pass->bins)
        return HK_NO_ADDS;
    return !pass->weights ? HK_ONES : pass->single_weights ? HK_SINGLE_WEIGHTS : HK_DOUBLE_WEIGHTS;
}

enum { HK_LAG = 64 }; /* entries by which the adds trail, so as not to wait for the cells */

/* Adds the round of entries that starts at i, and prefetches the same round of the next chunk. */
HK_INLINE void hk_add_in_pass(const hk_pass *pass, size_t i, bool single, hk_pass_adds adds) {
    __builtin_prefetch((const char *)pass->x + (i + HK_CHUNK) * (single ? 4 : 8));
    if (adds == HK_ONES) {
        hk_count_round(pass->bins, pass->cells + i);
        return;
    }
    size_t size = adds == HK_SINGLE_WEIGHTS ? sizeof(float) : sizeof(double);
    __builtin_prefetch((const char *)pass->weights + (i + HK_CHUNK) * size);
    hk_cursor weights = {(const char *)pass->weights + i * size, adds == HK_SINGLE_WEIGHTS};
    hk_add_round(pass->bins, pass->cells + i, &weights);
}

typedef struct hk_path {
    const char *name;
    void (*locate)(const hk_tables *tables, const hk_pass *pass); /* NULL for the reference */

    void (*read_doubles)(const hk_slice *slice, double *out);
    void (*read_integers)(const hk_slice *slice, int64_t *out);
    /* Whether any value is less than the one before it. */
    bool (*falls)(const int64_t *values, size_t n);
    /* Whether every value that is kept is `first` plus the position of a set bit. `kept` may be
     * NULL. */
    bool (*are_among)(uint64_t bits, int64_t first, const int64_t *values, const uint8_t *kept,
                      size_t n);
    void (*rank)(const hk_ranks *ranks, const int64_t *values, size_t n, uint32_t *out);
    /* out[i] = values[i] * factor + terms[i] */
    void (*scale_and_add)(const uint32_t *values, uint32_t factor, const uint32_t *terms, size_t n,
                          uint32_t *out);

    /* These two take a whole chunk of hk_label_words, and are NULL where there are no shuffles. */
    bool (*are_few)(const hk_few_labels *table, const hk_slice *labels);
    /* out[i] = the start for label i + terms[i], for terms that repeat every HK_ROUND */
    void (*place_few)(const hk_few_starts *table, const hk_slice *labels, const uint32_t *terms,
                      uint32_t *out);

    void (*add_ones)(const hk_adds *adds, uint64_t *counters);
    void (*add_weights)(const hk_adds *adds, hk_cell *into);
    /* Sums contiguous floats or doubles that share a cell. */
    hk_cell (*sum_run)(const void *weights, bool single, size_t n);

    /* Writes HK_TRANSPOSED columns into the rows, from weight `first` on; fewer if rows are
     * narrower. */
    void (*transpose_columns)(const double *const *columns, size_t first,
                              const hk_weight_rows *rows);
    /* Copies n weights from each row of a matrix with a positive stride. False, with nothing
     * copied, unless they are floats or doubles. */
    bool (*copy_rows)(const hk_slice *slice, size_t n, const hk_weight_rows *rows);
    /* Each entry holds a cell's number above HK_ROW_BITS bits of a row's. Adds those rows to
     * `sums`. */
    void (*add_rows)(const uint32_t *entries, size_t n, const hk_slice *rows, size_t width,
                     double *sums, const hk_upcoming *ahead);

    /* Widens the range to hold the magnitudes that are finite and not 0. */
    void (*widen)(const double *values, size_t n, double *least, double *most);
    /* These two add entries from i on, and return the first that needs scalar code. */
    size_t (*accumulate)(const hk_exact_adds *adds, size_t i);
    size_t (*add_light_entries)(const hk_adds *adds, hk_profile_line *lines, size_t i);

    /* out[i] = min(offsets[i] - first, most). Returns how many are below `most`. */
    size_t (*starts_within)(const int64_t *offsets, size_t n, int64_t first, size_t most,
                            uint32_t *out);
    /* Repeat values[e], of 8 bytes or of one, from out[starts[e]] up to out[starts[e + 1]]. */
    void (*repeat)(const void *values, const uint32_t *starts, size_t n, void *out);
    void (*repeat_bytes)(const uint8_t *values, const uint32_t *starts, size_t n, uint8_t *out);
    /* Raises each value to the largest before it. With 0.8 objects in an event, a fill is 1.15
     * times as fast with vectors here. */
    void (*running_max)(uint32_t *values, size_t n);

    /* Clears kept[i] where the mask is false. */
    void (*apply_mask)(const uint8_t *mask, bool inverted, size_t n, uint8_t *kept);
    void (*pack)(const uint8_t *bytes, hk_bits *bits); /* HK_CHUNK bytes, each 0 or 1 */
    size_t (*count_bits)(const hk_bits *bits);
    /* Copy the values whose bit is set, in order. `out` may be `values`. */
    void (*select_words)(const uint32_t *values, const hk_bits *bits, size_t n, uint32_t *out);
    void (*select_doubles)(const double *values, const hk_bits *bits, size_t n, double *out);
} hk_path;

/* The members that add_loops.h, read_loops.h and row_loops.h define for every path. */
#define HK_COMMON_LOOPS                                                                            \
    .read_doubles = read_doubles, .read_integers = read_integers, .falls = falls, .widen = widen,  \
    .are_among = are_among, .rank = rank, .repeat = repeat, .repeat_bytes = repeat_bytes,          \
    .starts_within = starts_within, .scale_and_add = scale_and_add, .count_bits = count_bits,      \
    .apply_mask = apply_mask, .add_ones = add_ones, .add_weights = add_weights,                    \
    .accumulate = accumulate, .add_light_entries = add_light_entries, .sum_run = sum_run,          \
    .transpose_columns = transpose_columns, .copy_rows = copy_rows, .add_rows = add_rows

extern const hk_path HK_AVX512, HK_AVX2, HK_PORTABLE, HK_REFERENCE;

/* The path for surveys and for prebinned entries. It is never the reference, which has no loops. */
const hk_path *hk_path_for_reading(void);

/* out[i] = table[at[i]]. Plain loads, because gather instructions are often slower. */
void hk_gather(const uint32_t *table, const uint32_t *at, size_t n, uint32_t *out);

#endif
