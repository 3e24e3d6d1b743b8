/* Running sums. */
#include "histkit/operations.h"
#include "src/operations/checks.h"
#include "src/storage/exact.h"

static void empty_flow_bins(hist_t *h) {
    size_t bytes = hk_kind_of(h->storage)->bytes;
    hk_box box = hk_box_of(h, HIST_FLOW);
    for (hk_run run = hk_runs(h, &box); hk_next_run(&run);) {
        const hist_axis_t *along = h->axes[run.axis];
        size_t last = hk_overflow(along) * bytes;
        memset(run.cells, 0, (hk_run_in_flow(&run) ? run.n : hk_underflow(along)) * bytes);
        memset((char *)run.cells + run.n * bytes - last, 0, last);
    }
}

static void accumulate(hist_t *h, size_t axis, bool backward) {
    const hk_storage *s = h->storage;
    size_t nbins = h->axes[axis]->nbins;
    ptrdiff_t step =
        (ptrdiff_t)((size_t)hk_stride(s, axis) * hk_kind_of(s)->bytes) * (backward ? -1 : 1);
    hk_box starts = hk_box_of(h, 0);
    starts.first[axis] += backward ? nbins - 1 : 0;
    starts.stop[axis] = starts.first[axis] + 1;
    for (hk_run run = hk_runs(h, &starts); hk_next_run(&run);) {
        char *cells = run.cells;
        for (size_t i = 1; i < nbins; i++, cells += step)
            hk_add_cells(s, cells + step, 1, cells, run.n);
    }
}

/* Each cell ends up in as many as the axis has bins. */
static hist_status make_room(hist_t *h, size_t axis) {
    hk_exact_range more = hk_kind_of(h->storage)->range;
    for (int sum = 0; sum < 2; sum++)
        more.bound[sum] *= h->axes[axis]->nbins;
    return hk_is_exact(h) ? hk_widen(h->storage, &more) : HIST_OK;
}

hist_t *hist_cumulative(const hist_t *h, size_t axis, unsigned flags) {
    hist_t *result = hk_check_flags(flags, HIST_BACKWARD) ? NULL : hist_copy(h);
    if (!result || hk_check_counts(result, "cumulative") ||
        hk_check_edges(result, axis, "cumulative") || make_room(result, axis)) {
        hist_free(result);
        return NULL;
    }
    empty_flow_bins(result);
    accumulate(result, axis, flags & HIST_BACKWARD);
    return result;
}
