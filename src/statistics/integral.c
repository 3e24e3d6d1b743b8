/* The integral, and dividing by it. */
#include "histkit/operations.h"
#include "histkit/statistics.h"
#include "src/operations/checks.h"

/* Of cell i of a run. Flow bins and categories have width 1. */
static double volume_of(const hk_run *run, size_t i) {
    double volume = 1;
    for (size_t a = 0; a < run->h->ndim; a++) {
        const hist_axis_t *axis = run->h->axes[a];
        size_t bin = run->index[a] + (a == run->axis ? i : 0) - hk_underflow(axis);
        if (!hk_has_categories(axis) && bin < axis->nbins)
            volume *= axis->edges[bin + 1] - axis->edges[bin];
    }
    return volume;
}

static double sum_by_volume(const hist_t *h, const hk_box *box) {
    double sum = 0;
    for (hk_run run = hk_runs(h, box); hk_next_run(&run);)
        for (size_t i = 0; i < run.n; i++)
            sum += hk_shown_in(&run, i).count * volume_of(&run, i);
    return sum;
}

static hist_status check_volumes(const hist_t *h, unsigned flags, const char *what) {
    for (size_t a = 0; flags & HIST_WIDTH && a < h->ndim; a++)
        if (!hk_has_categories(h->axes[a]))
            HK_TRY(hk_check_bounded(h, a, what));
    return HIST_OK;
}

hist_status hist_integral(const hist_t *h, unsigned flags, double *integral) {
    HK_TRY(hk_given(integral));
    HK_TRY(hk_check_flags(flags, HIST_WIDTH | HIST_FLOW));
    HK_TRY(hk_check_counts(h, "an integral"));
    HK_TRY(hk_lock_current(h));
    hk_box box = hk_box_of(h, flags);
    hist_status status = check_volumes(h, flags, "an integral by width");
    if (!status)
        *integral = flags & HIST_WIDTH ? sum_by_volume(h, &box) : hk_box_sum(h, &box).count;
    hk_unlock(h);
    return status;
}

typedef struct norm {
    double total;
    bool by_volume;
} norm;

static void divide(const hk_run *run, hk_cell *cells, const void *argument) {
    const norm *n = argument;
    for (size_t i = 0; i < run->n; i++)
        cells[i] = hk_over(cells[i], n->total * (n->by_volume ? volume_of(run, i) : 1));
}

static hist_status normalize(hist_t *h, unsigned flags) {
    HK_TRY(hk_check_counts(h, "normalizing"));
    HK_TRY(check_volumes(h, flags, "normalizing by width"));
    const norm n = {hk_visible_sum(h).count, flags & HIST_WIDTH};
    HK_TRY(hk_check_total(n.total, "normalizing"));
    hk_box all = hk_box_of(h, HIST_FLOW);
    return hk_change_cells(h, &all, divide, &n);
}

hist_t *hist_normalize(const hist_t *h, unsigned flags) {
    hist_t *result = hk_check_flags(flags, HIST_WIDTH) ? NULL : hist_copy(h);
    if (result && !normalize(result, flags))
        return result;
    hist_free(result);
    return NULL;
}
