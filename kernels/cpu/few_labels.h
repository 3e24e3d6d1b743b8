/* A few integer labels of any spacing, in a hash table with no collisions that is small enough for
 * vector registers. A shuffle then finds the labels of many entries at once, which makes a fill
 * with nine particle codes 1.8 times as fast. */
#ifndef HK_FEW_LABELS_H
#define HK_FEW_LABELS_H

#include "kernels/cpu/chunk.h"

enum {
    HK_FEW_BITS = 5,
    HK_FEW_SLOTS = 1 << HK_FEW_BITS,
    HK_FEW_REPAID = 1 << 14, /* entries, which repay the search for a factor */
    HK_FEW_LABELS = 16       /* one factor in a hundred parts so many */
};

typedef struct hk_few_labels {
    /* The halves of each slot's label. A free slot has another slot's, which no value matches. */
    uint32_t low[HK_FEW_SLOTS];
    uint32_t high[HK_FEW_SLOTS];
    uint32_t factor; /* 0 if there is no table */
} hk_few_labels;

static inline uint32_t hk_few_slot(uint32_t factor, int64_t label) {
    return (uint32_t)label * factor >> (32 - HK_FEW_BITS);
}

/* Leaves no table if the labels are too many, or no factor parts them. */
void hk_hash_few_labels(hk_few_labels *table, const int64_t *labels, size_t n);

/* Where each label's block starts. */
typedef struct hk_few_starts {
    hk_few_labels labels;
    uint32_t starts[HK_FEW_SLOTS];
    uint32_t usual; /* for every value that is not in the table */
} hk_few_starts;

/* Sets each start to the label's rank, for the caller to turn into a place. */
void hk_rank_few_labels(hk_few_starts *table, const hk_ranks *ranks);

/* A whole chunk of a column as contiguous integers of 4 or 8 bytes, in place or in `room`. */
hk_slice hk_label_words(const hk_chunk *chunk, const hk_column *column, int64_t *room);

#endif
