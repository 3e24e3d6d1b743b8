#include "kernels/cpu/add_to_bins.h"

#include <sys/param.h>

#include "kernels/cpu/exact_bins.h"

/* This makes a fill of a million bins 1.1 to 1.4 times as fast, but slows cells that are cached. */
static void prefetch_cells(const hk_bins *bins, const hk_adds *adds) {
    size_t bytes = hk_bin_bytes(bins->job, bins->type), step = bytes / hk_place_step(bins->type);
    if (hk_layer_cells(bins->job) * bytes <= HK_CACHED_BYTES || bins->type == HK_ACCUMULATORS)
        return;
    const char *cells = bins->cells;
    for (size_t i = 0; i < adds->n; i++)
        __builtin_prefetch(cells + adds->places[i] * step, 1, 2);
    for (size_t i = 0; bytes > sizeof(hk_cell) && i < adds->n; i++) /* may span two lines */
        __builtin_prefetch(cells + (adds->places[i] + 1) * step - 1, 1, 2);
}

/* hk_add_to_profile, with a short way for light entries that makes a fill 1.45 times as fast. */
HK_INLINE void add_entry(hk_profile_cell *cell, double y, double w) {
    double w2 = w * w, d = y - cell->pivot, wd = w * d, wd2 = wd * d;
    if (__builtin_expect(!(w2 < cell->sumw2) || isnan(wd2), 0)) {
        hk_add_to_profile(cell, y, w);
        return;
    }
    cell->sumw += w;
    cell->sumw2 += w2;
    cell->sumwd += wd;
    cell->sumwd2 += wd2;
}

static void add_to_profile_cells(const hk_adds *given, hk_profile_cell *cells) {
    const hk_adds adds = *given;
    for (size_t i = 0; i < adds.n; i++) {
        if (i % HK_ROUND == 0)
            hk_prefetch_streams(adds.ahead, i);
        add_entry(cells + adds.places[i], adds.values[i], adds.weights[i]);
    }
}

static void add_to_line(hk_profile_line *line, double value, double weight) {
    hk_profile_cell c = hk_cell_of_line(line);
    add_entry(&c, value, weight);
    *line = (hk_profile_line){{c.sumw, c.sumw2, c.sumwd, c.sumwd2}, {c.pivot, c.sumw2}};
}

/* The vector loop stops at entries that may move a pivot. A few then go one by one. */
static void add_to_lines(const hk_path *path, const hk_adds *adds, hk_profile_line *lines) {
    for (size_t i = 0; i < adds->n;) {
        i = path->add_light_entries(adds, lines, i);
        for (size_t stop = MIN(i + 4, adds->n); i < stop; i++)
            add_to_line(lines + adds->places[i], adds->values[i], adds->weights[i]);
    }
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
        add_to_profile_cells(adds, bins->cells);
        break;
    case HK_EXACT_BINS:
        add_exactly(adds, bins->cells, bins->job->exact);
        break;
    case HK_COUNTERS:
        bins->path->add_ones(adds, bins->cells);
        break;
    case HK_PROFILE_LINES:
        add_to_lines(bins->path, adds, bins->cells);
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
