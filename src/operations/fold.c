/* Moving flow bins into their visible neighbours. */
#include "histkit/operations.h"
#include "src/operations/checks.h"

/* Empties the cells with this index on the axis into those one step up or down. */
static void fold(hist_t *h, size_t axis, size_t index, ptrdiff_t step) {
    const hk_storage *s = h->storage;
    ptrdiff_t distance = step * (ptrdiff_t)hk_stride(s, axis) * (ptrdiff_t)hk_kind_of(s)->bytes;
    hk_box box = hk_box_of(h, HIST_FLOW);
    box.first[axis] = index;
    box.stop[axis] = index + 1;
    for (hk_run run = hk_runs(h, &box); hk_next_run(&run);) {
        hk_add_cells(s, (char *)run.cells + distance, 1, run.cells, run.n);
        hk_clear_cells(s, run.cells, run.n);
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
        fold(result, axis, hk_axis_extent(along) - 1, -1);
    return result;
}
