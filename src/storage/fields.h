/* What a storage is made of. Only the files of this folder include this. */
#ifndef HK_STORAGE_FIELDS_H
#define HK_STORAGE_FIELDS_H

#include "src/storage/storage.h"

struct hk_storage {
    hk_cell_kind kind;
    char *cells;
    size_t n_blocks, capacity;
    uint32_t block_cells;
    uint8_t key_length;
    uint8_t key_axes[HIST_MAX_AXES]; /* the axis for each part of a key */
    bool sorted;                     /* whether `order` is up to date */
    uint32_t stride[HIST_MAX_AXES];  /* within a block, in cells; 0 for a category axis */
    uint32_t *keys;
    uint32_t *order; /* the blocks by rising key */
    hk_hash_index index;
};

/* The same blocks, with cells of another kind that the caller is to write. */
hk_storage *hk_copy_blocks(const hk_storage *from, const hk_cell_kind *kind);

#endif
