/* The content at given coordinates. */
#include <math.h>

#include "kernels/lookup/lookup.h"
#include "src/histogram.h"

/* The index of x in storage, or -1 outside the visible bins. */
static ptrdiff_t visible_index(const hist_axis_t *axis, double x) {
    if (axis->kind == HIST_AXIS_EDGES) {
        size_t index = hk_search_edges(axis->edges, axis->nbins, x);
        return index - 1 < axis->nbins ? (ptrdiff_t)index : -1;
    }
    if (x != floor(x) || x < -0x1p63 || x >= 0x1p63)
        return -1;
    return hk_category_find(axis, (hk_category){.integer = (int64_t)x});
}

static const hk_cell *cell_at(const hist_t *h, const double *point) {
    size_t at = 0;
    for (size_t a = 0; a < h->ndim; a++) {
        ptrdiff_t index = visible_index(h->axes[a], point[a]);
        if (index < 0)
            return NULL;
        at = at * hk_axis_extent(h->axes[a]) + (size_t)index;
    }
    return &h->cells[at];
}

static hist_status look_up(const hist_t *h, const double *points, size_t n, double *counts,
                           bool *inside) {
    for (size_t a = 0; a < h->ndim; a++)
        if (h->axes[a]->kind == HIST_AXIS_STRINGS)
            return hk_fail(HIST_ERROR_TYPE, "lookup takes numbers, but %s holds strings",
                           hk_axis_tag(h->axes[a], a).text);
    for (size_t i = 0; i < n; i++) {
        const hk_cell *cell = cell_at(h, points + i * h->ndim);
        counts[i] = cell ? cell->count : NAN;
        if (inside)
            inside[i] = cell != NULL;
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
