/* The CPU's hot loop: find the cells of a chunk with vector code, and add in scalar code.
 *
 * Successive entries go to different copies of a small histogram, so that adding to a busy bin does
 * not wait for the previous add. Every sum is a plain sum of doubles, in an order that depends on
 * neither the instruction set nor the layout of the columns. */
#include "kernels/cpu/plain.h"

#include "kernels/cpu/add.h"
#include "kernels/cpu/exact_bins.h"
#include "kernels/cpu/places.h"
#include "kernels/cpu/prefetch.h"

enum { NEAR_BYTES = 2560 << 10 }; /* so many bytes of cells rarely leave the caches */

static hk_bins_type type_of(const hk_workspace *w) {
    return w->share->plan->type;
}

static bool is_cached(const hk_workspace *w) {
    return hk_cells_reached(w->job) * hk_bin_bytes(w->job, type_of(w)) <= HK_CACHED_BYTES;
}

static bool is_aligned_float(const hk_column *column) {
    size_t size = column->type == HIST_F32 ? sizeof(float) : sizeof(double);
    return column->type <= HIST_F32 && !column->per_event &&
           (((uintptr_t)column->data | (size_t)column->stride) & (size - 1)) == 0;
}

/* The weights of the n entries to add, as add_weights takes them. */
static hk_column read_weights(hk_workspace *w, const hk_weight *weight, size_t n) {
    const hk_column *column = &weight->column;
    if (!column->data)
        return (hk_column){.data = (const char *)&weight->constant, .type = HIST_F64};
    /* Member by member: changing a copy of the struct stalls the load that follows. */
    if (n == w->chunk.n && is_aligned_float(column))
        return (hk_column){.data = hk_element(column, w->chunk.first),
                           .stride = column->stride,
                           .type = column->type};
    const double *weights = hk_chosen_doubles(w, column, n, w->weights);
    return (hk_column){.data = (const char *)weights, .stride = sizeof(double), .type = HIST_F64};
}

/* The same, as an array. */
static const double *list_weights(hk_workspace *w, const hk_weight *weight, size_t n) {
    if (weight->column.data)
        return hk_chosen_doubles(w, &weight->column, n, w->weights);
    const double constant = weight->constant;
    for (size_t i = 0; i < n; i++)
        w->weights[i] = constant;
    return w->weights;
}

/* The unrolled loop is a tenth faster for cells that are in some cache, and a third slower for
 * those that must come from memory. */
static void fetch_cells(const hk_workspace *w, const hk_adds *adds, const char *bins) {
    size_t bytes = hk_bin_bytes(w->job, type_of(w)), step = bytes / w->words;
    if (step == sizeof(uint64_t) && hk_cells_reached(w->job) * bytes <= NEAR_BYTES) {
#pragma GCC unroll 8
        for (size_t i = 0; i < adds->n; i++)
            __builtin_prefetch((const uint64_t *)bins + adds->places[i], 1, 2);
        return;
    }
    for (size_t i = 0; i < adds->n; i++)
        __builtin_prefetch(bins + adds->places[i] * step, 1, 2);
    for (size_t i = 0; bytes > sizeof(hk_cell) && i < adds->n; i++) /* these straddle lines */
        __builtin_prefetch(bins + (adds->places[i] + 1) * step - 1, 1, 2);
}

static void add_exactly(const hk_adds *adds, uint32_t *cells, hk_exact_layout layout,
                        const double *weights) {
    for (size_t i = 0; i < adds->n; i++)
        hk_add_exactly(cells + adds->places[i] * hk_exact_words(layout), layout, weights[i]);
}

static void add_weight(hk_workspace *w, const hk_adds *adds, void *bins, const hk_weight *weight,
                       const double *values) {
    if (type_of(w) == HK_COUNTERS) {
        w->path->add_ones(adds, bins);
        return;
    }
    if (type_of(w) == HK_SUMS_BINS) {
        hk_column column = read_weights(w, weight, adds->n);
        w->path->add_weights(adds, bins, &column);
        return;
    }
    const double *weights = list_weights(w, weight, adds->n);
    if (type_of(w) == HK_PROFILE_LINES)
        hk_add_to_lines(w->path, adds, bins, values, weights);
    else if (type_of(w) == HK_PROFILE_BINS)
        hk_add_to_cells(adds, bins, values, weights);
    else if (type_of(w) == HK_EXACT_BINS)
        add_exactly(adds, bins, w->job->exact, weights);
    else
        hk_accumulate(w->job, w->share,
                      (hk_exact_adds){bins, .places = adds->places, weights, adds->n, adds->ahead});
}

/* Whether weight k follows these in the rows of a matrix. */
static bool comes_next(const hk_abreast *weights, const hk_workspace *w, size_t k) {
    const hk_column *column = &w->job->weights[k].column;
    const char *next = weights->row + weights->n * hk_type_size(column->type);
    return column->data && is_aligned_float(column) && column->stride == weights->stride &&
           (column->type == HIST_F32) == weights->single &&
           hk_element(column, w->chunk.first) == next;
}

/* Two weights that share their cells are not added together, since the order of the adds, and so
 * the sums, would then depend on the layout. */
static bool adds_to(const hk_abreast *weights, const double *bins) {
    bool found = false;
    for (size_t j = 0; j < weights->n; j++)
        found |= weights->bins[j] == bins;
    return found;
}

/* Takes weight k, which is contiguous, and the next if that is like it. */
static bool pair_up(hk_abreast *weights, const hk_workspace *w, size_t k) {
    const hk_column *first = &w->job->weights[k].column, *second = &w->job->weights[k + 1].column;
    if (!second->data || !is_aligned_float(second) || second->type != first->type ||
        second->stride != first->stride)
        return false;
    weights->n = 2;
    weights->bins[0] = hk_bins_for(w, k);
    weights->bins[1] = hk_bins_for(w, k + 1);
    weights->second = hk_element(second, w->chunk.first);
    return weights->bins[0] != weights->bins[1];
}

/* Takes as many weights as it can from k on, and tells whether they are several. */
static bool line_up(hk_abreast *weights, const hk_workspace *w, size_t k) {
    const hk_column *first = &w->job->weights[k].column;
    if (!first->data || !is_aligned_float(first))
        return false;
    *weights = (hk_abreast){.row = hk_element(first, w->chunk.first),
                            .stride = first->stride,
                            .single = first->type == HIST_F32};
    if ((size_t)first->stride == hk_type_size(first->type))
        return pair_up(weights, w, k);
    for (; k < w->job->n_weights && weights->n < HK_ABREAST && comes_next(weights, w, k); k++) {
        double *bins = hk_bins_for(w, k);
        if (adds_to(weights, bins))
            break;
        weights->bins[weights->n++] = bins;
    }
    return weights->n > 1;
}

/* Adds the weights a few at a time for as long as it can, and returns how many it added. */
static size_t add_abreast(const hk_workspace *w, size_t n) {
    if (type_of(w) != HK_SUMS_BINS || n < w->chunk.n || hk_is_scattered(w) || !is_cached(w))
        return 0;
    hk_streams ahead;
    const hk_adds adds = {.places = w->places, .n = n, .ahead = &ahead};
    size_t k = 0;
    for (hk_abreast weights; k + 1 < w->job->n_weights && line_up(&weights, w, k); k += weights.n) {
        hk_look_ahead_abreast(&ahead, &w->chunk, w->job, k, weights.n);
        w->path->add_abreast(&adds, &weights);
    }
    return k;
}

static void add(hk_workspace *w, size_t n, bool one_cell) {
    const hk_job *job = w->job;
    const double *values =
        job->cell_type == HK_PROFILE_CELL ? hk_chosen_doubles(w, &job->value, n, w->values) : NULL;
    hk_streams ahead;
    hk_adds adds = {.n = n, .one_cell = one_cell, .ahead = &ahead};
    for (size_t k = one_cell ? 0 : add_abreast(w, n); k < job->n_weights; k++) {
        void *bins = hk_bins_for(w, k);
        adds.places = hk_places_for(w, k, n);
        hk_look_ahead(&ahead, &w->chunk, job, k);
        if (k) /* what find_only did for the first weight */
            hk_fetch(&ahead, n, (w->chunk.n - n) / HK_RUN);
        if (!is_cached(w) && type_of(w) != HK_ACCUMULATORS)
            fetch_cells(w, &adds, bins);
        add_weight(w, &adds, bins, &job->weights[k], values);
    }
}

/* Whether the pass over the last axis can do the adding too. */
static bool can_add_in_pass(const hk_workspace *w) {
    const hk_job *job = w->job;
    return job->n_axes > job->n_labels && job->n_weights == 1 && is_cached(w) &&
           (type_of(w) == HK_COUNTERS || type_of(w) == HK_SUMS_BINS);
}

static void give_weights(hk_workspace *w, hk_pass *sink) {
    const hk_weight *weight = w->job->weights;
    if (!weight->column.data) {
        if (!sink->weights) /* one list of the constant serves every chunk */
            sink->weights = list_weights(w, weight, HK_CHUNK);
        return;
    }
    hk_slice slice = hk_slice_of(&w->chunk, &weight->column);
    sink->single_weights = hk_is_array_of(&slice, HIST_F32);
    sink->weights = sink->single_weights
                        ? (const void *)slice.data
                        : (const void *)hk_chunk_doubles(&w->chunk, &weight->column, w->weights);
}

/* `sink` lasts from chunk to chunk, and has its bins. */
static void find_and_add(hk_workspace *w, hk_pass *sink, hk_streams *ahead) {
    if (sink->ahead) /* a job that has no streams never gets any */
        hk_look_ahead_of_pass(ahead, &w->chunk, w->job);
    sink->ahead = ahead->n ? ahead : NULL;
    if (type_of(w) == HK_SUMS_BINS)
        give_weights(w, sink);
    hk_find_places(w, sink);
}

/* If the last chunk had only n entries to add, this pass must fetch the share of the others. */
static void find_only(hk_workspace *w, size_t n) {
    hk_streams ahead;
    if (n < HK_CHUNK)
        hk_look_further(&ahead, &w->chunk, w->job, n);
    hk_find_places(w, n < HK_CHUNK ? &(hk_pass){.ahead = &ahead} : NULL);
}

/* Whether the n entries share one cell, as in sorted data. Sums also gain if that is one cell of
 * several copies, which a whole chunk's places show by repeating. */
static bool share_one_cell(const hk_workspace *w, size_t n) {
    const uint32_t *places = w->places;
    size_t period = type_of(w) == HK_SUMS_BINS && n == w->chunk.n ? w->share->copies : 1;
    bool same = n > HK_RUN && places[n - 1] == places[0] + w->copy_start[(n - 1) & (period - 1)];
    for (size_t i = 1; same && i < period; i++)
        same = places[i] == places[0] + w->copy_start[i];
    return same && memcmp(places, places + period, (n - period) * sizeof *places) == 0;
}

static void fill_until(hk_workspace *w, size_t stop, hk_tally *tally) {
    bool all = !w->job->n_masks && w->share->n_owners <= 1 && !hk_sorts_out_dropped(w);
    bool plain = all && can_add_in_pass(w);
    hk_streams ahead;
    hk_pass sink = {.bins = plain ? hk_bins_for(w, 0) : NULL, .ahead = &ahead};
    size_t n = HK_CHUNK;
    /* A chunk's entries are expected to share one cell if those of the last did. */
    for (bool expected = false; hk_chunk_next(&w->chunk, w->job, stop);) {
        bool in_pass = plain && w->chunk.n % HK_LANES == 0 && !expected;
        if (in_pass)
            find_and_add(w, &sink, &ahead);
        else
            find_only(w, n);
        n = w->chunk.n;
        if (all)
            hk_tally_all(w, tally);
        else
            n = hk_choose_entries(w, tally);
        bool one_cell = share_one_cell(w, n);
        if (!in_pass)
            add(w, n, expected && one_cell);
        expected = one_cell;
    }
}

hk_tally hk_fill_share(const hk_job *job, const hk_share *share) {
    hk_workspace w;
    hk_start_workspace(&w, job, share);
    hk_tally tally = {0};
    bool accumulators = type_of(&w) == HK_ACCUMULATORS;
    for (size_t stop = share->first; stop < share->stop;) {
        stop =
            accumulators && share->stop - stop > HK_SAFE_ADDS ? stop + HK_SAFE_ADDS : share->stop;
        fill_until(&w, stop, &tally);
        if (accumulators)
            hk_empty_accumulators(job, share, stop == share->stop);
    }
    return (hk_tally){tally.nentries * job->n_weights, tally.nfills * job->n_weights};
}
