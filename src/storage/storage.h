/* The owner of a histogram's cells: here those on the host, and in device.h those on GPUs.
 *
 * A block holds the cells of one combination of categories, densely over the axes with edges, flow
 * included and the first of them slowest. Its key is its bin on each category axis. A block is made
 * when it is first needed, and one that is missing is empty. With no category axis there is always
 * exactly one.
 *
 * Blocks lie end to end in the order in which they were made, so making one may move them all.
 * That order shows nowhere: runs.h goes through them by rising key. */
#ifndef HK_STORAGE_H
#define HK_STORAGE_H

#include "kernels/cell.h"
#include "src/axis/axis.h"
#include "src/storage/cell_kind.h"

typedef struct hk_storage hk_storage;

/* A block's key. Only the first hk_key_length parts are used. */
typedef struct hk_key {
    uint32_t bins[HIST_MAX_AXES];
} hk_key;

/* Refuses axes that would have too many bins with these extents. */
hist_status hk_check_extents(hist_axis_t *const *axes, size_t ndim, const size_t *extents);
/* The same for their present extents. */
hist_status hk_check_size(hist_axis_t *const *axes, size_t ndim);

/* Both give NULL on failure. */
hk_storage *hk_new_storage(const hk_cell_kind *kind, hist_axis_t *const *axes, size_t ndim);
hk_storage *hk_copy_storage(const hk_storage *from);
void hk_free_storage(hk_storage *s);
/* Empties the storage. Its GPU memory stays allocated. */
void hk_clear_storage(hk_storage *s);

const hk_cell_kind *hk_kind_of(const hk_storage *s);
size_t hk_count_blocks(const hk_storage *s);
size_t hk_cells_per_block(const hk_storage *s);
size_t hk_block_bytes(const hk_storage *s);
/* The cells from one index of an axis to the next within a block; 0 for a category axis. */
size_t hk_stride(const hk_storage *s, size_t axis);
/* The number of category axes, and the axis for one part of a key. */
size_t hk_key_length(const hk_storage *s);
size_t hk_key_axis(const hk_storage *s, size_t part);

const uint32_t *hk_block_key(const hk_storage *s, size_t block);
void *hk_block_cells(const hk_storage *s, size_t block);
/* All cells follow each other from block 0 on, for work that does not ask where a cell is. */
size_t hk_count_stored(const hk_storage *s);
/* The cell that lies n after this one. */
void *hk_cell_after(const hk_storage *s, const void *cell, size_t n);

/* The key of the block that holds the cell with these indices, one for each axis. */
hk_key hk_key_at(const hk_storage *s, const size_t *index);
/* The number of the block with this key, or -1. */
ptrdiff_t hk_find_block(const hk_storage *s, const hk_key *key);
/* Finds that block, or makes an empty one. */
hist_status hk_make_block(hk_storage *s, const hk_key *key, size_t *block);
/* The same, but it first tries the block after *block. That saves hashing when a fill repeats the
 * keys of an earlier one. Start with SIZE_MAX. */
hist_status hk_make_next_block(hk_storage *s, const hk_key *key, size_t *block);
/* Makes room for n blocks in all, which is faster than growing to them. */
hist_status hk_reserve_blocks(hk_storage *s, size_t n);
/* Keeps the n blocks that were made first. */
void hk_truncate_blocks(hk_storage *s, size_t n);
/* The numbers of all blocks, by rising key. The list is valid until a block is made. */
const uint32_t *hk_sorted_blocks(const hk_storage *s);
/* Whether both have the same keys in the same order. */
bool hk_same_blocks(const hk_storage *a, const hk_storage *b);
bool hk_is_empty_block(const hk_storage *s, size_t block);
size_t hk_count_filled_blocks(const hk_storage *s);
/* The blocks that are not empty, by rising key, for the caller to free. NULL on failure. */
uint32_t *hk_list_filled_blocks(const hk_storage *s, size_t *n);

/* The cell with these indices, or NULL if its block is missing. */
void *hk_find_cell(const hk_storage *s, const size_t *index);
/* The same, but it makes the block; NULL on failure. */
void *hk_make_cell(hk_storage *s, const size_t *index);

/* The methods of its kind of cell. */
void hk_add_cells(const hk_storage *s, void *to, size_t step, const void *cells, size_t n);
void hk_read_cells(const hk_storage *s, const void *cells, size_t n, hk_member member,
                   double *numbers, size_t stride);
void hk_write_cells(const hk_storage *s, void *cells, size_t n, hk_member member,
                    const double *numbers, size_t stride);
void hk_clear_cells(const hk_storage *s, void *cells, size_t n);

static inline bool hk_is_zeros(const void *bytes, size_t n) {
    return n == 0 || (!*(const char *)bytes && memcmp(bytes, (const char *)bytes + 1, n - 1) == 0);
}

#endif
