/* Fills jobs that have regions, several weights or a factor. Jobs that share all of these form a
 * group, which reads them once.
 *
 * Idea: entries go a tile at a time. The tile's weights become rows, each region becomes a bit for
 * each entry, and each job's cells are found once. In private sums the weights of a cell lie side
 * by side, so that a row is added as a few vectors. Other bins take the rows one weight at a time.
 *
 * Bound: every sum is a plain sum of doubles, or as exact as its cell. The work is cut into tasks
 * with small private bins, which are merged in a fixed order, so a result can be repeated. */
#ifndef HK_GROUP_H
#define HK_GROUP_H

#include "kernels/cpu/bins.h"
#include "kernels/cpu/places.h"
#include "kernels/cpu/tile.h"

typedef struct hk_group_member {
    const hk_job *job;
    struct hk_group_member *next;
    hk_bins_type type;
    size_t copies;       /* of its private bins; with 0, it adds straight to the histogram */
    size_t weight_bytes; /* of the private bins, for one weight in one region */
    size_t batch;        /* the members of a batch are filled by the same tasks */
    hk_locator locator;
} hk_group_member;

/* A task takes one batch of members, one range of regions, one strip of weights and one part of the
 * entries. */
typedef struct hk_group {
    const hk_path *path;
    hk_group_member *first, *last;
    size_t n_batches, n_ranges, n_strips, n_parts;
    size_t range_regions, strip_weights; /* the last of each may have fewer */
    size_t threads, scratch_bytes;
} hk_group;

static inline bool hk_adds_rows(const hk_group_member *member) {
    return member->copies && member->type == HK_SUMS_BINS;
}

/* The bytes of private bins for one region and a strip of n_weights. */
static inline size_t hk_region_bytes(const hk_group_member *member, size_t n_weights) {
    size_t bytes =
        member->weight_bytes * (hk_adds_rows(member) ? hk_row_width(n_weights) : n_weights);
    return bytes + -bytes % HK_LINE;
}

void hk_start_member(hk_group_member *member, const hk_job *job);
/* Appends the member to the group. False if the two cannot be filled together. */
bool hk_join_group(hk_group *group, hk_group_member *member);
/* With threads = 0, as many as the process is allowed. */
void hk_plan_group(hk_group *group, size_t threads);
/* The scratch memory may hold anything. */
void hk_fill_group(const hk_group *group, void *scratch);

#endif
