/* Adds entries to bins of any kind, and merges private bins into the stored cells. */
#ifndef HK_ADD_TO_BINS_H
#define HK_ADD_TO_BINS_H

#include "kernels/cpu/bins.h"

void hk_add_to_bins(const hk_bins *bins, const hk_adds *adds);
/* Adds private bins to the job's cells, for the cells from `first` up to `stop` of each block.
 * Accumulators are merged by hk_empty_accumulators instead. */
void hk_merge_bins(const hk_bins *bins, size_t first, size_t stop);

#endif
