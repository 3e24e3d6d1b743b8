/* Reading and writing blocks of bins, at a cost that follows the block and not the histogram. */
#include <math.h>

#include "src/operations/box.h"

/* Locks h, if the ranges fit it. */
static hist_status lock_box(const hist_t *h, const hist_range *ranges, hk_box *box) {
    HK_TRY(hk_lock_current(h));
    hist_status status = hk_box_in(h, ranges, box);
    if (status)
        hk_unlock(h);
    return status;
}

hist_status hist_sum(const hist_t *h, const hist_range *ranges, double *count, double *sumw2) {
    hk_box box;
    HK_TRY(lock_box(h, ranges, &box));
    hk_cell sum = hk_box_sum(box);
    hk_unlock(h);
    if (count)
        *count = sum.count;
    if (sumw2)
        *sumw2 = sum.sumw2;
    return HIST_OK;
}

hist_status hist_get_bin(const hist_t *h, const ptrdiff_t *bin, double *count, double *sumw2) {
    HK_TRY(hk_given(bin));
    hist_range ranges[HIST_MAX_AXES] = {0};
    for (size_t a = 0; a < hist_ndim(h); a++)
        ranges[a] = (hist_range){bin[a], bin[a] + (bin[a] < PTRDIFF_MAX)};
    return hist_sum(h, ranges, count, sumw2);
}

hist_status hist_assign(hist_t *h, const hist_range *ranges, const double *counts,
                        const double *sumw2, size_t n) {
    if (n)
        HK_TRY(hk_given(counts));
    hk_box box;
    HK_TRY(lock_box(h, ranges, &box));
    h->revision++;
    size_t size = hk_box_size(&box);
    for (size_t i = 0; n == size && i < n && box.cell; i++, hk_step(&box))
        *box.cell = (hk_cell){counts[i], sumw2 ? sumw2[i] : fabs(counts[i])};
    hk_unlock(h);
    return n == size ? HIST_OK
                     : hk_fail(HIST_ERROR_VALUE, "the ranges hold %zu bins, not %zu", size, n);
}
