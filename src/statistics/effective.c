/* How many unweighted entries would give the same relative error. */
#include "src/operations/box.h"

static double effective(hk_cell cell) {
    return cell.sumw2 == 0 ? 0 : cell.count / cell.sumw2 * cell.count;
}

hist_status hist_effective_entries(const hist_t *h, double *entries) {
    hk_cell sum;
    HK_TRY(hk_given(entries));
    HK_TRY(hist_sum(h, NULL, &sum.count, &sum.sumw2));
    *entries = effective(sum);
    return HIST_OK;
}

hist_status hist_effective_counts(const hist_t *h, double *counts, size_t n, unsigned flags) {
    if (n)
        HK_TRY(hk_given(counts));
    HK_TRY(hk_check_flags(flags, HIST_FLOW));
    HK_TRY(hk_lock_current(h));
    hk_box box = hk_box_of(h, flags);
    size_t size = hk_box_size(&box);
    for (size_t i = 0; n == size && i < n && box.cell; i++, hk_step(&box))
        counts[i] = effective(*box.cell);
    hk_unlock(h);
    return n == size ? HIST_OK
                     : hk_fail(HIST_ERROR_VALUE, "the histogram has %zu bins, not %zu", size, n);
}
