/* The distributions behind intervals and tests. They keep no state. */
#ifndef HK_DISTRIBUTIONS_H
#define HK_DISTRIBUTIONS_H

#include "histkit/base.h"

/* What a central interval leaves out on each side. */
typedef struct hk_tail {
    double probability;
    double sigmas; /* where a normal distribution has that much beyond it */
} hk_tail;

/* Refuses a level that is not between 0 and 1. 0 means that of one standard deviation. */
hist_status hk_tail_of(double level, hk_tail *tail);

/* A number and its interval. */
typedef struct hk_estimate {
    double value, low, high;
} hk_estimate;

/* Into element `at` of those arrays that are not NULL. */
static inline void hk_write_estimate(hk_estimate e, size_t at, double *values, double *low,
                                     double *high) {
    if (values)
        values[at] = e.value;
    if (low)
        low[at] = e.low;
    if (high)
        high[at] = e.high;
}

/* The lower quantile of (A / a) / (B / b), for gamma variables A and B of shapes a >= 0 and b >= 1.
 * That is Fisher's F with 2a and 2b degrees of freedom. Either shape may be infinite. */
double hk_f_quantile(double a, double b, hk_tail tail);

/* The chance of a chi-square above this one. */
double hk_chi2_survival(double chi2, double ndf);

#endif
