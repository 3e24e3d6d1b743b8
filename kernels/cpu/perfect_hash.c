#include "kernels/cpu/perfect_hash.h"

#include <stdlib.h>

enum {
    MOST_LABELS = 128, /* one factor in seven parts so many */
    TRIES = 64,
    FEWEST_ENTRIES = 4096
};

static bool parts_all(hk_perfect_hash *hash, const hk_ranks *ranks, uint64_t factor) {
    uint64_t taken[(1 << HK_PERFECT_BITS) / 64] = {0};
    for (uint32_t i = 0; i < ranks->size; i++) {
        if (ranks->ranks[i] == HK_NO_RANK)
            continue;
        uint32_t slot = hk_perfect_slot(factor, ranks->keys[i]);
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
        if (parts_all(hash, ranks, factor))
            return hash;
    }
    free(hash);
    return NULL;
}
