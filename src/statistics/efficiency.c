/* Binomial intervals. With weights, the trials are the effective entries of the total. */
#include <math.h>

#include "histkit/statistics.h"
#include "src/operations/match.h"
#include "src/statistics/distributions.h"
#include "src/statistics/pairs.h"

/* The same weights, added in another order, may give a sum this much larger. */
#define ROUNDING 1e-10
/* With more trials than this, an interval is narrower than a double can show. */
#define MOST_TRIALS 1e100

typedef struct request {
    const hist_t *passed, *total;
    hk_tail tail;
    unsigned flags;
} request;

static void clopper_pearson(double passes, double fails, hk_tail tail, hk_estimate *e) {
    double lower = passes * hk_f_quantile(passes, fails + 1, tail);
    double upper = fails * hk_f_quantile(fails, passes + 1, tail);
    e->low = lower / (lower + fails + 1);
    e->high = (passes + 1) / (passes + 1 + upper);
}

/* The lower root comes from the product of the two, since the usual formula cancels. */
static void wilson(double passes, double fails, hk_tail tail, hk_estimate *e) {
    double z = tail.sigmas;
    double sum = passes + z * (z / 2 + sqrt(z * z / 4 + fails * e->value));
    e->low = passes == 0 ? 0 : passes / sum * e->value;
    e->high = fails == 0 ? 1 : fmin(sum / (passes + fails + z * z), 1);
}

static hk_estimate estimate_of(double passed, hk_cell total, const request *r) {
    if (!isfinite(passed) || !isfinite(total.count) || !isfinite(total.sumw2))
        return (hk_estimate){NAN, NAN, NAN};
    if (total.count == 0)
        return (hk_estimate){NAN, 0, 1};
    passed = fmin(passed, total.count);
    double per_weight = fmin(total.count / fabs(total.sumw2), MOST_TRIALS / total.count);
    hk_estimate e = {.value = passed / total.count};
    (r->flags & HIST_WILSON ? wilson : clopper_pearson)(
        passed * per_weight, (total.count - passed) * per_weight, r->tail, &e);
    return (hk_estimate){e.value, fmin(e.low, e.value), fmax(e.high, e.value)};
}

static hist_status check_bin(void *context, const hk_bin *bin, const void *in_passed,
                             const void *in_total) {
    const request *r = context;
    double passed = hk_shown(r->passed, in_passed).count;
    hk_cell total = hk_shown(r->total, in_total);
    bool weighted = total.count != total.sumw2;
    if (passed < 0 || total.count < 0)
        return hk_fail(HIST_ERROR_VALUE,
                       "an efficiency needs no negative counts, but %s has %s passed of %s",
                       hk_name_bin(bin).text, hk_digits(passed).text, hk_digits(total.count).text);
    if (passed > total.count * (weighted ? 1 + ROUNDING : 1))
        return hk_fail(HIST_ERROR_VALUE, "passed exceeds total in %s: %s of %s",
                       hk_name_bin(bin).text, hk_digits(passed).text, hk_digits(total.count).text);
    return HIST_OK;
}

static hist_status write_estimates(request *r, double *values, double *low, double *high,
                                   size_t n) {
    hk_box box;
    HK_TRY(hk_check_same_axes(r->passed, r->total, 0));
    HK_TRY(hk_whole_box(r->total, n, r->flags & HIST_FLOW, &box));
    HK_TRY(hk_visit_pairs(r->passed, r->total, r->flags & HIST_FLOW, check_bin, r));
    hk_dense dense = hk_dense_over(r->total, &box, false);
    for (hk_run run = hk_all_runs(r->total, &box); n && hk_next_run(&run);) {
        const void *partner = hk_partner_run(&run, r->passed);
        for (size_t i = 0, at = hk_place_of(&dense, &run); i < run.n;
             i++, at += dense.stride[run.axis]) {
            double passed = hk_shown(r->passed, hk_cell_or_null(r->passed, partner, i)).count;
            hk_write_estimate(estimate_of(passed, hk_shown_in(&run, i), r), at, values, low, high);
        }
    }
    return HIST_OK;
}

hist_status hist_efficiency(const hist_t *passed, const hist_t *total, double level, double *values,
                            double *low, double *high, size_t n, unsigned flags) {
    request r = {passed, total, .flags = flags};
    HK_TRY(hk_check_flags(flags, HIST_FLOW | HIST_WILSON));
    HK_TRY(hk_tail_of(level, &r.tail));
    HK_TRY(hk_check_counts(passed, "an efficiency"));
    HK_TRY(hk_check_counts(total, "an efficiency"));
    HK_TRY(hk_lock_pair(passed, total));
    hist_status status = write_estimates(&r, values, low, high, n);
    hk_unlock_pair(passed, total);
    return status;
}
