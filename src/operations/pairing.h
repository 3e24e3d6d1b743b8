/* Pairs the bins of h with those of another histogram, whose axes are some or all of h's.
 * Categories match by value, and along an axis that the other lacks its bins repeat. Both are
 * locked, or known to one thread. */
#ifndef HK_PAIRING_H
#define HK_PAIRING_H

#include "src/operations/checks.h"

typedef struct hk_pairing {
    const hist_t *other;
    size_t along[HIST_MAX_AXES]; /* for each of its axes, that of h */
} hk_pairing;

/* For a histogram with the same axes as h. */
hk_pairing hk_pair_in_order(const hist_t *other);
/* For a histogram with fewer axes. Each must have the name and the edges of one of h's. */
hist_status hk_pair_by_name(const hist_t *h, const hist_t *other, hk_pairing *pairing);

/* The other's cells for a run of h, `step` apart. They are NULL if it lacks them. */
typedef struct hk_partner {
    const hist_t *h;
    const void *cells;
    size_t step;
} hk_partner;
hk_partner hk_partner_run(const hk_run *run, const hk_pairing *pairing);

static inline const void *hk_partner_cell(const hk_partner *partner, size_t i) {
    return partner->cells ? hk_cell_after(partner->h->storage, partner->cells, i * partner->step)
                          : NULL;
}

static inline hk_cell hk_partner_shown(const hk_partner *partner, size_t i) {
    return hk_shown_in(&(hk_run){.h = partner->h, .cells = (void *)partner->cells},
                       i * partner->step);
}

static inline bool hk_is_visible_in(const hk_run *run, size_t i) {
    return !hk_is_flow(run->h->axes[run->axis], run->index[run->axis] + i) && !hk_run_in_flow(run);
}

/* Makes all blocks of h in the box. */
hist_status hk_make_blocks(hist_t *h, hk_box box);
/* Makes the blocks of h that are paired with a bin for which `needs` is true. The other histogram's
 * missing blocks count as empty bins. Refuses to make more than HIST_MAX_BINS bins. */
typedef bool hk_bin_test(hk_cell shown, bool visible);
hist_status hk_make_blocks_beside(hist_t *h, const hk_pairing *pairing, hk_bin_test *needs);

#endif
