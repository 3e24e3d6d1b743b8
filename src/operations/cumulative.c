/* Running sums. */
#include "histkit/operations.h"
#include "src/operations/checks.h"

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
    for (size_t a = 0; a < result->ndim; a++)
        hk_clear_flow(result, a, true, true);
    accumulate(result, axis, flags & HIST_BACKWARD);
    return result;
}
