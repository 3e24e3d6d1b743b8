/* Small histograms with known contents, for the C tests of what comes after filling. */
#ifndef TESTS_EXAMPLES_H
#define TESTS_EXAMPLES_H

#include "bins.h"

/* x has the edges 0 to 4, and s the categories 7 and 9. In storage order the bins hold 1 to 12. */
static inline hist_t *twelve_bins(void) {
    hist_axis_t *axes[] = {hist_axis_regular(4, 0, 4), hist_axis_integers((int64_t[]){7, 9}, 2, 0)};
    assert_ok(hist_axis_set_name(axes[0], "x"));
    assert_ok(hist_axis_set_name(axes[1], "s"));
    hist_t *h = hist_new_nd(axes, 2, 0);
    hist_axis_free(axes[0]);
    hist_axis_free(axes[1]);
    const double counts[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    assert_ok(hist_set_bins(h, counts, NULL, LENGTH(counts), HIST_FLOW));
    return h;
}

/* The labels "b" and "a", each with underflow, one bin and overflow. */
static inline hist_t *two_samples(void) {
    hist_t *h = HIST(0, hist_axis_strings(STRINGS("b", "a"), 2, HIST_GROW), unit_bins(1));
    assert_ok(hist_set_bins(h, DOUBLES(1, 2, 3, 4, 5, 6), NULL, 6, HIST_FLOW));
    return h;
}

/* Two unit bins with these counts, flow included, whose sumw2 is twice as large. */
static inline hist_t *holding(double under, double first, double second, double over) {
    hist_t *h = HIST(0, unit_bins(2));
    assert_ok(hist_set_bins(h, DOUBLES(under, first, second, over),
                            DOUBLES(2 * under, 2 * first, 2 * second, 2 * over), 4, HIST_FLOW));
    assert_ok(hist_set_entries(h, 3, 5));
    return h;
}

/* Checks all counts of a result, flow included, and frees it. */
#define assert_result(call, ...)                                                                   \
    do {                                                                                           \
        hist_t *result = call;                                                                     \
        assert_counts(result, __VA_ARGS__);                                                        \
        hist_free(result);                                                                         \
    } while (0)

#endif
