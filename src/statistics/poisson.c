/* Garwood's interval. A weighted bin is taken for its effective entries, all of one weight. */
#include <math.h>

#include "histkit/statistics.h"
#include "src/statistics/distributions.h"
#include "src/statistics/pairs.h"

static hk_estimate garwood(hk_cell cell, hk_tail tail) {
    if (!isfinite(cell.count) || !isfinite(cell.sumw2))
        return (hk_estimate){cell.count, NAN, NAN};
    /* An empty bin tells nothing of its weights, and one whose weights cancel only their size. */
    double weight = cell.count > 0   ? cell.sumw2 / cell.count
                    : cell.sumw2 > 0 ? sqrt(cell.sumw2)
                                     : 1;
    double n = cell.count / weight;
    return (hk_estimate){cell.count, cell.count * hk_f_quantile(n, INFINITY, tail),
                         (cell.count + weight) / hk_f_quantile(INFINITY, n + 1, tail)};
}

static hist_status check_not_negative(const hist_t *h, const hk_box *box) {
    for (hk_run run = hk_runs(h, box); hk_next_run(&run);)
        for (size_t i = 0; i < run.n; i++) {
            hk_cell cell = hk_shown_in(&run, i);
            if (!(cell.count < 0 || cell.sumw2 < 0))
                continue;
            hk_bin bin = hk_bin_in(&run, i);
            return hk_fail(HIST_ERROR_VALUE,
                           "a Poisson interval needs no negative bins, but %s has the %s %s",
                           hk_name_bin(&bin).text, cell.count < 0 ? "count" : "sumw2",
                           hk_digits(cell.count < 0 ? cell.count : cell.sumw2).text);
        }
    return HIST_OK;
}

static hist_status write_intervals(const hist_t *h, hk_tail tail, double *low, double *high,
                                   size_t n, unsigned flags) {
    hk_box box;
    HK_TRY(hk_whole_box(h, n, flags, &box));
    HK_TRY(check_not_negative(h, &box));
    hk_dense dense = hk_dense_over(h, &box, false);
    for (hk_run run = hk_all_runs(h, &box); n && hk_next_run(&run);)
        for (size_t i = 0, at = hk_place_of(&dense, &run); i < run.n;
             i++, at += dense.stride[run.axis])
            hk_write_estimate(garwood(hk_shown_in(&run, i), tail), at, NULL, low, high);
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
