/* The first half of the CPU's hot loop: finds the cells of a chunk's entries, and counts them. */
#ifndef HK_PLACES_H
#define HK_PLACES_H

#include "kernels/cpu/perfect_hash.h"
#include "kernels/cpu/plain.h"

/* A thread's arrays for one chunk. Places count from the start of its bins. */
typedef struct hk_workspace {
    _Alignas(64) double values[HK_ROOM];
    double weights[HK_ROOM];
    uint32_t dropped[HK_LANES]; /* the places of dropped entries */
    uint32_t copy_start[HK_ROOM];
    uint32_t places[HK_ROOM];
    uint32_t combinations[HK_ROOM];
    uint32_t scattered[HK_ROOM]; /* the places for one weight, where its blocks lie apart */
    uint64_t outside[HK_CHUNK / 64];
    uint64_t chosen[HK_CHUNK / 64]; /* the entries to add, when not all are */
    hk_chunk chunk;
    hk_pass pass; /* one that adds nothing: clearing it for each chunk would show */

    const hk_job *job;
    const hk_share *share;
    const hk_path *path;
    uint32_t words; /* places for each cell: addressing scales by 8 bytes for free, but not by 16 */
    hk_perfect_hash labels; /* of the only column of categories */
    hk_few_starts few;      /* instead, if they are few */
} hk_workspace;

/* Makes it ready for the first hk_chunk_next. */
void hk_start_workspace(hk_workspace *w, const hk_job *job, const hk_share *share);
/* `sink`, if given, has the bins, weights and streams for the last axis, and becomes its pass. */
void hk_find_places(hk_workspace *w, hk_pass *sink);
void hk_tally_all(hk_workspace *w, hk_tally *tally);
/* Instead: finds the unmasked entries that this share owns, and tallies them. Those that
 * are to be added move to the front, and it returns their number. */
size_t hk_choose_entries(hk_workspace *w, hk_tally *tally);

/* A column's values for those n entries, in place or in `room`. */
const double *hk_chosen_doubles(hk_workspace *w, const hk_column *column, size_t n, double *room);

/* Whether dropped entries must be sorted out, for want of spare cells. */
static inline bool hk_sorts_out_dropped(const hk_workspace *w) {
    return w->job->dropped ||
           (w->share->plan->drops && (!w->share->is_private || w->job->n_weights > 1));
}

/* Whether places are found as if each weight's blocks followed each other, though they do not. */
static inline bool hk_is_scattered(const hk_workspace *w) {
    return w->job->starts && w->job->n_labels && !w->share->is_private && w->job->n_weights > 1;
}

/* What the places of weight k count from. */
void *hk_bins_for(const hk_workspace *w, size_t k);
/* The first n places, for weight k. */
const uint32_t *hk_places_for(hk_workspace *w, size_t k, size_t n);

#endif
