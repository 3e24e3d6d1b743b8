/* How many unweighted entries would give the same relative error. */
#include "histkit/operations.h"
#include "histkit/statistics.h"
#include "src/operations/checks.h"

hist_status hist_effective_entries(const hist_t *h, double *entries) {
    hk_cell sum;
    HK_TRY(hk_given(entries));
    HK_TRY(hk_check_counts(h, "the number of effective entries"));
    HK_TRY(hist_sum(h, NULL, &sum.count, &sum.sumw2));
    *entries = hk_effective(sum);
    return HIST_OK;
}

static hist_status write_effective(const hist_t *h, double *counts, size_t n, unsigned flags) {
    hk_box box;
    HK_TRY(hk_whole_box(h, n, flags, &box));
    hk_dense dense = hk_dense_over(h, &box, false);
    for (hk_run run = hk_all_runs(h, &box); n && hk_next_run(&run);) {
        double *first = counts + hk_place_of(&dense, &run);
        for (size_t i = 0; i < run.n; i++)
            first[i * dense.stride[run.axis]] = hk_effective(hk_weights_in(&run, i));
    }
    return HIST_OK;
}

hist_status hist_effective_counts(const hist_t *h, double *counts, size_t n, unsigned flags) {
    if (n)
        HK_TRY(hk_given(counts));
    HK_TRY(hk_lock_current(h));
    hist_status status = write_effective(h, counts, n, flags);
    hk_unlock(h);
    return status;
}
