/* Visiting the matching bins of two locked histograms with the same axes. Categories match by
 * value, and one that a histogram lacks is empty there. The cost follows the blocks that exist. */
#ifndef HK_PAIRS_H
#define HK_PAIRS_H

#include "src/operations/pairing.h"

/* One bin, by its indices on the axes of h. */
typedef struct hk_bin {
    const hist_t *h;
    size_t index[HIST_MAX_AXES];
} hk_bin;

/* For messages, such as: sample "top", pt bin 2 [20, 30). Use it in place, like hk_tag. */
typedef struct hk_bin_name {
    char text[384];
} hk_bin_name;
hk_bin_name hk_name_bin(const hk_bin *bin);

/* A cell that is NULL is empty. A failure ends the walk. */
typedef hist_status hk_pair_visitor(void *context, const hk_bin *bin, const void *in_a,
                                    const void *in_b);
/* Visits once each bin that either has a block for. Flags: HIST_FLOW. */
hist_status hk_visit_pairs(const hist_t *a, const hist_t *b, unsigned flags, hk_pair_visitor *visit,
                           void *context);

#endif
