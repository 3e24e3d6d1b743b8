/* What a storage is made of. Only the files of this folder include this. */
#ifndef HK_STORAGE_FIELDS_H
#define HK_STORAGE_FIELDS_H

#include <sys/param.h>

#include "kernels/cuda/gpu.h"
#include "src/hash_index.h"
#include "src/storage/cell_kind.h"

typedef struct hk_storage hk_storage;
typedef struct hk_device_cells hk_device_cells;

struct hk_device_cells {
    hk_device_cells *next;
    const hk_storage *owner;
    int device;
    char *memory; /* the entry counts, and from HK_CELLS_AT on the slots */
    size_t capacity, slot_cells;
    size_t n_slots, n_planned; /* in use; and including those of the next fill */
    size_t stale_bytes;        /* at the start, which must be cleared before the next fill */
    bool filled;               /* since it was last fetched or reset */
    hk_gpu_mark mark;
    hk_exact_layout digits, planned_digits; /* of exact cells, whose words have 64 bits here */

    uint32_t *blocks; /* the block of each slot */
    uint32_t *slots;  /* each block's latest slot; valid only if `blocks` agrees */
    size_t blocks_size, slots_size;

    /* For each axis with edges: its number, and the indices of a slot that the host's block has. */
    size_t n_axes;
    uint8_t axes[HIST_MAX_AXES];
    hk_window kept[HIST_MAX_AXES];
    bool drops; /* the host lacks some flow bins, so their cells are dropped */
};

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
    bool host_used;           /* its host cells were handed out, so they may not be empty */
    hk_device_cells *devices; /* a list, with the one that was filled last in front */
};

static inline char *hk_host_block(const hk_storage *s, size_t block) {
    return s->cells + block * s->block_cells * s->kind.bytes;
}

static inline size_t hk_device_cell_bytes(const hk_device_cells *d, hk_exact_layout digits) {
    const hk_cell_kind *kind = &d->owner->kind;
    return kind->methods == HK_EXACT.methods ? hk_exact_words(digits) * sizeof(int64_t)
                                             : kind->bytes;
}

/* The memory for the entry counts and that many slots. */
static inline size_t hk_device_bytes(const hk_device_cells *d, size_t slots,
                                     hk_exact_layout digits) {
    return HK_CELLS_AT + slots * d->slot_cells * hk_device_cell_bytes(d, digits);
}

/* Empties the cells without touching the device: the next fill clears their memory. */
static inline void hk_forget_device_cells(hk_device_cells *d) {
    /* After a fault, the planned slots may have been written too. */
    size_t used = hk_device_bytes(d, MIN(d->n_planned, d->capacity), d->digits);
    d->stale_bytes = MAX(d->stale_bytes, used);
    d->n_slots = 0;
    d->filled = false;
}

/* A storage with the same blocks and another kind of cell. The caller must write every cell. */
hk_storage *hk_copy_blocks(const hk_storage *from, const hk_cell_kind *kind);

#endif
