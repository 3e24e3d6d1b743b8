/* Copying bins and entry counts out and in. */
#include <inttypes.h>

#include "histkit/operations.h"
#include "src/operations/checks.h"
#include "src/storage/device.h"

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

static bool is_weighted(const hist_t *h, const hk_box *box) {
    for (hk_run run = hk_runs(h, box); hk_next_run(&run);)
        for (size_t i = 0; i < run.n; i++) {
            hk_cell cell = hk_shown_in(&run, i);
            if (cell.sumw2 != 0 && cell.sumw2 != fabs(cell.count) && !isnan(cell.count))
                return true;
        }
    return false;
}

static hist_status write_box(hist_t *h, const hk_box *box, const double *counts,
                             const double *sumw2) {
    HK_TRY(hk_check_counts(h, "setting bins"));
    if (!sumw2 && is_weighted(h, box))
        return hk_fail(HIST_ERROR_VALUE,
                       "bare numbers would replace the errors of weighted bins: give sumw2 too, "
                       "assign a histogram, or in Python use `with h.edit() as bins:`");
    if (!sumw2 && hk_are_counts(counts, hk_box_size(h, box)))
        sumw2 = counts;
    hk_dense dense = hk_dense_over(h, box, false);
    hk_growth before = hk_growth_of(h);
    if (hk_make_room_for(h, &dense, HK_COUNTS, counts) ||
        (sumw2 && hk_make_room_for(h, &dense, HK_SUMW2, sumw2))) {
        hk_shrink_to(h, &before);
        return hist_last_status();
    }
    hk_write_dense(h, &dense, HK_COUNTS, counts);
    if (sumw2)
        hk_write_dense(h, &dense, HK_SUMW2, sumw2);
    else /* with strides of 0, one number serves every bin */
        hk_write_dense(h, &(hk_dense){.box = *box}, HK_SUMW2, &(double){0});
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

static hist_status assign(hist_t *h, const hist_range *ranges, const double *counts,
                          const double *sumw2, size_t n) {
    hk_box box;
    HK_TRY(hk_box_in(h, ranges, &box));
    if (n != hk_box_size(h, &box))
        return hk_fail(HIST_ERROR_VALUE, "the ranges hold %zu bins, not %zu", hk_box_size(h, &box),
                       n);
    return write_box(h, &box, counts, sumw2);
}

hist_status hist_assign(hist_t *h, const hist_range *ranges, const double *counts,
                        const double *sumw2, size_t n) {
    if (n)
        HK_TRY(hk_given(counts));
    HK_TRY(hk_lock_to_change(h));
    hist_status status = assign(h, ranges, counts, sumw2, n);
    hk_unlock(h);
    return status;
}

hk_entries hk_entries_of(const hist_t *h) {
    return (hk_entries){h->nentries_unknown ? HIST_UNKNOWN : h->nentries,
                        h->nfills_unknown ? HIST_UNKNOWN : h->nfills};
}

hist_status hist_get_entries(const hist_t *h, uint64_t *nentries, uint64_t *nfills) {
    HK_TRY(hk_given(h));
    hk_tally more = {0};
    hk_lock(h);
    hist_status status = h->lost ? hk_check_whole(h) : hk_peek_tally(h->storage, &more);
    hk_entries entries = hk_entries_of(h);
    hk_unlock(h);
    HK_TRY(status);
    if (nentries)
        *nentries = entries.nentries + (entries.nentries == HIST_UNKNOWN ? 0 : more.nentries);
    if (nfills)
        *nfills = entries.nfills + (entries.nfills == HIST_UNKNOWN ? 0 : more.nfills);
    return HIST_OK;
}

hist_status hk_set_entries(hist_t *h, uint64_t nentries, uint64_t nfills) {
    if (nentries > nfills && nentries != HIST_UNKNOWN)
        return hk_fail(HIST_ERROR_VALUE,
                       "nentries (%" PRIu64 ") cannot exceed nfills (%" PRIu64 ")", nentries,
                       nfills);
    h->nentries_unknown = nentries == HIST_UNKNOWN;
    h->nfills_unknown = nfills == HIST_UNKNOWN;
    h->nentries = h->nentries_unknown ? 0 : nentries;
    h->nfills = h->nfills_unknown ? h->nentries : nfills;
    return HIST_OK;
}

hist_status hist_set_entries(hist_t *h, uint64_t nentries, uint64_t nfills) {
    HK_TRY(hk_lock_to_change(h));
    hist_status status = hk_set_entries(h, nentries, nfills);
    hk_unlock(h);
    return status;
}
