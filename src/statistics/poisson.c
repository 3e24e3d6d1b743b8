/* Garwood's interval. A weighted bin counts as its effective entries, all of one weight. */
#include <math.h>

#include "histkit/statistics.h"
#include "src/statistics/distributions.h"
#include "src/storage/dense.h"

/* `usual` is the weight to assume where the bin is empty. */
static hk_estimate garwood(hk_cell cell, double usual, hk_tail tail) {
    if (!(cell.count >= 0 && cell.sumw2 >= 0) || isinf(cell.count) || isinf(cell.sumw2))
        return (hk_estimate){cell.count, NAN, NAN};
    /* Where the weights cancel, sumw2 still gives their size. */
    double weight = cell.count > 0   ? cell.sumw2 / cell.count
                    : cell.sumw2 > 0 ? sqrt(cell.sumw2)
                                     : usual;
    double n = cell.count > 0 ? cell.count / weight : 0;
    return (hk_estimate){cell.count, cell.count * hk_f_quantile(n, INFINITY, tail),
                         (cell.count + weight) / hk_f_quantile(INFINITY, n + 1, tail)};
}

/* sumw2 over the count of the filled bins, flow included, that have the labels of this run. */
static double usual_weight(const hk_run *of) {
    hk_box box = hk_box_of(of->h, HIST_FLOW);
    for (size_t a = 0; a < of->h->ndim; a++)
        if (hk_has_categories(of->h->axes[a])) {
            box.first[a] = of->index[a];
            box.stop[a] = of->index[a] + 1;
        }
    hk_cell sum = {0, 0};
    for (hk_run run = hk_runs(of->h, &box); hk_next_run(&run);)
        for (size_t i = 0; i < run.n; i++) {
            hk_cell cell = hk_shown_in(&run, i);
            if (cell.count > 0 && cell.sumw2 >= 0 && isfinite(cell.count + cell.sumw2))
                hk_add(&sum, cell);
        }
    return sum.count > 0 ? sum.sumw2 / sum.count : 1;
}

static hist_status write_intervals(const hist_t *h, hk_tail tail, double *low, double *high,
                                   size_t n, unsigned flags) {
    hk_box box;
    HK_TRY(hk_whole_box(h, n, flags, &box));
    hk_dense dense = hk_dense_over(h, &box, false);
    double usual = 1;
    for (hk_run run = hk_all_runs(h, &box); n && hk_next_run(&run);) {
        usual = run.starts_block ? usual_weight(&run) : usual;
        for (size_t i = 0, at = hk_place_of(&dense, &run); i < run.n;
             i++, at += dense.stride[run.axis])
            hk_write_estimate(garwood(hk_shown_in(&run, i), usual, tail), at, NULL, low, high);
    }
    return HIST_OK;
}

hist_status hist_poisson_interval(const hist_t *h, double level, double *low, double *high,
                                  size_t n, unsigned flags) {
    hk_tail tail;
    HK_TRY(hk_tail_of(level, &tail));
    HK_TRY(hk_check_counts(h, "a Poisson interval"));
    HK_TRY(hk_lock_current(h));
    hist_status status = write_intervals(h, tail, low, high, n, flags);
    hk_unlock(h);
    return status;
}
