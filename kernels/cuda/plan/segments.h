/* The plan for summing the weights of prebinned entries on a GPU, with no race and so no change
 * from run to run.
 *
 * Sorted by cell, the entries are cut into segments, each summed by as many lanes of one warp as
 * its length needs. A cell with several segments gets partial sums, which the next round takes as
 * its items.
 *
 * Weights that are not sorted are gathered, which is quick only from the L2 cache. So they go a
 * window at a time: each window's entries are sorted by themselves, and add to the sums so far. */
#ifndef HK_SEGMENTS_H
#define HK_SEGMENTS_H

#include "kernels/binned.h"
#include "kernels/cell.h"

enum {
    HK_LANE_ITEMS = 16, /* whose loads are in flight together */
    HK_LONGEST_SEGMENT = 32 * HK_LANE_ITEMS,
    HK_WIDTHS = 6, /* a segment of width k takes 32 >> k lanes */
    HK_SEGMENT_THREADS = 256
};

/* Marks the number of a partial sum, where a cell is expected. */
#define HK_PARTIAL (UINT32_C(1) << 31)

typedef struct hk_segment {
    uint32_t first, n;
    uint32_t cell, visible; /* where its sum goes, with and without the flow bins */
} hk_segment;

/* One launch. Its segments are sorted by width. */
typedef struct hk_round {
    size_t first_segment[HK_WIDTHS + 1];
    uint32_t first_warp[HK_WIDTHS + 1];
    bool of_partials; /* its items are those, not weights */
    bool adds;        /* to the sums of earlier windows */
} hk_round;

/* The arrays that the rounds use, on either side. */
typedef struct hk_segment_arrays {
    hk_segment *segments;
    hk_cell *partials;
    uint32_t *entries, *events; /* of the gathered items; no events unless they are jagged */
} hk_segment_arrays;

typedef struct hk_segment_plan {
    hk_segment_arrays arrays; /* in host memory, and with no partials */
    size_t n_segments, n_partials, n_items;
    hk_round *rounds;
    size_t n_rounds;
    size_t n_ordered, first_gathering; /* the rounds for sorted weights come first */
} hk_segment_plan;

/* The plan starts zeroed. False when out of memory; free its arrays and rounds either way. */
bool hk_plan_segments(hk_segment_plan *plan, const hk_binned *b, size_t cache_size);
void hk_free_segment_arrays(hk_segment_arrays *arrays);

#endif
