/* Moving flow bins into their visible neighbours. */
#include "histkit/operations.h"
#include "src/operations/checks.h"

/* Empties the cells with index `from` on the axis into their neighbours, with index `to`. */
static void fold(hist_t *h, size_t axis, size_t from, size_t to) {
    const hk_storage *s = h->storage;
    hk_box lower = hk_box_at(h, axis, from < to ? from : to);
    for (hk_run run = hk_runs(h, &lower); hk_next_run(&run);) {
        void *pair[] = {run.cells, hk_cell_after(s, run.cells, hk_stride(s, axis))};
        hk_add_cells(s, pair[to > from], 1, pair[from > to], run.n);
        hk_clear_cells(s, pair[from > to], run.n);
    }
}

hist_t *hist_fold_flow(const hist_t *h, size_t axis) {
    hist_t *result = hist_copy(h);
    if (!result || hk_check_edges(result, axis, "folding the flow bins")) {
        hist_free(result);
        return NULL;
    }
    const hist_axis_t *along = result->axes[axis];
    if (hk_underflow(along))
        fold(result, axis, 0, 1);
    if (hk_overflow(along))
        fold(result, axis, hk_axis_extent(along) - 1, hk_axis_extent(along) - 2);
    return result;
}
