/* Numbers the distinct integers of a column from 0, in rising order; that number is a value's rank.
 * Kernels find categories by rank, so their table has only the values that this fill meets, however
 * many the axis has. */
#ifndef HK_RANKS_H
#define HK_RANKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/shared.h"

/* Consecutive values need no table, close ones are looked up by their distance from the first, and
 * the rest by a hash. */
typedef struct hk_ranks {
    const uint32_t *ranks; /* the table, or NULL; its allocation also holds the keys */
    const int64_t *keys;   /* for a hash table */
    int64_t first;
    uint32_t size; /* of the table, or of the consecutive range */
    uint32_t n;
} hk_ranks;

#define HK_NO_RANK UINT32_MAX

HK_SHARED uint32_t hk_hash(uint64_t value, unsigned bits) {
    return (uint32_t)(value * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits));
}

HK_SHARED uint32_t hk_home_slot(int64_t value, uint32_t size) {
    return (uint32_t)((uint64_t)hk_hash((uint64_t)value, 32) * size >> 32);
}

/* A value that is not in the table, which only a masked entry can have, gets rank 0. */
HK_SHARED uint32_t hk_rank(const hk_ranks *r, int64_t value) {
    if (!r->keys) {
        uint64_t at = (uint64_t)value - (uint64_t)r->first;
        return at >= r->size ? 0 : r->ranks ? r->ranks[at] : (uint32_t)at;
    }
    uint32_t at = hk_home_slot(value, r->size);
    while (r->ranks[at] != HK_NO_RANK && r->keys[at] != value)
        at = (at + 1) & (r->size - 1);
    return r->ranks[at] == HK_NO_RANK ? 0 : r->ranks[at];
}

static inline size_t hk_ranks_bytes(const hk_ranks *r) {
    return !r->ranks ? 0 : r->size * (sizeof *r->ranks + (r->keys ? sizeof *r->keys : 0));
}

/* Builds the table from n rising values. The caller frees r->ranks. False when out of memory. */
bool hk_build_ranks(hk_ranks *r, const int64_t *values, uint32_t n);

#endif
