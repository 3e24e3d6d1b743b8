/* Statistics, intervals and samples, from the visible bins unless a flag says otherwise. */
#ifndef HISTKIT_STATISTICS_H
#define HISTKIT_STATISTICS_H

#include "histkit/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Flags: HIST_WIDTH, HIST_FLOW. */
hist_status hist_integral(const hist_t *h, unsigned flags, double *integral);
/* Over one axis's bin centres, weighted by the counts, whose sum must be finite and not 0. The
 * standard deviation is uncorrected. */
hist_status hist_mean(const hist_t *h, size_t axis, double *mean);
hist_status hist_std(const hist_t *h, size_t axis, double *std);
/* Where the cumulative counts, linear inside each bin, first reach the fraction p of their total.
 * On an axis of integers it is one of them. No count along the axis may be negative, and one must
 * be positive. */
hist_status hist_quantile(const hist_t *h, size_t axis, double p, double *quantile);
/* The squared integral over the sum of sumw2, or 0 where that is 0. */
hist_status hist_effective_entries(const hist_t *h, double *entries);
/* The same for each bin, of a profile too, laid out as by hist_get_bins. Flags: HIST_FLOW. */
hist_status hist_effective_counts(const hist_t *h, double *counts, size_t n, unsigned flags);
/* z = sqrt(2 ((S + B) ln(1 + S / B) - S)) of the two integrals, where B and S + B must be positive.
 * `error`, which may be NULL, is propagated from both sumw2. */
hist_status hist_significance(const hist_t *signal, const hist_t *background, double *z,
                              double *error);

/* These two give each bin's central confidence interval, from its effective entries, laid out as by
 * hist_get_bins. A NULL array is skipped. The level is below 1, and 0 means one standard deviation.
 * A bin that negative weights spoil gives NaN.
 *
 * Garwood's interval for a count. An empty bin takes its weight from the filled bins with the same
 * categories. Flags: HIST_FLOW. */
hist_status hist_poisson_interval(const hist_t *h, double level, double *low, double *high,
                                  size_t n, unsigned flags);
/* passed / total, in the order of total's categories, with Clopper and Pearson's interval. With no
 * entries it is NaN, between 0 and 1; unweighted passed above total is an error.
 * Flags: HIST_FLOW, HIST_WILSON. */
hist_status hist_efficiency(const hist_t *passed, const hist_t *total, double level, double *values,
                            double *low, double *high, size_t n, unsigned flags);
/* Tests whether two histograms have the same shape, as ROOT's Chi2Test with "WW". Their integrals
 * must be finite and not 0. A NULL result is skipped. */
hist_status hist_chi2_test(const hist_t *a, const hist_t *b, double *chi2, size_t *ndf,
                           double *p_value);

/* How the members of a source of uncertainty give its distance from the nominal. */
enum {
    HIST_ENVELOPE = 0, /* on each side, their largest deviation, or 0 */
    HIST_RMS = 1,      /* their corrected standard deviation; there must be two */
    HIST_HESSIAN = 2   /* the root of their summed squared deviations */
};
/* This struct will never change. */
typedef struct hist_systematic {
    uint32_t method;
    const size_t *bins; /* its n members, on the axis of variations */
    size_t n;
} hist_systematic;
typedef struct hist_variations {
    size_t size;
    size_t axis;        /* of categories */
    size_t nominal;     /* a bin of that axis */
    const size_t *over; /* another category axis, of samples to add up, or NULL */
    const hist_systematic *sources;
    size_t n_sources;
    bool no_statistical; /* leave out the nominal's own error */
} hist_variations;
/* The distances below and above the nominal, with the sources added in quadrature on each side.
 * They are laid out as by hist_get_bins for the axes that remain. A sample that has nothing at all
 * under a variation takes its nominal; without `over`, each combination of the other categories
 * counts as one. Flags: HIST_FLOW. */
hist_status hist_band(const hist_t *h, const hist_variations *variations, double *down, double *up,
                      size_t n, unsigned flags);

/* Draws n points by bin content and lays them out as hist_lookup takes them. They are uniform
 * inside their bins (HIST_UNIFORM, the default), or with HIST_LOWER_EDGES on those. The counts must
 * be as for hist_quantile. */
hist_status hist_sample(const hist_t *h, uint64_t seed, unsigned flags, double *points, size_t n);
/* The Bayesian blocks along one axis (Scargle et al. 2013), as a subset of its edges. p0 is the
 * chance of a false edge, usually 0.05. The counts must be as for hist_quantile. */
#define HIST_MAX_BLOCKS_BINS 20000 /* on that axis: the time grows with their square */
hist_axis_t *hist_bayesian_blocks(const hist_t *h, size_t axis, double p0);

#ifdef __cplusplus
}
#endif

#endif
