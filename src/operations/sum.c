/* The total over ranges of bins, at a cost that follows the ranges and not the histogram. */
#include "histkit/operations.h"
#include "src/storage/dense.h"

hist_status hist_sum(const hist_t *h, const hist_range *ranges, double *count, double *sumw2) {
    HK_TRY(hk_lock_current(h));
    hk_box box;
    hist_status status = hk_box_in(h, ranges, &box);
    hk_cell sum = status ? (hk_cell){0, 0} : hk_box_sum(h, &box);
    hk_unlock(h);
    HK_TRY(status);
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
