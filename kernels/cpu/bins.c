#include "kernels/cpu/bins.h"

#include "kernels/cpu/exact_bins.h"

/* Fewer adds to a private bin do not repay clearing and merging it. */
enum {
    ADDS_PER_CELL = 8,
    ADDS_PER_ACCUMULATOR = 2, /* direct adds to exact cells are slow */
    ADDS_PER_LINE = 32        /* the first adds to a profile's bin are slow */
};

hk_bins_type hk_stored_type(const hk_job *job) {
    return job->cell_type == HK_SUMS_CELL      ? HK_SUMS_BINS
           : job->cell_type == HK_PROFILE_CELL ? HK_PROFILE_BINS
                                               : HK_EXACT_BINS;
}

hk_bins_type hk_private_type(const hk_job *job) {
    return job->cell_type == HK_PROFILE_CELL ? HK_PROFILE_LINES
           : hk_is_unweighted(job)           ? HK_COUNTERS
           : job->cell_type == HK_EXACT_CELL ? HK_ACCUMULATORS
                                             : HK_SUMS_BINS;
}

size_t hk_bin_bytes(const hk_job *job, hk_bins_type type) {
    return type == HK_COUNTERS        ? sizeof(uint64_t)
           : type == HK_PROFILE_LINES ? sizeof(hk_profile_line)
           : type == HK_ACCUMULATORS  ? sizeof(hk_accumulator)
                                      : hk_cell_bytes(job);
}

size_t hk_bins_per_cell(const hk_job *job, hk_bins_type type) {
    return type == HK_ACCUMULATORS ? hk_classes_of(job).n : 1;
}

size_t hk_copies_repaid(const hk_job *job, hk_bins_type type) {
    size_t each = type == HK_ACCUMULATORS    ? ADDS_PER_ACCUMULATOR
                  : type == HK_PROFILE_LINES ? ADDS_PER_LINE
                                             : ADDS_PER_CELL;
    size_t bins = hk_layer_cells(job) * hk_bins_per_cell(job, type);
    return bins && !job->dropped ? (job->stop - job->first) / (each * bins) : 0;
}

/* 1.1 to 1.4 times as fast for a million bins, but slower for cells that are in some cache. */
static void prefetch_cells(const hk_bins *bins, const hk_adds *adds) {
    size_t bytes = hk_bin_bytes(bins->job, bins->type), step = bytes / hk_place_step(bins->type);
    if (hk_layer_cells(bins->job) * bytes <= HK_CACHED_BYTES || bins->type == HK_ACCUMULATORS)
        return;
    const char *cells = bins->cells;
    for (size_t i = 0; i < adds->n; i++)
        __builtin_prefetch(cells + adds->places[i] * step, 1, 2);
    for (size_t i = 0; bytes > sizeof(hk_cell) && i < adds->n; i++) /* these straddle lines */
        __builtin_prefetch(cells + (adds->places[i] + 1) * step - 1, 1, 2);
}

static void add_exactly(const hk_adds *adds, uint32_t *cells, hk_exact_layout layout) {
    for (size_t i = 0; i < adds->n; i++)
        hk_add_exactly(cells + adds->places[i] * hk_exact_words(layout), layout, adds->weights[i]);
}

void hk_add_to_bins(const hk_bins *bins, const hk_adds *adds) {
    prefetch_cells(bins, adds);
    switch (bins->type) {
    case HK_SUMS_BINS:
        bins->path->add_weights(adds, bins->cells);
        break;
    case HK_PROFILE_BINS:
        hk_add_to_cells(adds, bins->cells);
        break;
    case HK_EXACT_BINS:
        add_exactly(adds, bins->cells, bins->job->exact);
        break;
    case HK_COUNTERS:
        bins->path->add_ones(adds, bins->cells);
        break;
    case HK_PROFILE_LINES:
        hk_add_to_lines(bins->path, adds, bins->cells);
        break;
    case HK_ACCUMULATORS:
        hk_accumulate(bins, adds);
    }
}

static void add_counts_exactly(uint32_t *cells, hk_exact_layout layout, const uint64_t *counts,
                               size_t n) {
    for (size_t i = 0; i < n; i++)
        for (int sum = 0; counts[i] && sum < 2; sum++)
            hk_add_term(cells + i * hk_exact_words(layout), layout, sum, (double)counts[i]);
}

static void merge_run(const hk_bins *bins, void *to, const void *from, size_t n) {
    const uint64_t *counts = from;
    if (bins->job->cell_type == HK_EXACT_CELL)
        add_counts_exactly(to, bins->job->exact, counts, n);
    else if (bins->type == HK_PROFILE_LINES)
        for (size_t i = 0; i < n; i++)
            hk_pool((hk_profile_cell *)to + i, hk_cell_of_line((const hk_profile_line *)from + i));
    else if (bins->type == HK_COUNTERS)
        for (size_t i = 0; i < n; i++)
            hk_add((hk_cell *)to + i, (hk_cell){(double)counts[i], (double)counts[i]});
    else
        for (size_t i = 0; i < n; i++)
            hk_add((hk_cell *)to + i, ((const hk_cell *)from)[i]);
}

void hk_merge_bins(const hk_bins *bins, size_t first, size_t stop) {
    const hk_job *job = bins->job;
    size_t bytes = hk_bin_bytes(job, bins->type), from = first;
    for (size_t copy = 0; copy < bins->copies; copy++)
        for (size_t j = 0; j < job->combinations.n; j++, from += job->block_cells)
            merge_run(bins, hk_stored_cell(job, hk_block_start(job, bins->layer, j) + first),
                      (const char *)bins->cells + from * bytes, stop - first);
}
