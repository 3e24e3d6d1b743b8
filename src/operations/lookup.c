/* The content at given coordinates. */
#include <math.h>

#include "kernels/lookup/lookup.h"
#include "src/storage/dense.h"

/* The index of x in storage, or -1 outside the visible bins. */
static ptrdiff_t visible_index(const hist_axis_t *axis, double x) {
    if (!hk_has_categories(axis)) {
        size_t index = hk_search_edges(axis->edges, axis->nbins, x);
        return index - 1 < axis->nbins ? (ptrdiff_t)(index - 1 + hk_underflow(axis)) : -1;
    }
    if (x != floor(x) || x < -0x1p63 || x >= 0x1p63)
        return -1;
    return hk_category_find(axis, (hk_category){.integer = (int64_t)x});
}

/* False outside the visible bins. */
static bool find_indices(const hist_t *h, const double *point, size_t *index) {
    for (size_t a = 0; a < h->ndim; a++) {
        ptrdiff_t found = visible_index(h->axes[a], point[a]);
        if (found < 0)
            return false;
        index[a] = (size_t)found;
    }
    return true;
}

static hist_status look_up(const hist_t *h, const double *points, size_t n, double *counts,
                           bool *inside) {
    for (size_t a = 0; a < h->ndim; a++)
        if (hk_has_strings(h->axes[a]))
            return hk_fail(HIST_ERROR_TYPE, "lookup takes numbers, but %s holds strings",
                           hk_axis_tag(h->axes[a], a).text);
    for (size_t i = 0; i < n; i++) {
        size_t index[HIST_MAX_AXES];
        bool visible = find_indices(h, points + i * h->ndim, index);
        counts[i] = visible ? hk_shown(h, hk_find_cell(&h->storage, index)).count : NAN;
        if (inside)
            inside[i] = visible;
    }
    return HIST_OK;
}

hist_status hist_lookup(const hist_t *h, const double *points, size_t n, double *counts,
                        bool *inside) {
    if (n && (hk_given(points) || hk_given(counts)))
        return HIST_ERROR_VALUE;
    HK_TRY(hk_lock_current(h));
    hist_status status = look_up(h, points, n, counts, inside);
    hk_unlock(h);
    return status;
}
