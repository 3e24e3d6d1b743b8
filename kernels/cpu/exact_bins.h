/* A thread's private bins for exact sums: the accumulators of accumulator.h, class after class. */
#ifndef HK_EXACT_BINS_H
#define HK_EXACT_BINS_H

#include "kernels/cpu/bins.h"

/* An accumulator that is less than half full has room for this many more entries. */
enum { HK_SAFE_ADDS = 1 << 19 };

/* Weights in no class go straight to the job's cells. */
void hk_accumulate(const hk_bins *bins, const hk_adds *adds);
/* Moves sums from the accumulators to the job's cells: from all, or from those that are half
 * full. */
void hk_empty_accumulators(const hk_bins *bins, bool all);

#endif
