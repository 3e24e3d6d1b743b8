/* Copying bins and entry counts out and in. */
#include <inttypes.h>
#include <math.h>

#include "src/histogram.h"

static size_t size_of(const hist_t *h, unsigned flags) {
    size_t visible = 1;
    for (size_t a = 0; a < h->ndim; a++)
        visible *= h->axes[a]->nbins;
    return flags & HIST_FLOW ? h->n_cells : visible;
}

size_t hist_size(const hist_t *h, unsigned flags) {
    if (!h || hk_check_flags(flags, HIST_FLOW))
        return 0;
    hk_lock(h);
    size_t size = size_of(h, flags);
    hk_unlock(h);
    return size;
}

/* Locks h, if an array of n bins fits it. */
static hist_status lock_for(const hist_t *h, size_t n, unsigned flags) {
    HK_TRY(hk_check_flags(flags, HIST_FLOW));
    HK_TRY(hk_lock_current(h));
    size_t size = size_of(h, flags);
    if (n == size)
        return HIST_OK;
    hk_unlock(h);
    return hk_fail(HIST_ERROR_VALUE, "the histogram has %zu bins %s flow, not %zu", size,
                   flags & HIST_FLOW ? "with" : "without", n);
}

hist_status hist_get_bins(const hist_t *h, double *counts, double *sumw2, size_t n,
                          unsigned flags) {
    HK_TRY(lock_for(h, n, flags));
    size_t index[HIST_MAX_AXES] = {0};
    for (size_t i = 0; i < h->n_cells; i++, hk_next_index(h, index)) {
        if (!(flags & HIST_FLOW) && !hk_is_visible(h, index))
            continue;
        if (counts)
            *counts++ = h->cells[i].count;
        if (sumw2)
            *sumw2++ = h->cells[i].sumw2;
    }
    hk_unlock(h);
    return HIST_OK;
}

hist_status hist_set_bins(hist_t *h, const double *counts, const double *sumw2, size_t n,
                          unsigned flags) {
    if (n)
        HK_TRY(hk_given(counts));
    HK_TRY(lock_for(h, n, flags));
    h->revision++;
    size_t index[HIST_MAX_AXES] = {0};
    for (size_t i = 0, from = 0; from < n; i++, hk_next_index(h, index)) {
        if (!(flags & HIST_FLOW) && !hk_is_visible(h, index))
            continue;
        h->cells[i] = (hk_cell){counts[from], sumw2 ? sumw2[from] : fabs(counts[from])};
        from++;
    }
    hk_unlock(h);
    return HIST_OK;
}

hist_status hist_get_entries(const hist_t *h, uint64_t *nentries, uint64_t *nfills) {
    HK_TRY(hk_lock_current(h));
    if (nentries)
        *nentries = h->nentries;
    if (nfills)
        *nfills = h->nfills;
    hk_unlock(h);
    return HIST_OK;
}

hist_status hk_set_entries(hist_t *h, uint64_t nentries, uint64_t nfills) {
    if (nentries > nfills)
        return hk_fail(HIST_ERROR_VALUE,
                       "nentries (%" PRIu64 ") cannot exceed nfills (%" PRIu64 ")", nentries,
                       nfills);
    h->nentries = nentries;
    h->nfills = nfills;
    return HIST_OK;
}

hist_status hist_set_entries(hist_t *h, uint64_t nentries, uint64_t nfills) {
    HK_TRY(hk_lock_to_change(h));
    hist_status status = hk_set_entries(h, nentries, nfills);
    hk_unlock(h);
    return status;
}
