/* Binomial intervals. With weights, the trials are those for which e (1 - e) / trials is the
 * efficiency's variance, (sumw2_pass (1 - e)^2 + sumw2_fail e^2) / total^2. */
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

static bool is_unweighted(hk_cell passed, hk_cell total) {
    return passed.count == passed.sumw2 && total.count == total.sumw2;
}

/* The total count divided by the number of trials. It equals sumw2 / count of the passes and of the
 * failures, each weighted by the other's fraction. */
static double weight_of_trial(hk_cell passed, hk_cell total) {
    hk_cell failed = {total.count - passed.count, total.sumw2 - passed.sumw2};
    /* With entries on one side only, the variance is 0 and tells nothing. */
    if (passed.sumw2 <= 0 || failed.sumw2 <= ROUNDING * total.sumw2)
        return total.sumw2 / total.count;
    double e = passed.count / total.count;
    return passed.sumw2 / passed.count * (1 - e) + failed.sumw2 / failed.count * e;
}

static hk_estimate estimate_of(hk_cell passed, hk_cell total, const request *r) {
    if (!(passed.count >= 0 && passed.count <= total.count * (1 + ROUNDING)) || isinf(total.count))
        return (hk_estimate){NAN, NAN, NAN};
    if (total.count == 0)
        return (hk_estimate){NAN, 0, 1};
    passed.count = fmin(passed.count, total.count);
    hk_estimate e = {passed.count / total.count, NAN, NAN};
    if (!isfinite(passed.sumw2) || !isfinite(total.sumw2))
        return e;
    double weight = is_unweighted(passed, total) ? 1 : fabs(weight_of_trial(passed, total));
    double per_weight = fmin(1 / weight, MOST_TRIALS / total.count);
    (r->flags & HIST_WILSON ? wilson : clopper_pearson)(
        passed.count * per_weight, (total.count - passed.count) * per_weight, r->tail, &e);
    return (hk_estimate){e.value, fmin(e.low, e.value), fmax(e.high, e.value)};
}

static hist_status check_bin(void *context, const hk_bin *bin, const void *in_passed,
                             const void *in_total) {
    const request *r = context;
    hk_cell passed = hk_shown(r->passed, in_passed), total = hk_shown(r->total, in_total);
    if (passed.count > total.count && is_unweighted(passed, total))
        return hk_fail(HIST_ERROR_VALUE, "passed exceeds total in %s: %s of %s",
                       hk_name_bin(bin).text, hk_digits(passed.count).text,
                       hk_digits(total.count).text);
    /* A category that total lacks has no place in the result, so it cannot be marked with NaN. */
    if (bin->h == r->passed && (passed.count != 0 || passed.sumw2 != 0))
        for (size_t a = 0; !in_total && a < bin->h->ndim; a++)
            if (hk_has_categories(bin->h->axes[a]) &&
                hk_category_find(r->total->axes[a],
                                 hk_category_at(bin->h->axes[a], bin->index[a])) < 0)
                return hk_fail(HIST_ERROR_VALUE, "passed has entries in %s, which total lacks",
                               hk_name_bin(bin).text);
    return HIST_OK;
}

static hist_status write_estimates(request *r, double *values, double *low, double *high,
                                   size_t n) {
    hk_box box;
    HK_TRY(hk_check_same_axes(r->passed, r->total, 0));
    HK_TRY(hk_whole_box(r->total, n, r->flags & HIST_FLOW, &box));
    HK_TRY(hk_visit_pairs(r->passed, r->total, r->flags & HIST_FLOW, check_bin, r));
    const hk_pairing pairing = hk_pair_in_order(r->passed);
    hk_dense dense = hk_dense_over(r->total, &box, false);
    for (hk_run run = hk_all_runs(r->total, &box); n && hk_next_run(&run);) {
        hk_partner partner = hk_partner_run(&run, &pairing);
        for (size_t i = 0, at = hk_place_of(&dense, &run); i < run.n;
             i++, at += dense.stride[run.axis]) {
            hk_cell passed = hk_partner_shown(&partner, i);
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
