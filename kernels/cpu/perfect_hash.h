/* Ranks up to 128 scattered labels without probing, by a hash that has no collisions among them.
 * The table needs no keys either, because any rank will do for a value that is not a label. A fill
 * with 100 such labels is about twice as fast. */
#ifndef HK_PERFECT_HASH_H
#define HK_PERFECT_HASH_H

#include "kernels/lookup/ranks.h"

typedef struct hk_perfect_hash hk_perfect_hash;

/* The caller frees it. NULL if the ranks are not hashed, are too many, or are for too few entries
 * to repay the search; also when out of memory. */
hk_perfect_hash *hk_find_perfect_hash(const hk_ranks *ranks, size_t entries);
void hk_rank_perfectly(const hk_perfect_hash *hash, const int64_t *values, size_t n,
                       uint32_t *ranks);

#endif
