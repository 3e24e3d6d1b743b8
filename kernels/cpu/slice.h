/* What the per-path loops work on: up to a chunk of one column, and a bit for each entry. */
#ifndef HK_SLICE_H
#define HK_SLICE_H

#include "kernels/column.h"

enum {
    /* Long enough to hide the calls, short enough that all of a chunk's arrays stay in L1. */
    HK_CHUNK = 512,
    /* Vector loops may run past n by up to this, and every array has room for that. */
    HK_LANES = 16,
    HK_ROOM = HK_CHUNK + HK_LANES
};

/* A bit for each entry of a chunk. */
typedef struct hk_bits {
    uint64_t words[HK_CHUNK / 64];
} hk_bits;

static inline hk_bits hk_both(const hk_bits *a, const hk_bits *b) {
    hk_bits both;
    for (size_t i = 0; i < HK_CHUNK / 64; i++)
        both.words[i] = a->words[i] & b->words[i];
    return both;
}

/* Rows of a column: the first n, or the n that `rows` names. */
typedef struct hk_slice {
    const char *data;
    ptrdiff_t stride;
    unsigned type;
    size_t n;
    const uint32_t *rows;
} hk_slice;

static inline hk_slice hk_rows_of(const hk_column *column, size_t first, size_t n) {
    return (hk_slice){hk_element(column, first), column->stride, column->type, n, NULL};
}

static inline const char *hk_row_in(const hk_slice *slice, size_t i) {
    return slice->data + (ptrdiff_t)(slice->rows ? slice->rows[i] : i) * slice->stride;
}

/* Whether the slice can be used in place, as an array of this type. */
static inline bool hk_is_array_of(const hk_slice *slice, unsigned type) {
    size_t size = hk_type_size(type);
    return slice->type == type && !slice->rows && (size_t)slice->stride == size &&
           ((uintptr_t)slice->data & (size - 1)) == 0;
}

#endif
