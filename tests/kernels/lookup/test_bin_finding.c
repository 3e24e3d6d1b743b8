/* Every CPU path against plain comparisons, on awkward axes. Under the sanitizers this also shows
 * that no table is read past its end. */
#include <float.h>

#include "bins.h"

enum { MOST_BINS = 300, ROUNDS = 400 };

/* Of either sign and any exponent, subnormals included. */
static double any_double(void) {
    return ldexp(drand48() - 0.5, (int)(lrand48() % 2098) - 1073);
}

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* NULL where the edges that were drawn are not distinct. */
static hist_axis_t *any_axis(size_t nbins) {
    double edges[MOST_BINS + 1], a = any_double(), b = lrand48() % 2 ? any_double() : a * 1.001;
    long kind = lrand48() % 5;
    if (kind == 0)
        return hist_axis_regular(nbins, fmin(a, b), fmax(a, b));
    if (kind == 1)
        return hist_axis_log(nbins, fmin(fabs(a), fabs(b)), fmax(fabs(a), fabs(b)));
    for (size_t i = 0; i <= nbins; i++)
        edges[i] = kind == 2   ? any_double()
                   : kind == 3 ? a * (drand48() - 0.3)
                               : (a = nextafter(a, INFINITY));
    qsort(edges, nbins + 1, sizeof *edges, rising);
    return hist_axis_variable(edges, nbins + 1);
}

static void check_axis(hist_axis_t *axis, size_t nbins, unsigned flags) {
    double edges[MOST_BINS + 1], expected[MOST_BINS + 2] = {0};
    double x[4 * MOST_BINS + 12] = {NAN, -NAN, INFINITY, -INFINITY, DBL_MAX, -DBL_MAX, 0, -0.0};
    size_t n = 8;
    assert_ok(hist_axis_get_edges(axis, edges, nbins + 1));
    for (size_t i = 0; i <= nbins; i++) {
        x[n++] = edges[i];
        x[n++] = nextafter(edges[i], -INFINITY);
        x[n++] = nextafter(edges[i], INFINITY);
        x[n++] = any_double();
    }
    for (size_t i = 0; i < n; i++) {
        size_t index = flags ? 1 : 0;
        while (index < (flags ? nbins : nbins + 1) && !(x[i] < edges[index]))
            index++;
        expected[index] += !(flags && isnan(x[i]));
    }
    hist_t *h = hist_new_nd(&axis, 1, flags);
    assert_ok(hist_fill(h, x, NULL, n));
    assert_cells(h, false, expected, nbins + 2);
    hist_free(h);
}

TEST(the_edges_decide) {
    setenv("HISTKIT_CPU", *state, 1);
    hist_t *probe = HIST(0, unit_bins(1));
    hist_status status = hist_fill(probe, DOUBLES(0), NULL, 1);
    hist_free(probe);
    if (status && strstr(*state, "avx"))
        skip();
    srand48(1);
    for (int done = 0; done < ROUNDS;) {
        size_t nbins = 1 + (size_t)lrand48() % (done % 3 ? MOST_BINS : 3);
        hist_axis_t *axis = any_axis(nbins);
        if (axis)
            check_axis(axis, nbins, done++ % 2 ? HIST_CLAMP : 0);
        hist_axis_free(axis);
    }
}

#define ON_PATH(path)                                                                              \
    { .name = (path), .test_func = the_edges_decide, .initial_state = (path) }

int main(void) {
    const struct CMUnitTest tests[] = {ON_PATH("avx512"), ON_PATH("avx2"), ON_PATH("portable"),
                                       ON_PATH("reference")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
