/* Slicing by bin number, and choosing categories. */
#include "histkit/operations.h"
#include "src/operations/regroup.h"

/* A range without its flow bins. */
static hist_range visible(hist_range range, const hist_axis_t *axis) {
    ptrdiff_t nbins = (ptrdiff_t)axis->nbins;
    return (hist_range){range.start < 0 ? 0 : range.start, range.stop > nbins ? nbins : range.stop};
}

static hist_status check_factor(const hist_t *h, size_t axis, hist_range range, size_t factor) {
    if (factor == HIST_SUM)
        return HIST_OK;
    if (factor == 0)
        return hk_fail(HIST_ERROR_VALUE, "the factor for %s is 0; 1 keeps its bins as they are",
                       hk_axis_tag(h->axes[axis], axis).text);
    if (factor > 1)
        HK_TRY(hk_check_edges(h, axis, "rebin"));
    range = visible(range, h->axes[axis]);
    size_t n = range.stop > range.start ? (size_t)(range.stop - range.start) : 0;
    if (!hk_has_categories(h->axes[axis]) && n < factor)
        return hk_fail(HIST_ERROR_VALUE, "the slice of %s has %zu bins, and needs at least %zu",
                       hk_axis_tag(h->axes[axis], axis).text, n, factor);
    return HIST_OK;
}

static hist_status plan_slice(const hist_t *h, const hist_range *ranges, const size_t *factors,
                              hk_plan *plan) {
    HK_TRY(hk_box_in(h, ranges, &plan->box));
    for (size_t a = 0; a < h->ndim; a++)
        HK_TRY(check_factor(h, a, ranges[a], factors[a]));
    for (size_t a = 0; a < h->ndim; a++) {
        hist_range bins = visible(ranges[a], h->axes[a]);
        if (factors[a] != HIST_SUM)
            hk_keep(plan, a,
                    hk_grouped(h->axes[a], (size_t)bins.start, (size_t)bins.stop, factors[a]));
    }
    if (plan->n_kept == 0)
        return hk_fail(HIST_ERROR_VALUE, "a slice must keep an axis; hist_sum adds up all of them");
    return HIST_OK;
}

hist_t *hist_slice(const hist_t *h, const hist_range *ranges, const size_t *factors) {
    if (hk_given(ranges) || hk_given(factors) || hk_lock_current(h))
        return NULL;
    hk_plan plan = {.h = h};
    hist_t *result = plan_slice(h, ranges, factors, &plan) ? NULL : hk_regroup(&plan);
    hk_unlock(h);
    return result;
}

static hist_status check_selection(const hist_t *h, size_t axis, const size_t *bins, size_t n) {
    HK_TRY(hk_check_categories(h, axis, "selecting"));
    for (size_t i = 0; i < n; i++)
        if (bins[i] >= h->axes[axis]->nbins)
            return hk_fail(HIST_ERROR_VALUE, "there is no bin %zu: %s has %zu", bins[i],
                           hk_axis_tag(h->axes[axis], axis).text, h->axes[axis]->nbins);
    return HIST_OK;
}

hist_t *hist_select(const hist_t *h, size_t axis, const size_t *bins, size_t n) {
    if ((n && hk_given(bins)) || hk_lock_current(h))
        return NULL;
    hist_t *result = check_selection(h, axis, bins, n)
                         ? NULL
                         : hk_with_axis(h, axis, hk_picked(h->axes[axis], bins, 0, n));
    hk_unlock(h);
    return result;
}
