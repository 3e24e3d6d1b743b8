/* Finding the bins in which two histograms differ. */

#include <math.h>
#include <stdio.h>

#include "histkit/operations.h"
#include "src/operations/match.h"
#include "src/statistics/pairs.h"

/* What is compared in a cell, the most telling first. */
typedef struct quantity {
    hk_member member;
    const char *name;
} quantity;

static const quantity OF_SUMS[] = {{HK_COUNTS, "count"}, {HK_SUMW2, "sumw2"}, {0}};
static const quantity OF_PROFILES[] = {{HK_COUNTS, "mean"},
                                       {HK_WEIGHTS, "sum of weights"},
                                       {HK_SQUARED_WEIGHTS, "sumw2"},
                                       {HK_VARIANCE, "variance"},
                                       {0}};

typedef struct difference {
    const quantity *what;
    double a, b;
    double relative; /* 0 for exact sums that round alike */
} difference;

typedef struct comparison {
    const hist_t *a, *b;
    double rtol;
    uint64_t n_different;
    difference worst;
    hk_bin worst_bin;
} comparison;

static double relative_difference(double a, double b) {
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    if (!isfinite(a) || !isfinite(b))
        return INFINITY;
    double larger = fmax(fabs(a), fabs(b));
    return isfinite(a - b) ? fabs(a - b) / larger : fabs(a / larger - b / larger);
}

/* Ranks differences by whether they survive rounding, then by quantity, relative size and size. */
static bool is_worse(const difference *d, const difference *than) {
    if ((d->relative > 0) != (than->relative > 0))
        return d->relative > 0;
    if (d->what != than->what)
        return d->what < than->what;
    if (d->relative != than->relative)
        return d->relative > than->relative;
    return fabs(d->a - d->b) > fabs(than->a - than->b);
}

static hist_status compare_bin(void *context, const hk_bin *bin, const void *in_a,
                               const void *in_b) {
    comparison *c = context;
    bool differs = false;
    for (const quantity *q = hk_is_profile(c->a) ? OF_PROFILES : OF_SUMS; q->name; q++) {
        difference d = {q, hk_number_in(c->a, in_a, q->member), hk_number_in(c->b, in_b, q->member),
                        0};
        d.relative = relative_difference(d.a, d.b);
        if (d.relative <= c->rtol &&
            (c->rtol > 0 || !hk_differ_unrounded(c->a, in_a, c->b, in_b, q->member)))
            continue;
        differs = true;
        if (!c->worst.what || is_worse(&d, &c->worst)) {
            c->worst = d;
            c->worst_bin = *bin;
        }
    }
    c->n_different += differs;
    return HIST_OK;
}

static void describe_worst(const comparison *c, char *text, size_t size) {
    const difference *d = &c->worst;
    if (!d->what)
        snprintf(text, size, "%s", "");
    else if (d->relative == 0)
        snprintf(text, size, "%s: %s %s in both, but only once rounded",
                 hk_name_bin(&c->worst_bin).text, d->what->name, hk_digits(d->a).text);
    else
        snprintf(text, size, "%s: %s %s against %s (relative difference %.3g)",
                 hk_name_bin(&c->worst_bin).text, d->what->name, hk_digits(d->a).text,
                 hk_digits(d->b).text, d->relative);
}

static hist_status compare(comparison *c) {
    if (hk_is_profile(c->a) != hk_is_profile(c->b))
        return hk_fail(HIST_ERROR_MISMATCH, "%s",
                       hk_is_profile(c->a) ? "a profile against counts"
                                           : "counts against a profile");
    HK_TRY(hk_check_same_bins(c->a, c->b, 0));
    return hk_visit_pairs(c->a, c->b, HIST_FLOW, compare_bin, c);
}

hist_status hist_compare(const hist_t *a, const hist_t *b, double rtol, uint64_t *n_different,
                         char *worst, size_t size) {
    if (hk_given(n_different) || (size && hk_given(worst)))
        return HIST_ERROR_VALUE;
    if (!(rtol >= 0 && isfinite(rtol)))
        return hk_fail(HIST_ERROR_VALUE, "rtol must be finite and at least 0, not %s",
                       hk_digits(rtol).text);
    HK_TRY(hk_lock_pair(a, b));
    comparison c = {.a = a, .b = b, .rtol = rtol};
    hist_status status = compare(&c);
    if (!status) {
        *n_different = c.n_different;
        describe_worst(&c, worst, size);
    }
    hk_unlock_pair(a, b);
    return status;
}
