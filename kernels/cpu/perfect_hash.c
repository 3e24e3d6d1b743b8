#include "kernels/cpu/perfect_hash.h"

#include <stdlib.h>

enum {
    SLOT_BITS = 12,       /* 16 KiB of ranks, which stay in L1 */
    MOST_LABELS = 128,    /* for this many, one factor in seven gives no collision */
    TRIES = 64,           /* so the search almost never fails */
    FEWEST_ENTRIES = 4096 /* that repay the search */
};

struct hk_perfect_hash {
    uint64_t factor;
    uint32_t ranks[1 << SLOT_BITS];
};

static uint32_t slot_of(uint64_t factor, int64_t value) {
    return (uint32_t)((uint64_t)value * factor >> (64 - SLOT_BITS));
}

static bool has_no_collision(hk_perfect_hash *hash, const hk_ranks *ranks, uint64_t factor) {
    uint64_t taken[(1 << SLOT_BITS) / 64] = {0};
    for (uint32_t i = 0; i < ranks->size; i++) {
        if (ranks->ranks[i] == HK_NO_RANK)
            continue;
        uint32_t slot = slot_of(factor, ranks->keys[i]);
        if (taken[slot / 64] >> slot % 64 & 1)
            return false;
        taken[slot / 64] |= UINT64_C(1) << slot % 64;
        hash->ranks[slot] = ranks->ranks[i];
    }
    return true;
}

hk_perfect_hash *hk_find_perfect_hash(const hk_ranks *ranks, size_t entries) {
    if (!ranks->keys || ranks->n > MOST_LABELS || entries < FEWEST_ENTRIES)
        return NULL;
    hk_perfect_hash *hash = calloc(1, sizeof *hash);
    for (uint64_t i = 0, factor = 1; hash && i < TRIES; i++) {
        hash->factor = factor *= UINT64_C(0x9E3779B97F4A7C15);
        if (has_no_collision(hash, ranks, factor))
            return hash;
    }
    free(hash);
    return NULL;
}

void hk_rank_perfectly(const hk_perfect_hash *hash, const int64_t *values, size_t n,
                       uint32_t *restrict ranks) {
    for (size_t i = 0; i < n; i++)
        ranks[i] = hash->ranks[slot_of(hash->factor, values[i])];
}
