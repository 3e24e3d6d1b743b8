/* Running sums. */
#include "src/operations/box.h"

static void empty_flow_bins(hist_t *h) {
    for (hk_box box = hk_box_of(h, HIST_FLOW); box.cell; hk_step(&box))
        if (!hk_is_visible(h, box.index))
            *box.cell = (hk_cell){0, 0};
}

hist_t *hist_cumulative(const hist_t *h, size_t axis, unsigned flags) {
    hist_t *result = hk_check_flags(flags, HIST_BACKWARD) ? NULL : hist_copy(h);
    if (!result || hk_check_edges(result, axis, "cumulative")) {
        hist_free(result);
        return NULL;
    }
    empty_flow_bins(result);
    size_t nbins = result->axes[axis]->nbins, start = flags & HIST_BACKWARD ? nbins : 1;
    hk_box lines = hk_box_of(result, 0);
    ptrdiff_t step = (ptrdiff_t)lines.stride[axis] * (flags & HIST_BACKWARD ? -1 : 1);
    for (hk_box_limit(&lines, axis, start, start + 1); lines.cell; hk_step(&lines)) {
        hk_cell *cell = lines.cell;
        for (size_t i = 1; i < nbins; i++, cell += step)
            hk_add(cell + step, *cell);
    }
    return result;
}
