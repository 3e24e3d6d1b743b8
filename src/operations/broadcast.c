/* Repeating a histogram along the axes that it lacks. */
#include "src/operations/broadcast.h"

#include "histkit/operations.h"
#include "src/operations/pairing.h"

static bool is_filled(hk_cell shown, bool visible) {
    (void)visible;
    return !hk_is_empty(shown);
}

static hist_status repeat(hist_t *result, const hk_pairing *pairing) {
    hk_box all = hk_box_of(result, HIST_FLOW);
    size_t n = hk_box_size(result, &all), copies = n;
    for (size_t k = 0; n && k < pairing->other->ndim; k++)
        copies /= all.stop[pairing->along[k]];
    HK_TRY(hk_make_blocks_beside(result, pairing, is_filled));
    HK_TRY(hk_widen_for_repeats(result, copies));
    for (hk_run run = hk_runs(result, &all); hk_next_run(&run);) {
        hk_partner partner = hk_partner_run(&run, pairing);
        for (size_t i = 0; partner.cells && i < run.n; i++)
            hk_combine_cells(result, hk_cell_after(result->storage, run.cells, i), 1,
                             pairing->other, hk_partner_cell(&partner, i), 1, false);
    }
    return hk_set_entries(result, HIST_UNKNOWN, HIST_UNKNOWN);
}

hist_t *hk_broadcast(const hist_t *h, const hist_t *like) {
    hk_pairing pairing;
    if (hk_check_counts(h, "broadcasting") || hk_pair_by_name(like, h, &pairing))
        return NULL;
    hist_axis_t *axes[HIST_MAX_AXES] = {0};
    for (size_t a = 0; a < like->ndim; a++) {
        const hist_axis_t *axis = like->axes[a];
        for (size_t k = 0; k < h->ndim; k++)
            axis = pairing.along[k] == a ? h->axes[k] : axis;
        axes[a] = hk_axis_copy(axis);
    }
    unsigned flags = (h->flags & ~(unsigned)HIST_CLAMP) | (like->flags & HIST_CLAMP);
    hist_t *result = hk_adopt_like(h, axes, like->ndim, flags);
    return result ? hk_unless_failed(repeat(result, &pairing), result) : NULL;
}

hist_t *hist_broadcast(const hist_t *h, const hist_t *like) {
    if (hk_lock_pair(h, like))
        return NULL;
    hist_t *result = hk_broadcast(h, like);
    hk_unlock_pair(h, like);
    return result;
}
