/* Finds the labels of many entries at once, where the labels are few integers of any spacing.
 *
 * Idea: a multiplicative hash with no collisions puts them in a table that fits in vector
 * registers, where a lookup is one shuffle. A fill with nine particle codes is 1.8 times as
 * fast. */
#ifndef HK_FEW_LABELS_H
#define HK_FEW_LABELS_H

#include "kernels/lookup/ranks.h"

enum {
    HK_FEW_BITS = 5,
    HK_FEW_SLOTS = 1 << HK_FEW_BITS,
    HK_FEW_REPAID = 1 << 14, /* entries that repay the search for a factor */
    HK_FEW_LABELS = 16       /* for this many, one factor in a hundred gives no collision */
};

typedef struct hk_few_labels {
    /* The low and high words of each slot's label. A free slot holds a label that hashes to another
     * slot, so no value matches there. */
    uint32_t low[HK_FEW_SLOTS];
    uint32_t high[HK_FEW_SLOTS];
    uint32_t factor; /* 0 if there is no table */
} hk_few_labels;

static inline uint32_t hk_few_slot(uint32_t factor, int64_t label) {
    return (uint32_t)label * factor >> (32 - HK_FEW_BITS);
}

/* Sets `factor` to 0 if the labels are too many, or every factor that it tries gives a
 * collision. */
void hk_hash_few_labels(hk_few_labels *table, const int64_t *labels, size_t n);

/* Where each label's block starts. */
typedef struct hk_few_starts {
    hk_few_labels labels;
    uint32_t starts[HK_FEW_SLOTS];
    uint32_t usual; /* for every value that is not in the table */
} hk_few_starts;

/* Sets each start to the label's rank, for the caller to turn into a place. */
void hk_rank_few_labels(hk_few_starts *table, const hk_ranks *ranks);

#endif
