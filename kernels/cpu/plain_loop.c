/* The hot loop of a plain job: find the cells of a chunk with vector code, and add in scalar code.
 * Every sum is a plain sum of doubles, in an order that depends on neither the instruction set nor
 * the layout of the columns. */
#include "kernels/cpu/add_to_bins.h"
#include "kernels/cpu/exact_bins.h"
#include "kernels/cpu/plain.h"
#include "kernels/cpu/prefetch.h"

enum { L2_BYTES = 1 << 20 }; /* of a usual server processor */
enum { OWNED_BITS = 9 }; /* cells are owned a page at a time, so owners rarely share a cache line */

typedef struct workspace {
    _Alignas(64) double values[HK_ROOM];
    double weights[HK_ROOM];
    hk_found found;
    hk_chunk chunk;
    hk_bits chosen; /* the entries to add */
    hk_streams ahead;
    hk_pass adding; /* for the last axis, if it adds as it goes */
    const hk_part *part;
    const hk_job *job;
    const hk_path *path;
    bool takes_all; /* every entry is added */
    hk_tally tally;
} workspace;

/* A column's values for the n chosen entries, in place or in `room`. */
static const double *chosen_doubles(workspace *w, const hk_column *column, size_t n, double *room) {
    if (n == w->chunk.n)
        return hk_chunk_doubles(&w->chunk, column, room);
    w->path->select_doubles(hk_padded_doubles(&w->chunk, column, room), &w->chosen, w->chunk.n,
                            room);
    return room;
}

static void choose_owned(workspace *w) {
    _Alignas(64) uint8_t owned[HK_CHUNK];
    for (size_t i = 0, n = w->part->n_owners, owner = w->part->owner; i < HK_CHUNK; i++)
        owned[i] = hk_hash(w->found.places[i] >> OWNED_BITS, 16) * n >> 16 == owner;
    hk_bits bits;
    w->path->pack(owned, &bits);
    w->chosen = hk_both(&w->chosen, &bits);
}

/* Tallies the unmasked entries that this part owns. Moves the places of those that are to be added
 * to the front, and returns their number. */
static size_t choose_entries(workspace *w) {
    hk_chunk_bits(&w->chunk, w->job->masks, w->job->n_masks, &w->chosen);
    if (w->part->n_owners > 1)
        choose_owned(w);
    hk_count_entries(w->path, &w->found, &w->chosen, &w->tally);
    hk_remove_dropped(w->part->locator, &w->found, &w->chosen);
    size_t n = w->path->count_bits(&w->chosen);
    if (n < w->chunk.n)
        w->path->select_words(w->found.places, &w->chosen, w->chunk.n, w->found.places);
    return n;
}

static void add(workspace *w, size_t n, bool one_cell) {
    const hk_column *weight = &w->job->weights->column, *value = &w->job->value;
    hk_choose_streams(&w->ahead, &w->chunk, w->job, false);
    hk_adds adds = {.places = w->found.places,
                    .weights = weight->data ? chosen_doubles(w, weight, n, w->weights) : w->weights,
                    .values = value->data ? chosen_doubles(w, value, n, w->values) : NULL,
                    .n = n,
                    .one_cell = one_cell,
                    .ahead = &w->ahead};
    hk_add_to_bins(&w->part->bins, &adds);
}

/* Adding in the pass over the last axis is 1.1 to 1.6 times as fast as in a loop of its own, if the
 * bins fit L2. */
static bool can_add_in_pass(const workspace *w) {
    const hk_job *job = w->job;
    hk_bins_type type = w->part->bins.type;
    return job->n_axes > job->n_labels && w->takes_all &&
           (type == HK_COUNTERS || type == HK_SUMS_BINS) &&
           hk_layer_cells(job) * hk_bin_bytes(job, type) <= L2_BYTES;
}

static void find_and_add(workspace *w) {
    hk_pass *pass = &w->adding;
    if (pass->ahead) /* if the first chunk has no streams, no later one has */
        hk_choose_streams(&w->ahead, &w->chunk, w->job, true);
    pass->ahead = pass->ahead && w->ahead.n ? &w->ahead : NULL;
    const hk_column *weight = &w->job->weights->column;
    if (weight->data) {
        hk_slice slice = hk_slice_of(&w->chunk, weight);
        /* Reading floats in place is 1.3 to 1.5 times as fast as converting them first. */
        pass->single_weights = hk_is_array_of(&slice, HIST_F32);
        pass->weights = pass->single_weights
                            ? (const void *)slice.data
                            : (const void *)hk_chunk_doubles(&w->chunk, weight, w->weights);
    }
    hk_find_places(w->part->locator, &w->chunk, &w->found, pass);
}

/* Whether the n entries all have one cell, though perhaps different copies of it. Summing such
 * entries first makes a weighted fill of sorted data 1.5 to 1.9 times as fast. */
static bool share_one_cell(const workspace *w, size_t n) {
    const uint32_t *places = w->found.places, *origins = w->part->locator->origins;
    if (w->part->bins.type != HK_SUMS_BINS || n <= HK_ROUND)
        return false;
    size_t period = n == w->chunk.n ? HK_COPIES : 1;
    uint32_t cell = places[0] - origins[0];
    bool same = places[n - 1] - origins[(n - 1) & (period - 1)] == cell;
    for (size_t i = 1; same && i < period; i++)
        same = places[i] - origins[i] == cell;
    return same && memcmp(places, places + period, (n - period) * sizeof *places) == 0;
}

static void fill_until(workspace *w, size_t stop) {
    bool can_fuse = can_add_in_pass(w);
    /* A chunk's entries are expected to share one cell if those of the previous chunk did. */
    for (bool expected = false; hk_chunk_next(&w->chunk, w->job, stop);) {
        bool in_pass = can_fuse && w->chunk.n % HK_LANES == 0 && !expected;
        if (in_pass)
            find_and_add(w);
        else
            hk_find_places(w->part->locator, &w->chunk, &w->found, NULL);
        size_t n = choose_entries(w);
        bool one_cell = share_one_cell(w, n);
        if (!in_pass)
            add(w, n, expected && one_cell);
        expected = one_cell;
    }
}

static void start_workspace(workspace *w, const hk_part *part) {
    const hk_bins *bins = &part->bins;
    w->part = part;
    w->job = bins->job;
    w->path = bins->path;
    w->takes_all = !w->job->n_masks && part->n_owners == 1 && !part->locator->removes_dropped;
    w->tally = (hk_tally){0};
    w->found.pass = (hk_pass){0};
    w->adding = (hk_pass){.bins = bins->cells, .ahead = &w->ahead};
    hk_chunk_start(&w->chunk, w->job, w->path, part->first);
    if (w->job->weights->column.data || bins->type == HK_COUNTERS)
        return;
    const double constant = w->job->weights->constant;
    for (size_t i = 0; i < HK_CHUNK; i++)
        w->weights[i] = constant;
    w->adding.weights = w->weights;
}

hk_tally hk_fill_part(const hk_part *part) {
    workspace w;
    start_workspace(&w, part);
    bool exact = part->bins.type == HK_ACCUMULATORS;
    for (size_t stop = part->first; stop < part->stop;) {
        stop = exact && part->stop - stop > HK_SAFE_ADDS ? stop + HK_SAFE_ADDS : part->stop;
        fill_until(&w, stop);
        if (exact)
            hk_empty_accumulators(&part->bins, stop == part->stop);
    }
    return w.tally;
}
