/* Cutting an axis down to an interval. */
#include "histkit/operations.h"
#include "src/operations/regroup.h"

static hist_axis_t *centred_in(const hist_t *h, size_t index, double lo, double hi) {
    if (hk_check_bounded(h, index, "restrict"))
        return NULL;
    const hist_axis_t *axis = h->axes[index];
    size_t start = 0;
    while (start < axis->nbins && !(hk_center(axis, start) >= lo))
        start++;
    size_t stop = start;
    while (stop < axis->nbins && hk_center(axis, stop) <= hi)
        stop++;
    if (start < stop)
        return hk_grouped(axis, start, stop, 1);
    hk_record(HIST_ERROR_VALUE, "no bin centre of %s lies in [%s, %s]; they run from %s to %s",
              hk_axis_tag(axis, index).text, hk_digits(lo).text, hk_digits(hi).text,
              hk_digits(hk_center(axis, 0)).text, hk_digits(hk_center(axis, axis->nbins - 1)).text);
    return NULL;
}

hist_t *hist_restrict(const hist_t *h, size_t axis, double lo, double hi) {
    if (hk_lock_current(h))
        return NULL;
    hist_t *result = hk_with_axis(h, axis, centred_in(h, axis, lo, hi));
    hk_unlock(h);
    if (result)
        hk_clear_flow(result, axis, lo > -INFINITY, hi < INFINITY);
    return result;
}
