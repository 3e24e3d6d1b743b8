/* Short ways to make histograms and columns, and to check what was filled. */
#ifndef TESTS_BINS_H
#define TESTS_BINS_H

#include <math.h>
#include <stdlib.h>

#include "check.h"

#define DOUBLES(...) ((const double[]){__VA_ARGS__})
#define STRINGS(...) ((const char *const[]){__VA_ARGS__})

/* A contiguous column of the listed values. */
#define COLUMN(per, tag, type, ...)                                                                \
    ((hist_column){(type const[]){__VA_ARGS__}, LENGTH(((type const[]){__VA_ARGS__})), 0, tag, per})
#define VALUES(...) COLUMN(HIST_PER_ENTRY, HIST_F64, double, __VA_ARGS__)
#define LABELS(per, ...) COLUMN(per, HIST_STRING, const char *, __VA_ARGS__)

/* An input with these coordinates. */
#define INPUT(...)                                                                                 \
    ((hist_input){.size = sizeof(hist_input),                                                      \
                  .coords = (hist_column[]){__VA_ARGS__},                                          \
                  .n_coords = LENGTH(((hist_column[]){__VA_ARGS__}))})

/* A histogram on new axes, which are freed. */
#define HIST(flags, ...)                                                                           \
    on_axes((hist_axis_t *[]){__VA_ARGS__}, LENGTH(((hist_axis_t *[]){__VA_ARGS__})), flags)

static inline hist_t *on_axes(hist_axis_t **axes, size_t n, unsigned flags) {
    hist_t *h = hist_new_nd(axes, n, flags);
    for (size_t a = 0; a < n; a++)
        hist_axis_free(axes[a]);
    return h;
}

static inline hist_axis_t *unit_bins(size_t nbins) {
    return hist_axis_regular(nbins, 0, (double)nbins);
}

static inline void assert_doubles(const double *found, const double *expected, size_t n) {
    for (size_t i = 0; i < n; i++)
        if (found[i] != expected[i] && !(isnan(found[i]) && isnan(expected[i])))
            fail_msg("element %zu is %.17g, not %.17g", i, found[i], expected[i]);
}

static inline void assert_cells(const hist_t *h, bool squares, const double *expected, size_t n) {
    double *found = calloc(n, sizeof *found);
    assert_ok(hist_get_bins(h, squares ? NULL : found, squares ? found : NULL, n, HIST_FLOW));
    assert_doubles(found, expected, n);
    free(found);
}

/* Both list every bin, flow included. */
#define assert_counts(h, ...)                                                                      \
    assert_cells(h, false, DOUBLES(__VA_ARGS__), LENGTH(DOUBLES(__VA_ARGS__)))
#define assert_sumw2(h, ...)                                                                       \
    assert_cells(h, true, DOUBLES(__VA_ARGS__), LENGTH(DOUBLES(__VA_ARGS__)))

static inline void assert_entries(const hist_t *h, uint64_t nentries, uint64_t nfills) {
    uint64_t found[2] = {0};
    assert_ok(hist_get_entries(h, &found[0], &found[1]));
    assert_int_equal(found[0], nentries);
    assert_int_equal(found[1], nfills);
}

static inline bool are_equal(const hist_t *a, const hist_t *b) {
    bool equal = false;
    assert_ok(hist_equal(a, b, &equal));
    return equal;
}

#endif
