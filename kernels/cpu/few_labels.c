#include "kernels/cpu/few_labels.h"

enum {
    TRIES = 1024,        /* ten times as many factors as HK_FEW_LABELS labels need on average */
    LONGEST_TABLE = 4096 /* of ranks, that is still quick to scan for its labels */
};

static bool has_no_collision(uint32_t factor, const int64_t *labels, size_t n) {
    uint32_t taken = 0;
    for (size_t i = 0; i < n; i++) {
        uint32_t bit = UINT32_C(1) << hk_few_slot(factor, labels[i]);
        if (taken & bit)
            return false;
        taken |= bit;
    }
    return true;
}

static uint32_t find_factor(const int64_t *labels, size_t n) {
    for (uint32_t i = 0, factor = 1; n && n <= HK_FEW_LABELS && i < TRIES; i++) {
        factor *= UINT32_C(0x9E3779B1);
        if (has_no_collision(factor, labels, n))
            return factor;
    }
    return 0;
}

void hk_hash_few_labels(hk_few_labels *table, const int64_t *labels, size_t n) {
    table->factor = find_factor(labels, n);
    for (size_t i = 0; table->factor && i < HK_FEW_SLOTS + n; i++) {
        bool is_free = i < HK_FEW_SLOTS;
        int64_t label = labels[is_free ? 0 : i - HK_FEW_SLOTS];
        size_t slot = is_free ? i : hk_few_slot(table->factor, label);
        table->low[slot] = (uint32_t)label;
        table->high[slot] = (uint32_t)((uint64_t)label >> 32);
    }
}

/* In a direct table of ranks, values that never occur have the same rank as the first value. So
 * that rank becomes `usual`, and only the first value and those of other ranks are hashed. */
void hk_rank_few_labels(hk_few_starts *table, const hk_ranks *ranks) {
    table->labels.factor = 0;
    if (ranks->n > HK_FEW_LABELS || ranks->size > LONGEST_TABLE)
        return;
    table->usual = hk_rank(ranks, ranks->first);
    int64_t labels[HK_FEW_LABELS + 1];
    size_t n = 0;
    for (uint32_t i = 0; i < ranks->size && n <= HK_FEW_LABELS; i++) {
        uint32_t rank = ranks->ranks ? ranks->ranks[i] : i;
        if (ranks->keys ? rank != HK_NO_RANK : !i || rank != table->usual)
            labels[n++] = ranks->keys ? ranks->keys[i] : ranks->first + i;
    }
    hk_hash_few_labels(&table->labels, labels, n);
    for (size_t i = 0; i < HK_FEW_SLOTS; i++)
        table->starts[i] = table->usual;
    for (size_t i = 0; table->labels.factor && i < n; i++)
        table->starts[hk_few_slot(table->labels.factor, labels[i])] = hk_rank(ranks, labels[i]);
}
