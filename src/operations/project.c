/* Keeping some axes, in any order. */
#include "histkit/operations.h"
#include "src/operations/regroup.h"

hist_t *hk_project(const hist_t *h, const size_t *axes, size_t n, unsigned flags) {
    if (hk_check_distinct(h, axes, n))
        return NULL;
    hk_plan plan = {.h = h, .box = hk_box_of(h, HIST_FLOW)};
    for (size_t a = 0; a < h->ndim; a++) {
        plan.box.first[a] += flags & HIST_NO_UNDERFLOW ? hk_underflow(h->axes[a]) : 0;
        plan.box.stop[a] -= flags & HIST_NO_OVERFLOW ? hk_overflow(h->axes[a]) : 0;
    }
    for (size_t k = 0; k < n; k++)
        hk_keep(&plan, axes[k], hk_axis_copy(h->axes[axes[k]]));
    return hk_regroup(&plan);
}

hist_t *hist_project(const hist_t *h, const size_t *axes, size_t n, unsigned flags) {
    if (hk_check_flags(flags, flags & HIST_FLOW ? HIST_FLOW : HIST_NO_FLOW) || hk_lock_current(h))
        return NULL;
    hist_t *result = hk_project(h, axes, n, flags);
    hk_unlock(h);
    return result;
}

hist_t *hist_transpose(const hist_t *h, const size_t *axes) {
    size_t ndim = hist_ndim(h), reversed[HIST_MAX_AXES] = {0};
    for (size_t a = 0; a < ndim; a++)
        reversed[a] = ndim - 1 - a;
    return hist_project(h, axes ? axes : reversed, ndim, 0);
}

hist_t *hk_marginal(const hist_t *h, size_t axis, hk_axis_check *check, const char *what) {
    if (hk_check_counts(h, what) || hk_lock_current(h))
        return NULL;
    hist_t *line = check(h, axis, what) ? NULL : hk_project(h, &axis, 1, HIST_NO_FLOW);
    hk_unlock(h);
    return line && hk_is_exact(line) ? hk_unless_failed(hk_convert(line, false), line) : line;
}
