/* Gamma and beta distributions are both Fisher's F, so one quantile serves for both.
 *
 * Everything works on s = ln F. That keeps its digits when the shapes are huge and F is near 1, and
 * its density is log-concave, so Newton's method converges from any start. */
#include "src/statistics/distributions.h"

#include <float.h>
#include <math.h>

#include "src/error.h"

#define ONE_SIGMA 0.682689492137
/* No double tells a larger shape from an infinite one. */
#define LARGEST_SHAPE 1e40
/* From here on the Cornish-Fisher expansion is within 1e-11, and the continued fraction is slow. */
#define NEARLY_NORMAL 1e5
/* Below this, a quantile is under 2^(-1 / shape), which underflows. */
#define SMALLEST_SHAPE 1e-4
/* From here on, five terms of Stirling's series are within 1e-15. */
#define STIRLING_FROM 15
/* Newton's method doubles the digits, so a step this small is the last that matters. */
#define LAST_STEP 1e-9
enum { MOST_STEPS = 100, MOST_TERMS = 10000000 };

static double normal_quantile(double tail) {
    double z = sqrt(-2 * log(tail)), step = 1;
    for (int i = 0; i < MOST_STEPS && fabs(step) > LAST_STEP; i++) {
        double beyond = erfc(z * M_SQRT1_2) / 2;
        step = log(beyond / tail) * beyond * sqrt(2 * M_PI) * exp(z * z / 2);
        z += step;
    }
    return fmax(z, 0);
}

hist_status hk_tail_of(double level, hk_tail *tail) {
    if (!(level >= 0 && level < 1))
        return hk_fail(HIST_ERROR_VALUE, "the level must lie between 0 and 1, not %s",
                       hk_digits(level).text);
    tail->probability = (1 - (level == 0 ? ONE_SIGMA : level)) / 2;
    tail->sigmas = normal_quantile(tail->probability);
    return HIST_OK;
}

/* ln Gamma(a), less Stirling's formula. lgamma would write a global. */
static double stirling_error(double a) {
    if (a < STIRLING_FROM)
        return log(tgamma(a) * sqrt(a / (2 * M_PI))) + a - a * log(a);
    double u = 1 / (a * a);
    return (1.0 / 12 - u * (1.0 / 360 - u * (1.0 / 1260 - u * (1.0 / 1680 - u / 1188)))) / a;
}

/* The logarithm of the density of s at 0, its peak. */
static double log_peak(double a, double b) {
    return log(a / (a + b) * b / (2 * M_PI)) / 2 + stirling_error(a + b) - stirling_error(a) -
           stirling_error(b);
}

/* x^a y^b / B(a, b) over the incomplete beta function I_x(a, b), for y = 1 - x and x up to about
 * the mean. It is the even part of the usual continued fraction, summed by Lentz's method, and
 * never subtracts x from 1. */
static double beta_fraction(double a, double b, double x, double y) {
    double offset = a * y - b * x + 1;
    double value = a / (a + 1) * offset, upper = value, lower = 0, change = 0;
    for (int term = 1; term < MOST_TERMS && fabs(change - 1) > 2 * DBL_EPSILON; term++) {
        double m = term, odd = a + (2 * m - 1), shared = m * (b - m) * x / odd;
        double numerator = (a + (m - 1)) / odd * (a + b + (m - 1)) * x * shared;
        double denominator = m + shared + (a + m) / (odd + 2) * (offset + m * (1 + y));
        lower = 1 / (denominator + numerator * lower);
        upper = denominator + numerator / upper;
        change = upper * lower;
        value *= change;
    }
    return value;
}

/* The logarithm of the chance of less than s, and its derivative. `peak` is log_peak(a, b). */
static double log_below(double a, double b, double peak, double s, double *slope) {
    /* The beta variable x and y = 1 - x, as logarithms of their ratios to their means. The one
     * nearer to 0 comes first, since the larger shape multiplies it. */
    double n = a + b, small = -log1p(fmin(a, b) / n * expm1(a <= b ? s : -s));
    double log_x = a <= b ? small + s : small, log_y = a <= b ? small : small - s;
    double x = a / n * exp(log_x), y = b / n * exp(log_y);
    double log_density = peak + a * log_x + b * log_y;
    if (x * (b + 1) < y * (a + 1)) {
        *slope = beta_fraction(a, b, x, y);
        return log_density - log(*slope);
    }
    double above = exp(log_density) / beta_fraction(b, a, y, x);
    *slope = exp(log_density) / (1 - above);
    return log1p(-above);
}

/* The quantile of s at z standard deviations, from its first five cumulants. */
static double cornish_fisher(double a, double b, double z) {
    double u = 1 / a, v = 1 / b, u2 = u * u, v2 = v * v, z2 = z * z;
    double mean = (v - u) / 2 + (v2 - u2) / 12;
    double variance = u + v + (u2 + v2) / 2 + (u2 * u + v2 * v) / 6, sigma = sqrt(variance);
    double skew = (v2 * (1 + v) - u2 * (1 + u)) / (variance * sigma);
    double kurtosis = (u2 * u * (2 + 3 * u) + v2 * v * (2 + 3 * v)) / (variance * variance);
    double fifth = 6 * (v2 * v2 - u2 * u2) / (variance * variance * sigma);
    double first = skew * (z2 - 1) / 6;
    double second = z * (kurtosis * (z2 - 3) / 24 - skew * skew * (2 * z2 - 5) / 36);
    double third = fifth * (z2 * (z2 - 6) + 3) / 120 - skew * kurtosis * (z2 * (z2 - 5) + 2) / 24 +
                   skew * skew * skew * (z2 * (12 * z2 - 53) + 17) / 324;
    return mean + sigma * (z + first + second + third);
}

static double newton(double a, double b, hk_tail tail) {
    double peak = log_peak(a, b), target = log(tail.probability), step = 1, slope;
    double s = fmin(a, b) > tail.sigmas * tail.sigmas + 1 ? cornish_fisher(a, b, -tail.sigmas) : 0;
    for (int i = 0; i < MOST_STEPS && fabs(step) > LAST_STEP; i++) {
        step = target - log_below(a, b, peak, s, &slope);
        step /= slope;
        s += step;
    }
    return s;
}

double hk_f_quantile(double a, double b, hk_tail tail) {
    if (a < SMALLEST_SHAPE)
        return 0;
    a = fmin(a, LARGEST_SHAPE);
    b = fmin(b, LARGEST_SHAPE);
    if (b == 1) /* as for every empty bin; the distribution function is then x^a */
        return 1 / (a * expm1(-log(tail.probability) / a));
    return exp(fmin(a, b) < NEARLY_NORMAL ? newton(a, b, tail)
                                          : cornish_fisher(a, b, -tail.sigmas));
}

double hk_chi2_survival(double chi2, double ndf) {
    if (chi2 == 0 || chi2 > LARGEST_SHAPE)
        return chi2 == 0;
    double slope, peak = log_peak(LARGEST_SHAPE, ndf / 2);
    return exp(log_below(LARGEST_SHAPE, ndf / 2, peak, -log(chi2 / ndf), &slope));
}
