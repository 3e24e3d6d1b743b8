/* Making room for more categories. The wider histogram is built beside the old one and swapped in,
 * so a failure before the swap changes nothing, and one after it can swap back. */
#include "src/device.h"
#include "src/finder.h"
#include "src/object.h"

hist_t *hk_widened(const hist_t *h, hist_axis_t *const *longer) {
    hist_axis_t *axes[HIST_MAX_AXES];
    for (size_t a = 0; a < h->ndim; a++)
        axes[a] = longer[a] ? longer[a] : hk_axis_copy(h->axes[a]);
    hist_t *wide = hk_adopt(axes, h->ndim, h->flags);
    size_t index[HIST_MAX_AXES] = {0};
    for (size_t i = 0; wide && i < h->n_cells; i++, hk_next_index(h, index)) {
        size_t to = 0;
        for (size_t a = 0; a < h->ndim; a++)
            to = to * hk_axis_extent(axes[a]) + index[a];
        wide->cells[to] = h->cells[i];
    }
    return wide;
}

void hk_swap_bins(hist_t *a, hist_t *b) {
    hk_drop_gpus(a);
    hk_drop_gpus(b);
    hk_drop_finders(a);
    hk_drop_finders(b);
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
