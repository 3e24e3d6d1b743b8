#include "src/operations/checks.h"

#include <math.h>

hist_status hk_check_edges(const hist_t *h, size_t axis, const char *what) {
    HK_TRY(hk_check_axis(h, axis));
    if (hk_has_categories(h->axes[axis]))
        return hk_fail(HIST_ERROR_TYPE, "%s needs an axis with edges, but %s holds categories",
                       what, hk_axis_tag(h->axes[axis], axis).text);
    return HIST_OK;
}

hist_status hk_check_bounded(const hist_t *h, size_t axis, const char *what) {
    HK_TRY(hk_check_edges(h, axis, what));
    if (hk_is_unbounded(h->axes[axis]))
        return hk_fail(HIST_ERROR_VALUE,
                       "%s needs the width or centre of every bin, but %s has an "
                       "infinite edge: slice that bin off first",
                       what, hk_axis_tag(h->axes[axis], axis).text);
    return HIST_OK;
}

hist_status hk_check_categories(const hist_t *h, size_t axis, const char *what) {
    HK_TRY(hk_check_axis(h, axis));
    if (!hk_has_categories(h->axes[axis]))
        return hk_fail(HIST_ERROR_TYPE, "%s needs categories, but %s has edges", what,
                       hk_axis_tag(h->axes[axis], axis).text);
    return HIST_OK;
}

hist_status hk_check_n_categories(const hist_t *h, size_t axis, size_t n, const char *what) {
    HK_TRY(hk_check_categories(h, axis, what));
    if (n != h->axes[axis]->nbins)
        return hk_fail(HIST_ERROR_VALUE, "%s has %zu categories, not %zu",
                       hk_axis_tag(h->axes[axis], axis).text, h->axes[axis]->nbins, n);
    return HIST_OK;
}

hist_status hk_check_distribution(const hist_t *h, const char *what) {
    HK_TRY(hk_check_counts(h, what));
    double total = 0;
    size_t bin = 0;
    hk_box box = hk_box_of(h, 0);
    for (hk_run run = hk_runs(h, &box); hk_next_run(&run);)
        for (size_t i = 0; i < run.n; i++, bin++) {
            double count = hk_shown_in(&run, i).count;
            if (count < 0 || !isfinite(count))
                return hk_fail(HIST_ERROR_VALUE,
                               "%s needs finite counts and no negative ones, but bin %zu holds %s",
                               what, bin, hk_digits(count).text);
            total += count;
        }
    if (total == 0)
        return hk_fail(HIST_ERROR_VALUE, "%s is impossible: the visible bins are empty", what);
    return hk_check_total(total, what);
}

hist_status hk_check_total(double total, const char *what) {
    if (total == 0 || !isfinite(total))
        return hk_fail(HIST_ERROR_VALUE, "%s is impossible: the integral is %s", what,
                       total == 0 ? "zero" : hk_digits(total).text);
    return HIST_OK;
}

bool hk_are_counts(const double *numbers, size_t n) {
    for (size_t i = 0; i < n; i++)
        if (!(numbers[i] >= 0 && numbers[i] - floor(numbers[i]) == 0))
            return false;
    return true;
}

hist_status hk_check_distinct(const hist_t *h, const size_t *axes, size_t n) {
    if (n == 0)
        return hk_fail(HIST_ERROR_VALUE, "at least one axis must be given");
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
