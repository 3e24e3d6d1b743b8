/* Finding cells once, sorting entries by them, and summing weights on the CPU. */
#ifndef HK_CPU_BINNED_H
#define HK_CPU_BINNED_H

#include "kernels/binned.h"
#include "kernels/job.h"

/* Writes b->cells and b->events. The job's strides are those of b's cells, and label_bins[c] has
 * the bin of each rank in its column c. `fixed` is what axes with no column add to every cell. */
void hk_find_cells(const hk_binned *b, const hk_job *job, uint32_t *const *label_bins,
                   uint32_t fixed, size_t threads);

/* Counts the entries from `first` up to `stop`, and sets where each cell would start if they were
 * sorted. `starts` has room for n_cells + 2. */
void hk_count_cells(const hk_binned *b, size_t first, size_t stop, uint32_t *starts);
/* Does the same, and writes the entries that count to `order`, sorted by cell. */
void hk_sort_entries(const hk_binned *b, size_t first, size_t stop, uint32_t *starts,
                     uint32_t *order);

/* False when out of memory, and then nothing is written. */
bool hk_cpu_reweight(const hk_binned *b, const hk_reweighting *r, size_t threads);

#endif
