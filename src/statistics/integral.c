/* The integral, and dividing by it. */
#include "histkit/operations.h"
#include "histkit/statistics.h"
#include "src/operations/pairing.h"
#include "src/operations/regroup.h"

/* A set of axes has a bit for each. */
enum { ALL_AXES = (1 << HIST_MAX_AXES) - 1 };

/* The volume of cell i of a run, along a set of axes. Flow bins and categories have width 1. */
static double volume_of(const hk_run *run, size_t i, unsigned axes) {
    double volume = 1;
    for (size_t a = 0; a < run->h->ndim; a++) {
        const hist_axis_t *axis = run->h->axes[a];
        size_t bin = run->index[a] + (a == run->axis ? i : 0) - hk_underflow(axis);
        if (axes >> a & 1 && !hk_has_categories(axis) && bin < axis->nbins)
            volume *= axis->edges[bin + 1] - axis->edges[bin];
    }
    return volume;
}

static double sum_by_volume(const hist_t *h, const hk_box *box) {
    double sum = 0;
    for (hk_run run = hk_runs(h, box); hk_next_run(&run);)
        for (size_t i = 0; i < run.n; i++)
            sum += hk_shown_in(&run, i).count * volume_of(&run, i, ALL_AXES);
    return sum;
}

static hist_status check_volumes(const hist_t *h, unsigned axes, const char *what) {
    for (size_t a = 0; a < h->ndim; a++)
        if (axes >> a & 1 && !hk_has_categories(h->axes[a]))
            HK_TRY(hk_check_bounded(h, a, what));
    return HIST_OK;
}

hist_status hist_integral(const hist_t *h, unsigned flags, double *integral) {
    HK_TRY(hk_given(integral));
    HK_TRY(hk_check_flags(flags, HIST_WIDTH | HIST_FLOW));
    HK_TRY(hk_check_counts(h, "an integral"));
    HK_TRY(hk_lock_current(h));
    hk_box box = hk_box_of(h, flags);
    hist_status status =
        check_volumes(h, flags & HIST_WIDTH ? ALL_AXES : 0, "an integral by width");
    if (!status)
        *integral = flags & HIST_WIDTH ? sum_by_volume(h, &box) : hk_box_sum(h, &box).count;
    hk_unlock(h);
    return status;
}

typedef struct norm {
    double total;
    hk_pairing rows; /* with the total of each row, unless all bins share `total` */
    unsigned widths; /* the axes by whose widths to divide too */
} norm;

/* In a row whose total is 0 or not finite, an empty bin stays empty, as in a missing block. */
static void divide(const hk_run *run, hk_cell *cells, const void *argument) {
    const norm *n = argument;
    hk_partner totals = n->rows.other ? hk_partner_run(run, &n->rows) : (hk_partner){0};
    for (size_t i = 0; i < run->n; i++) {
        double total = n->rows.other ? hk_partner_shown(&totals, i).count : n->total;
        if (isnormal(total) || !hk_is_empty(cells[i]))
            cells[i] = hk_over(cells[i], total * (n->widths ? volume_of(run, i, n->widths) : 1));
    }
}

static hist_status normalize(hist_t *h, unsigned axes, unsigned flags) {
    norm n = {.widths = flags & HIST_WIDTH ? axes : 0};
    HK_TRY(hk_check_counts(h, "normalizing"));
    HK_TRY(check_volumes(h, n.widths, "normalizing by width"));
    size_t n_others = 0;
    for (size_t a = 0; a < h->ndim; a++)
        if (!(axes >> a & 1))
            n.rows.along[n_others++] = a;
    hist_t *totals = NULL;
    if (n_others) {
        n.rows.other = totals = hk_project(h, n.rows.along, n_others, HIST_NO_FLOW);
        if (!totals)
            return hist_last_status();
    } else {
        n.total = hk_visible_sum(h).count;
        HK_TRY(hk_check_total(n.total, "normalizing"));
    }
    hk_box all = hk_box_of(h, HIST_FLOW);
    hist_status status = hk_change_cells(h, &all, divide, &n);
    hist_free(totals);
    return status;
}

static hist_t *normalized(const hist_t *h, unsigned axes, unsigned flags) {
    hist_t *result = hk_check_flags(flags, HIST_WIDTH) ? NULL : hist_copy(h);
    if (result && !normalize(result, axes, flags))
        return result;
    hist_free(result);
    return NULL;
}

hist_t *hist_normalize(const hist_t *h, unsigned flags) {
    return normalized(h, ALL_AXES, flags);
}

hist_t *hist_normalize_along(const hist_t *h, const size_t *axes, size_t n, unsigned flags) {
    if (hk_lock_current(h))
        return NULL;
    hist_status status = hk_check_distinct(h, axes, n);
    hk_unlock(h);
    unsigned set = 0;
    for (size_t k = 0; !status && k < n; k++)
        set |= 1U << axes[k];
    return status ? NULL : normalized(h, set, flags);
}
