#include "kernels/cpu/places.h"

#include <stdlib.h>

#define NOWHERE UINT32_MAX /* the place of a dropped entry where there are no spare cells */

bool hk_lacks_flow_bins(const hk_job *job) {
    bool lacks = false;
    for (size_t a = job->n_labels; a < job->n_axes; a++)
        lacks |= job->axes[a].tables->no_underflow || job->axes[a].tables->no_overflow;
    return lacks;
}

static uint32_t block_place(const hk_locator *l, uint32_t rank) {
    return (l->starts ? l->starts[rank] : rank * l->job->block_cells) * l->step;
}

/* For a job's only column of categories. */
static void tabulate_labels(hk_locator *l) {
    const hk_ranks *ranks = &l->job->axes->ranks;
    size_t entries = l->job->stop - l->job->first;
    if (l->path->place_few && entries >= HK_FEW_REPAID)
        hk_rank_few_labels(&l->few, ranks);
    if (!l->few.labels.factor) {
        l->hash = hk_find_perfect_hash(ranks, entries);
        return;
    }
    l->few.usual = block_place(l, l->few.usual);
    for (size_t i = 0; i < HK_FEW_SLOTS; i++)
        l->few.starts[i] = block_place(l, l->few.starts[i]);
}

void hk_start_locator(hk_locator *l, const hk_job *job, const hk_path *path, hk_numbering n) {
    l->job = job;
    l->path = path;
    l->step = n.step;
    l->starts = n.copies ? NULL : job->starts;
    l->drops = hk_lacks_flow_bins(job);
    l->removes_dropped = job->dropped || (l->drops && !n.spare);
    uint32_t cells = job->combinations.n * job->block_cells;
    uint32_t first = job->in_block + (l->starts && !job->n_labels ? *l->starts : 0);
    for (uint32_t i = 0; i < HK_LANES; i++) {
        l->origins[i] = (first + (n.copies ? i & (n.copies - 1) : 0) * cells) * n.step;
        l->dropped[i] = n.spare ? (n.copies * cells + i) * n.step : NOWHERE;
    }
    for (size_t i = HK_LANES; i < HK_ROOM; i += HK_LANES)
        memcpy(l->origins + i, l->origins, HK_LANES * sizeof *l->origins);
    hk_find_shortcuts(l->axes, job);
    l->hash = NULL;
    l->few.labels.factor = 0;
    if (job->n_labels == 1)
        tabulate_labels(l);
}

void hk_end_locator(const hk_locator *l) {
    hk_free_shortcuts(l->axes, l->job);
    free(l->hash);
}

static void find_combinations(const hk_locator *l, const hk_chunk *chunk, uint32_t *ranks) {
    const hk_job *job = l->job;
    _Alignas(64) int64_t room[HK_ROOM];
    if (job->n_labels > 1) {
        hk_chunk_joint_keys(chunk, job, room);
        l->path->rank(&job->combinations, room, chunk->n, ranks);
        return;
    }
    const int64_t *values = hk_chunk_integers(chunk, &job->axes->column, room);
    if (l->hash)
        hk_rank_perfectly(l->hash, values, chunk->n, ranks);
    else
        l->path->rank(&job->axes->ranks, values, chunk->n, ranks);
}

static void locate_blocks(const hk_locator *l, const hk_chunk *chunk, uint32_t *places) {
    if (l->few.labels.factor && chunk->n == HK_CHUNK) {
        _Alignas(64) int64_t room[HK_ROOM];
        hk_slice labels = hk_label_words(chunk, &l->job->axes->column, room);
        l->path->place_few(&l->few, &labels, l->origins, places);
        return;
    }
    _Alignas(64) uint32_t blocks[HK_CHUNK];
    find_combinations(l, chunk, blocks);
    if (l->starts)
        hk_gather(l->starts, blocks, chunk->n, blocks);
    uint32_t step = l->starts ? l->step : l->job->block_cells * l->step;
    l->path->scale_and_add(blocks, step, l->origins, chunk->n, places);
}

static void locate_numbers(const hk_locator *l, const hk_chunk *chunk, size_t a, hk_found *found,
                           hk_pass *pass) {
    _Alignas(64) double room[HK_ROOM];
    const hk_job_axis *axis = &l->job->axes[a];
    hk_slice slice = hk_slice_of(chunk, &axis->column);
    pass->n = slice.n;
    pass->axis = l->axes[a];
    pass->dropped = l->drops ? l->dropped : NULL;
    pass->stride = axis->stride * l->step;
    pass->before = a ? found->places : l->origins;
    pass->cells = found->places;
    pass->outside = (uint8_t *)found->outside.words;
    /* Reading floats in place is 1.2 to 1.9 times as fast as converting them first. */
    pass->single = pass->n % HK_LANES == 0 && hk_is_array_of(&slice, HIST_F32);
    pass->x =
        pass->single ? (const void *)slice.data : hk_padded_doubles(chunk, &axis->column, room);
    l->path->locate(axis->tables, pass);
}

void hk_find_places(const hk_locator *l, const hk_chunk *chunk, hk_found *found, hk_pass *last) {
    const hk_job *job = l->job;
    memset(&found->outside, job->in_flow ? 0xff : 0, sizeof found->outside);
    if (job->n_labels)
        locate_blocks(l, chunk, found->places);
    else if (!job->n_axes)
        memcpy(found->places, l->origins, sizeof found->places);
    for (size_t a = job->n_labels; a < job->n_axes; a++)
        locate_numbers(l, chunk, a, found, last && a + 1 == job->n_axes ? last : &found->pass);
}

void hk_count_entries(const hk_path *path, const hk_found *found, const hk_bits *entries,
                      hk_tally *tally) {
    hk_bits outside = hk_both(entries, &found->outside);
    size_t n = path->count_bits(entries);
    tally->nfills += n;
    tally->nentries += n - path->count_bits(&outside);
}

void hk_remove_dropped(const hk_locator *l, const hk_found *found, hk_bits *entries) {
    if (!l->removes_dropped)
        return;
    _Alignas(64) uint8_t placed[HK_CHUNK];
    for (size_t i = 0, dropped = l->job->dropped; i < HK_CHUNK; i++)
        placed[i] = !dropped & (found->places[i] != NOWHERE);
    hk_bits bits;
    l->path->pack(placed, &bits);
    *entries = hk_both(entries, &bits);
}
