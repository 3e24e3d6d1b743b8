/* The median significance of a counting experiment. */
#include <math.h>

#include "histkit/operations.h"
#include "histkit/statistics.h"
#include "src/histogram.h"

/* Below this S / B the formula cancels, and its series converges in SERIES_TERMS. */
#define SMALL_RATIO 0.1
enum { SERIES_TERMS = 18 };

/* 2 ((1 + r) ln(1 + r) - r) / r^2, which is 1 at r = 0. */
static double correction(double r) {
    if (fabs(r) >= SMALL_RATIO)
        return 2 * ((1 + r) * log1p(r) - r) / r / r;
    double sum = 0;
    for (int k = SERIES_TERMS; k >= 1; k--)
        sum = 2.0 / (k * (k + 1)) - r * sum;
    return sum;
}

hist_status hist_significance(const hist_t *signal, const hist_t *background, double *z,
                              double *error) {
    double s, s_sumw2, b, b_sumw2;
    HK_TRY(hk_given(z));
    HK_TRY(hk_check_counts(signal, "a significance"));
    HK_TRY(hk_check_counts(background, "a significance"));
    HK_TRY(hist_sum(signal, NULL, &s, &s_sumw2));
    HK_TRY(hist_sum(background, NULL, &b, &b_sumw2));
    if (!(b > 0 && s + b > 0 && isfinite(s + b)))
        return hk_fail(HIST_ERROR_VALUE,
                       "a significance needs a positive, finite background and total, but the "
                       "signal is %s and the background %s",
                       hk_digits(s).text, hk_digits(b).text);
    double r = s / b, z_over_r = sqrt(b * correction(r));
    *z = fabs(r) * z_over_r;
    /* dz/dS = ln(1 + r) / z and dz/dB = (ln(1 + r) - r) / z, here with r cancelled. */
    double slope = r == 0 ? 1 : log1p(r) / r;
    if (error)
        *error = sqrt(slope * slope * s_sumw2 + (slope - 1) * (slope - 1) * b_sumw2) / z_over_r;
    return HIST_OK;
}
