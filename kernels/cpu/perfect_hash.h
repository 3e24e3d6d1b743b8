/* Ranks a few scattered labels with no probing: their hash table has no collisions. It needs no
 * keys either, because any rank will do for a value that is not among them. A fill with
 * 100 such labels is twice as fast for it. */
#ifndef HK_PERFECT_HASH_H
#define HK_PERFECT_HASH_H

#include "kernels/lookup/ranks.h"

enum { HK_PERFECT_BITS = 12 };

typedef struct hk_perfect_hash {
    uint64_t factor;
    uint32_t ranks[1 << HK_PERFECT_BITS];
} hk_perfect_hash;

static inline uint32_t hk_perfect_slot(uint64_t factor, int64_t value) {
    return (uint32_t)((uint64_t)value * factor >> (64 - HK_PERFECT_BITS));
}

/* For the caller to free. NULL unless the ranks are hashed, and few, and so many entries repay the
 * search, and there is memory. */
hk_perfect_hash *hk_find_perfect_hash(const hk_ranks *ranks, size_t entries);

#endif
