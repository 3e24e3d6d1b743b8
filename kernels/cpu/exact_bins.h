/* A thread's private bins for exact sums: the accumulators of accumulator.h, class after class. */
#ifndef HK_EXACT_BINS_H
#define HK_EXACT_BINS_H

#include "kernels/cpu/bins.h"

/* Accumulators that are less than half full have room for so many more entries. */
enum { HK_SAFE_ADDS = 1 << 19 };

/* Those that the job's weights can be in, but for the extremes of the range of doubles. */
hk_classes hk_classes_of(const hk_job *job);
/* Weights in no class go straight to the job's cells. */
void hk_accumulate(const hk_bins *bins, const hk_adds *adds);
/* Moves their sums to the job's cells: of all the accumulators, or of those that are half full. */
void hk_empty_accumulators(const hk_bins *bins, bool all);

#endif
