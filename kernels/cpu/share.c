/* The CPU's hot loop: find the cells of a chunk with vector code, and add in scalar code.
 *
 * Successive entries go to different copies of a small histogram, so that adding to a busy bin does
 * not wait for the previous add. Every sum is a plain sum of doubles, in an order that depends on
 * neither the instruction set nor the layout of the columns. */
#include "kernels/cpu/share.h"

#include "kernels/cpu/add.h"
#include "kernels/cpu/ahead.h"
#include "kernels/cpu/find.h"

enum { CACHED_BYTES = 1 << 20 }; /* the cells of larger histograms are fetched before the adds */

static bool is_cached(const hk_workspace *w) {
    return hk_cells_reached(w->job) * w->share->words * sizeof(uint64_t) <= CACHED_BYTES;
}

static bool is_aligned_float(const hk_column *column) {
    size_t size = column->type == HIST_F32 ? sizeof(float) : sizeof(double);
    return column->type <= HIST_F32 && !column->per_event &&
           (((uintptr_t)column->data | (size_t)column->stride) & (size - 1)) == 0;
}

/* The weights of the n entries to add, as hk_add_weights takes them. */
static hk_column read_weights(hk_workspace *w, const hk_weight *weight, size_t n) {
    hk_column column = weight->column;
    if (!column.data)
        return (hk_column){.data = (const char *)&weight->constant, .type = HIST_F64};
    if (n == w->chunk.n && is_aligned_float(&column)) {
        column.data = hk_element(&column, w->chunk.first);
        return column;
    }
    const double *weights = hk_chosen_doubles(w, &column, n, w->weights);
    return (hk_column){.data = (const char *)weights, .stride = sizeof(double), .type = HIST_F64};
}

static void fetch_cells(const uint32_t *cells, size_t n, const uint64_t *bins) {
    for (size_t i = 0; i < n; i++)
        __builtin_prefetch(bins + cells[i], 1, 2);
}

static void add(hk_workspace *w, size_t n, bool one_cell) {
    const hk_job *job = w->job;
    hk_streams ahead;
    hk_adds adds = {.n = n, .one_cell = one_cell, .ahead = &ahead};
    for (size_t k = 0; k < job->n_weights; k++) {
        void *bins = hk_bins_for(w, k);
        adds.places = hk_places_for(w, k, n);
        hk_look_ahead(&ahead, &w->chunk, job, k, n);
        if (!is_cached(w))
            fetch_cells(adds.places, n, bins);
        if (w->share->counters) {
            hk_add_ones(&adds, bins);
        } else {
            hk_column weights = read_weights(w, &job->weights[k], n);
            hk_add_weights(&adds, bins, &weights);
        }
    }
}

/* Whether the pass over the last axis can do the adding too. */
static bool can_add_in_pass(const hk_workspace *w) {
    const hk_job *job = w->job;
    return job->n_axes > job->n_labels && job->n_weights == 1 && is_cached(w) &&
           (w->share->counters || job->weights->column.data);
}

static void find_and_add(hk_workspace *w) {
    hk_streams ahead;
    hk_look_ahead_of_pass(&ahead, &w->chunk, w->job);
    hk_pass sink = {.bins = hk_bins_for(w, 0), .ahead = &ahead};
    if (!w->share->counters) {
        const hk_column *column = &w->job->weights->column;
        hk_slice slice = hk_slice_of(&w->chunk, column);
        sink.single_weights = hk_is_array_of(&slice, HIST_F32);
        sink.weights = sink.single_weights
                           ? (const void *)slice.data
                           : (const void *)hk_chunk_doubles(&w->chunk, column, w->weights);
    }
    hk_find_places(w, &sink);
}

/* As in sorted data. */
static bool are_all_equal(const uint32_t *places, size_t n) {
    return n > HK_RUN && places[0] == places[n - 1] &&
           memcmp(places, places + 1, (n - 1) * sizeof *places) == 0;
}

hk_tally hk_fill_share(const hk_job *job, const hk_path *path, const hk_share *share) {
    hk_workspace w;
    hk_start_workspace(&w, job, path, share);
    bool all = !job->n_masks && share->n_owners <= 1, plain = all && can_add_in_pass(&w);
    hk_tally tally = {0};
    /* A chunk's entries are expected to share one cell if those of the last did. */
    for (bool expected = false; hk_chunk_next(&w.chunk, job, share->stop);) {
        size_t n = w.chunk.n;
        bool in_pass = plain && n % HK_LANES == 0 && !expected;
        if (in_pass)
            find_and_add(&w);
        else
            hk_find_places(&w, NULL);
        if (all)
            hk_tally_all(&w, &tally);
        else
            n = hk_choose_entries(&w, &tally);
        bool one_cell = are_all_equal(w.places, n);
        if (!in_pass)
            add(&w, n, expected && one_cell);
        expected = one_cell;
    }
    return (hk_tally){tally.nentries * job->n_weights, tally.nfills * job->n_weights};
}
