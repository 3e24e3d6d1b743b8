/* A storage's cells on GPUs. Its contents are the sum of these and of its host cells.
 *
 * On a GPU, each block that a fill has reached has a slot: its cells, with both flow bins on every
 * axis. Kernels need the blocks of a job side by side. If the slots of earlier fills are not in
 * that order, the job gets new ones. A block can thus have several slots, and reading adds them
 * all. */
#ifndef HK_STORAGE_DEVICE_H
#define HK_STORAGE_DEVICE_H

#include "kernels/cuda/gpu.h"
#include "src/storage/storage.h"

typedef struct hk_device_cells hk_device_cells;

/* Turns a GPU error into a status, and records it if it is a failure. */
hist_status hk_from_gpu(hk_gpu_error error);

/* The most cells that one fill may reach. Kernels index the two sums of each with 32 bits. */
#define HK_MOST_REACHED ((size_t)1 << 31)
hist_status hk_check_reach(size_t n_blocks, size_t block_cells);

/* ---- The steps of a fill, in order. Each is taken for all its jobs before the next. ---- */

/* Whether so many slots or digits have piled up that the cells should be fetched first. */
bool hk_is_cluttered(const hk_storage *s);
/* Finds or makes the storage's cells on the scope's GPU. `tables` has one for each axis. */
hist_status hk_start_plan(hk_storage *s, const hk_gpu_scope *scope, const hk_tables *tables,
                          size_t ndim, hk_device_cells **cells);
size_t hk_cells_per_slot(const hk_device_cells *d);
/* Finds or adds n slots in a row for these blocks. */
hist_status hk_plan_slots(hk_device_cells *d, const uint32_t *blocks, size_t n, size_t *first);
/* Whether exact cells are so few that room for any weight is cheaper than finding the range. */
bool hk_has_few_cells(const hk_device_cells *d);
/* Gives exact cells room for weights in this range, or for any weight with NULL. */
void hk_plan_digits(hk_device_cells *d, const hk_weight_range *weights);
/* Allocates the planned slots, and makes the scope's stream wait for earlier work on the cells.
 * Memory that must be cleared is added to `clears`. */
hist_status hk_reserve_slots(hk_device_cells *d, const hk_gpu_scope *scope, hk_copies *clears);
/* Points the job at the slots from `first` on. */
void hk_bind_slots(const hk_device_cells *d, size_t first, hk_job *job);
/* Commits the plan. Pass the scope if the fill is only queued, and NULL if it has run. */
hist_status hk_end_plan(hk_device_cells *d, const hk_gpu_scope *scope);

/* ---- Reading ---- */

/* Moves what the devices hold to the host cells, and adds their entry counts to *tally. Their
 * memory stays, for the next fill. Sets *lost if a fault destroyed some sums. */
hist_status hk_fetch_cells(hk_storage *s, hk_tally *tally, bool *lost);
/* Adds the GPUs' entry counts to *tally, and moves nothing. */
hist_status hk_peek_tally(hk_storage *s, hk_tally *tally);
/* The CUDA number of the device that was filled last, or -1. */
int hk_latest_device(const hk_storage *s);
bool hk_is_busy(const hk_storage *s);

/* Whether the cells are plain sums, and neither the host nor another GPU holds any. */
bool hk_is_only_on(const hk_storage *s, const hk_gpu_scope *scope);
/* For a storage that passes hk_is_only_on: queues a copy to device arrays of n numbers, with
 * strides[a] between the indices of axis a. Either array may be NULL. */
hist_status hk_export_cells(hk_storage *s, const hk_gpu_scope *scope, bool flow,
                            const size_t *strides, double *counts, double *sumw2, size_t n);

#endif
