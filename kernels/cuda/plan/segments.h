/* The plan for summing the weights of prebinned entries on a GPU. No two threads add to one sum at
 * once, so the result is the same from run to run.
 *
 * The entries are sorted by cell and cut into segments. Each is summed by as many lanes of one warp
 * as its length needs. A cell with several segments gets partial sums, which the next round
 * (launch) sums in the same way.
 *
 * Weights that are not sorted are gathered, which is quick only from the L2 cache. So they go one
 * cache-sized window at a time: each window's entries are sorted by themselves, and are added to
 * the sums so far. */
#ifndef HK_SEGMENTS_H
#define HK_SEGMENTS_H

#include "kernels/binned.h"
#include "kernels/cell.h"

enum {
    HK_LANE_ITEMS = 16, /* items that one lane sums, with all their loads in flight together */
    HK_LONGEST_SEGMENT = 32 * HK_LANE_ITEMS,
    HK_WIDTHS = 6, /* a segment of width k takes 32 >> k lanes */
    HK_SEGMENT_THREADS = 256
};

/* Set in a segment's `cell` or `visible` if that is the number of a partial sum instead. */
#define HK_PARTIAL (UINT32_C(1) << 31)

typedef struct hk_segment {
    uint32_t first, n;
    uint32_t cell, visible; /* where its sum goes, with and without the flow bins */
} hk_segment;

/* One launch. Its segments are sorted by width. */
typedef struct hk_round {
    size_t first_segment[HK_WIDTHS + 1];
    uint32_t first_warp[HK_WIDTHS + 1];
    bool of_partials; /* it sums partial sums, not weights */
    bool adds;        /* it adds to the sums of earlier windows */
} hk_round;

/* The arrays that the rounds use, on the host or on the device. */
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
    /* Sorted weights take the first n_ordered rounds, and others those from first_gathering on. */
    size_t n_ordered, first_gathering;
} hk_segment_plan;

/* The plan starts zeroed. False when out of memory; free its arrays and rounds either way. */
bool hk_plan_segments(hk_segment_plan *plan, const hk_binned *b, size_t cache_size);
void hk_free_segment_arrays(hk_segment_arrays *arrays);

#endif
