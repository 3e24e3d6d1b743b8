/* Running sums. */
#include "histkit/operations.h"
#include "src/operations/checks.h"

static void empty_flow_bins(hist_t *h) {
    const hk_storage *s = h->storage;
    hk_box box = hk_box_of(h, HIST_FLOW);
    for (hk_run run = hk_runs(h, &box); hk_next_run(&run);) {
        const hist_axis_t *along = h->axes[run.axis];
        size_t over = hk_overflow(along);
        hk_clear_cells(s, run.cells, hk_run_in_flow(&run) ? run.n : hk_underflow(along));
        hk_clear_cells(s, hk_cell_after(s, run.cells, run.n - over), over);
    }
}

static void accumulate(hist_t *h, size_t axis, bool backward) {
    const hk_storage *s = h->storage;
    size_t nbins = h->axes[axis]->nbins, stride = hk_stride(s, axis);
    hk_box starts = hk_box_of(h, 0);
    starts.stop[axis] = starts.first[axis] + 1;
    for (hk_run run = hk_runs(h, &starts); hk_next_run(&run);)
        for (size_t i = 1; i < nbins; i++) {
            size_t to = backward ? nbins - 1 - i : i, from = backward ? to + 1 : to - 1;
            hk_add_cells(s, hk_cell_after(s, run.cells, to * stride), 1,
                         hk_cell_after(s, run.cells, from * stride), run.n);
        }
}

hist_t *hist_cumulative(const hist_t *h, size_t axis, unsigned flags) {
    hist_t *result = hk_check_flags(flags, HIST_BACKWARD) ? NULL : hist_copy(h);
    if (!result || hk_check_counts(result, "cumulative") ||
        hk_check_edges(result, axis, "cumulative") ||
        hk_widen_for_repeats(result, result->axes[axis]->nbins)) {
        hist_free(result);
        return NULL;
    }
    empty_flow_bins(result);
    accumulate(result, axis, flags & HIST_BACKWARD);
    return result;
}
