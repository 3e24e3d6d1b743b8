/* Keeping some axes, in any order. */
#include "histkit/operations.h"
#include "src/operations/regroup.h"

static hist_status check_kept(const hist_t *h, const size_t *axes, size_t n) {
    if (n == 0)
        return hk_fail(HIST_ERROR_VALUE, "at least one axis must be kept");
    HK_TRY(hk_given(axes));
    bool kept[HIST_MAX_AXES] = {0};
    for (size_t k = 0; k < n; k++) {
        HK_TRY(hk_check_axis(h, axes[k]));
        if (kept[axes[k]])
            return hk_fail(HIST_ERROR_VALUE, "%s is given twice",
                           hk_axis_tag(h->axes[axes[k]], axes[k]).text);
        kept[axes[k]] = true;
    }
    return HIST_OK;
}

hist_t *hk_project(const hist_t *h, const size_t *axes, size_t n, unsigned flags) {
    if (check_kept(h, axes, n))
        return NULL;
    hk_plan plan = {.h = h, .box = hk_box_of(h, flags)};
    for (size_t k = 0; k < n; k++)
        hk_keep(&plan, axes[k], hk_axis_copy(h->axes[axes[k]]));
    return hk_regroup(&plan);
}

hist_t *hist_project(const hist_t *h, const size_t *axes, size_t n, unsigned flags) {
    if (hk_check_flags(flags, HIST_FLOW) || hk_lock_current(h))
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
    hist_t *line = check(h, axis, what) ? NULL : hk_project(h, &axis, 1, 0);
    hk_unlock(h);
    if (!line || !hk_is_exact(line) || !hk_convert(line, false))
        return line;
    hist_free(line);
    return NULL;
}
