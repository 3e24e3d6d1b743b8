/* Making room for more categories. The wider histogram is built beside the old one and swapped in,
 * so a failure before the swap changes nothing, and one after it can swap back. */
#include "src/device.h"
#include "src/fill/tables.h"
#include "src/histogram.h"

static hist_t *widened(const hist_t *h, hist_axis_t *const *axes) {
    hist_t *wide = hist_new_nd(axes, h->ndim, h->flags);
    size_t index[HIST_MAX_AXES] = {0};
    for (size_t i = 0; wide && i < h->n_cells; i++, hk_next_index(h, index)) {
        size_t to = 0;
        for (size_t a = 0; a < h->ndim; a++)
            to = to * hk_axis_extent(axes[a]) + index[a];
        wide->cells[to] = h->cells[i];
    }
    return wide;
}

hist_status hk_grow(hist_t *h, hist_axis_t *const *longer, hist_t **before) {
    hist_axis_t *axes[HIST_MAX_AXES];
    bool grows = false;
    for (size_t a = 0; a < h->ndim; a++) {
        axes[a] = longer[a] ? longer[a] : h->axes[a];
        grows |= longer[a] != NULL;
    }
    if (!grows)
        return HIST_OK;
    HK_TRY(hk_fold_gpus(h));
    hist_t *other = widened(h, axes);
    if (!other)
        return hist_last_status();
    hk_swap_bins(h, other);
    if (before && !*before)
        *before = other;
    else
        hist_free(other);
    return HIST_OK;
}

void hk_swap_bins(hist_t *a, hist_t *b) {
    hk_drop_gpus(a);
    hk_drop_gpus(b);
    hk_drop_tables(a);
    hk_drop_tables(b);
    for (size_t i = 0; i < a->ndim; i++) {
        hist_axis_t *axis = a->axes[i];
        a->axes[i] = b->axes[i];
        b->axes[i] = axis;
    }
    hk_cell *cells = a->cells;
    size_t n_cells = a->n_cells;
    a->cells = b->cells;
    a->n_cells = b->n_cells;
    b->cells = cells;
    b->n_cells = n_cells;
}
