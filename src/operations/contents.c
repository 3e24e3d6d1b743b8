/* Copying bins and entry counts out and in. */
#include <inttypes.h>

#include "histkit/operations.h"
#include "src/storage/dense.h"

size_t hist_size(const hist_t *h, unsigned flags) {
    if (!h || hk_check_flags(flags, HIST_FLOW))
        return 0;
    hk_lock(h);
    hk_box box = hk_box_of(h, flags);
    hk_unlock(h);
    return hk_box_size(h, &box);
}

hist_status hist_get_bins(const hist_t *h, double *counts, double *sumw2, size_t n,
                          unsigned flags) {
    HK_TRY(hk_lock_current(h));
    hk_box box = {0};
    hist_status status = hk_whole_box(h, n, flags, &box);
    hk_dense dense = hk_dense_over(h, &box, false);
    if (!status && counts)
        hk_read_dense(h, &dense, HK_COUNTS, counts);
    if (!status && sumw2)
        hk_read_dense(h, &dense, HK_SUMW2, sumw2);
    hk_unlock(h);
    return status;
}

static hist_status write_box(hist_t *h, const hk_box *box, const double *counts,
                             const double *sumw2) {
    HK_TRY(hk_check_counts(h, "setting bins"));
    hk_dense dense = hk_dense_over(h, box, false);
    hk_growth before = hk_growth_of(h);
    if (hk_make_room_for(h, &dense, HK_COUNTS, counts) ||
        hk_make_room_for(h, &dense, HK_SUMW2, sumw2 ? sumw2 : counts)) {
        hk_shrink_to(h, &before);
        return hist_last_status();
    }
    hk_write_dense(h, &dense, HK_COUNTS, counts);
    if (sumw2)
        hk_write_dense(h, &dense, HK_SUMW2, sumw2);
    else
        hk_take_sumw2_from_counts(h, box);
    return HIST_OK;
}

hist_status hist_set_bins(hist_t *h, const double *counts, const double *sumw2, size_t n,
                          unsigned flags) {
    if (n)
        HK_TRY(hk_given(counts));
    HK_TRY(hk_lock_to_change(h));
    hk_box box;
    hist_status status = hk_whole_box(h, n, flags, &box);
    if (!status)
        status = write_box(h, &box, counts, sumw2);
    hk_unlock(h);
    return status;
}

static bool is_weighted(const hist_t *h, const hk_box *box) {
    for (hk_run run = hk_runs(h, box); hk_next_run(&run);)
        for (size_t i = 0; i < run.n; i++) {
            hk_cell cell = hk_shown_in(&run, i);
            if (cell.sumw2 != fabs(cell.count) && !(isnan(cell.sumw2) && isnan(cell.count)))
                return true;
        }
    return false;
}

static hist_status assign(hist_t *h, const hist_range *ranges, const double *counts,
                          const double *sumw2, size_t n) {
    hk_box box;
    HK_TRY(hk_box_in(h, ranges, &box));
    if (n != hk_box_size(h, &box))
        return hk_fail(HIST_ERROR_VALUE, "the ranges hold %zu bins, not %zu", hk_box_size(h, &box),
                       n);
    bool loses_errors = !sumw2 && is_weighted(h, &box);
    HK_TRY(write_box(h, &box, counts, sumw2));
    if (loses_errors)
        hk_warn("the sumw2 of weighted bins was replaced by their new counts");
    return HIST_OK;
}

hist_status hist_assign(hist_t *h, const hist_range *ranges, const double *counts,
                        const double *sumw2, size_t n) {
    hk_warn(NULL);
    if (n)
        HK_TRY(hk_given(counts));
    HK_TRY(hk_lock_to_change(h));
    hist_status status = assign(h, ranges, counts, sumw2, n);
    hk_unlock(h);
    return status;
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
