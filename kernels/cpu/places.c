#include "kernels/cpu/places.h"

enum { OWNED_BITS = 9 }; /* cells are owned a page at a time, so owners rarely share a cache line */

#define NOWHERE UINT32_MAX /* the place of a dropped entry that is to be sorted out */

static bool looks_up_starts(const hk_workspace *w) {
    return w->job->starts && w->job->n_labels && !w->share->is_private;
}

static uint32_t start_of(const hk_workspace *w, uint32_t rank) {
    return (looks_up_starts(w) ? w->job->starts[rank] : rank * w->job->block_cells) * w->words;
}

/* For a job's only column of categories. */
static void tabulate_labels(hk_workspace *w) {
    const hk_ranks *ranks = &w->job->axes->ranks;
    size_t entries = w->share->stop - w->share->first;
    if (w->path->place_few && !hk_is_scattered(w) && entries >= HK_FEW_REPAID)
        hk_rank_few_labels(&w->few, ranks);
    if (!w->few.labels.factor) {
        hk_find_perfect_hash(&w->labels, ranks, entries);
        return;
    }
    w->few.usual = start_of(w, w->few.usual);
    for (size_t i = 0; i < HK_FEW_SLOTS; i++)
        w->few.starts[i] = start_of(w, w->few.starts[i]);
}

void hk_start_workspace(hk_workspace *w, const hk_job *job, const hk_share *share) {
    w->job = job;
    w->path = share->plan->path;
    w->share = share;
    w->words = share->plan->type == HK_SUMS_BINS ? 2 : 1;
    uint32_t cells = (uint32_t)hk_cells_reached(job), copies = (uint32_t)share->copies;
    uint32_t spare = copies * cells - job->in_block;
    for (uint32_t i = 0; i < HK_LANES; i++) {
        w->copy_start[i] = (i & (copies - 1)) * cells * w->words;
        w->dropped[i] = hk_sorts_out_dropped(w) ? NOWHERE : (spare + i) * w->words;
    }
    for (size_t i = HK_LANES; i < HK_ROOM; i += HK_LANES)
        memcpy(w->copy_start + i, w->copy_start, HK_LANES * sizeof *w->copy_start);
    memcpy(w->places, w->copy_start, sizeof w->places);
    w->pass = (hk_pass){0};
    w->labels.factor = w->few.labels.factor = 0;
    if (job->n_labels == 1)
        tabulate_labels(w);
    hk_chunk_start(&w->chunk, job, w->path, share->first);
}

static void find_combinations(hk_workspace *w) {
    const hk_job *job = w->job;
    size_t n = w->chunk.n;
    _Alignas(64) int64_t room[HK_ROOM];
    if (job->n_labels == 1) {
        const int64_t *values = hk_chunk_integers(&w->chunk, &job->axes->column, room);
        if (w->labels.factor) {
            w->path->hash(w->labels.factor, values, n, w->combinations);
            hk_look_up(w->labels.ranks, w->combinations, n, w->combinations);
        } else {
            w->path->rank(&job->axes->ranks, values, n, w->combinations);
        }
    } else {
        hk_chunk_joint_keys(&w->chunk, job, room);
        w->path->rank(&job->combinations, room, n, w->combinations);
    }
}

static void locate_blocks(hk_workspace *w) {
    if (w->few.labels.factor && w->chunk.n == HK_CHUNK) {
        _Alignas(64) int64_t room[HK_ROOM];
        hk_slice labels = hk_label_words(&w->chunk, &w->job->axes->column, room);
        w->path->place_few(&w->few, &labels, w->copy_start, w->places);
        return;
    }
    find_combinations(w);
    const uint32_t *blocks = w->combinations;
    uint32_t step = w->job->block_cells * w->words;
    if (looks_up_starts(w) && !hk_is_scattered(w)) {
        hk_look_up(w->job->starts, w->combinations, w->chunk.n, w->scattered);
        blocks = w->scattered;
        step = w->words;
    }
    w->path->scale_and_add(blocks, step, w->copy_start, w->chunk.n, w->places);
}

/* The column's values in the chunk, where vectors may read past the last. */
static const double *whole_vectors(const hk_workspace *w, const hk_column *column, double *room) {
    size_t n = w->chunk.n;
    const double *values = hk_chunk_doubles(&w->chunk, column, room);
    if (n % HK_LANES == 0)
        return values;
    if (values != room)
        memcpy(room, values, n * sizeof *values);
    memset(room + n, 0, HK_LANES * sizeof *room);
    return room;
}

static void locate_numbers(hk_workspace *w, size_t a, const uint32_t *before, hk_pass *pass) {
    const hk_job_axis *axis = &w->job->axes[a];
    hk_slice slice = hk_slice_of(&w->chunk, &axis->column);
    pass->n = slice.n;
    pass->axis = w->share->axes[a];
    pass->dropped = w->share->plan->drops ? w->dropped : NULL;
    pass->stride = axis->stride * w->words;
    pass->before = before;
    pass->cells = w->places;
    pass->outside = (uint8_t *)w->outside;
    pass->single = pass->n % HK_LANES == 0 && hk_is_array_of(&slice, HIST_F32);
    pass->x = pass->single ? (const void *)slice.data : whole_vectors(w, &axis->column, w->values);
    w->path->locate(axis->tables, pass);
}

void hk_find_places(hk_workspace *w, hk_pass *sink) {
    const hk_job *job = w->job;
    memset(w->outside, job->in_flow ? 0xff : 0, sizeof w->outside);
    const uint32_t *before = w->copy_start;
    if (job->n_labels) {
        locate_blocks(w);
        before = w->places;
    }
    for (size_t a = job->n_labels; a < job->n_axes; a++, before = w->places)
        locate_numbers(w, a, before, sink && a + 1 == job->n_axes ? sink : &w->pass);
}

void *hk_bins_for(const hk_workspace *w, size_t k) {
    const hk_job *job = w->job;
    size_t cell = looks_up_starts(w) ? job->in_block : hk_first_cell(job, w->share, k, 0);
    return (char *)w->share->cells + cell * hk_bin_bytes(job, w->share->plan->type);
}

const uint32_t *hk_places_for(hk_workspace *w, size_t k, size_t n) {
    if (!hk_is_scattered(w))
        return w->places;
    const uint32_t *starts = w->job->starts + k * w->job->combinations.n;
    for (uint32_t i = 0, cells = w->job->block_cells, words = w->words; i < n; i++) {
        uint32_t j = w->combinations[i];
        w->scattered[i] = w->places[i] + (starts[j] - j * cells) * words;
    }
    return w->scattered;
}

void hk_tally_all(hk_workspace *w, hk_tally *tally) {
    size_t n = w->chunk.n;
    for (size_t i = n / 64; i < HK_CHUNK / 64; i++) /* past the last entry */
        w->outside[i] &= i == n / 64 ? (UINT64_C(1) << n % 64) - 1 : 0;
    tally->nfills += n;
    tally->nentries += n - w->path->count_bits(w->outside);
}

/* Makes them the chosen entries, and counts them. */
static size_t choose(hk_workspace *w, const uint8_t *kept) {
    w->path->pack(kept, w->chosen);
    return w->path->count_bits(w->chosen);
}

size_t hk_choose_entries(hk_workspace *w, hk_tally *tally) {
    const hk_share *share = w->share;
    size_t all = w->chunk.n;
    _Alignas(64) uint8_t kept[HK_CHUNK];
    memset(kept + all, 0, HK_CHUNK - all);
    hk_chunk_kept(&w->chunk, w->job, kept);
    for (size_t i = 0; share->n_owners > 1 && i < all; i++)
        kept[i] &= hk_hash(w->places[i] >> OWNED_BITS, 16) * share->n_owners >> 16 == share->owner;
    size_t n = choose(w, kept);
    tally->nfills += n;
    for (size_t i = 0; i < HK_CHUNK / 64; i++)
        w->outside[i] &= w->chosen[i];
    tally->nentries += n - w->path->count_bits(w->outside);
    if (w->job->dropped)
        return 0;
    if (hk_sorts_out_dropped(w)) {
        for (size_t i = 0; i < all; i++)
            kept[i] &= w->places[i] != NOWHERE;
        n = choose(w, kept);
    }
    if (n < all && w->job->n_axes)
        w->path->select_words(w->places, w->chosen, all, w->places);
    if (n < all && hk_is_scattered(w))
        w->path->select_words(w->combinations, w->chosen, all, w->combinations);
    return n;
}

const double *hk_chosen_doubles(hk_workspace *w, const hk_column *column, size_t n, double *room) {
    size_t all = w->chunk.n;
    const double *values = whole_vectors(w, column, room);
    if (n == all)
        return values;
    w->path->select_doubles(values, w->chosen, all, room);
    return room;
}
