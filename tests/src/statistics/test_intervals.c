/* Intervals, tests and comparisons: what only a C caller can get wrong, and extreme numbers. */
#include <float.h>
#include <math.h>

#include "check.h"

static hist_t *one_bin(double count, double sumw2) {
    hist_t *h = hist_new((const double[]){0, 1}, 2);
    assert_ok(hist_set_bins(h, &count, &sumw2, 1, 0));
    return h;
}

TEST(level_zero_is_one_sigma) {
    hist_t *h = one_bin(0, 0);
    double low, high;
    assert_ok(hist_poisson_interval(h, 0, &low, &high, 1, 0));
    assert_true(low == 0 && fabs(high + log(erfc(sqrt(0.5)) / 2)) < 1e-11);
    hist_free(h);
}

TEST(results_that_are_null_are_skipped) {
    hist_t *h = one_bin(4, 4);
    double value, low, high, alone;
    assert_ok(hist_poisson_interval(h, 0, &low, &high, 1, 0));
    assert_ok(hist_poisson_interval(h, 0, NULL, &alone, 1, 0));
    assert_true(alone == high);
    assert_ok(hist_efficiency(h, h, 0, &value, &low, &high, 1, 0));
    assert_ok(hist_efficiency(h, h, 0, NULL, &alone, NULL, 1, 0));
    assert_true(alone == low);
    hist_free(h);
}

TEST(bad_arguments_write_nothing) {
    hist_t *few = one_bin(1, 1), *many = one_bin(2, 2);
    const hist_status value = HIST_ERROR_VALUE;
    double x = 7;
    uint64_t n = 7;
    assert_fails(hist_poisson_interval(NULL, 0, &x, &x, 1, 0), value, "NULL");
    assert_fails(hist_poisson_interval(few, 1, &x, &x, 1, 0), value, "level");
    assert_fails(hist_poisson_interval(few, 0, &x, &x, 1, HIST_FLOW), value, "3 bins");
    assert_fails(hist_poisson_interval(few, 0, &x, &x, 1, HIST_WILSON), value, "flag");
    assert_fails(hist_efficiency(few, NULL, 0, &x, &x, &x, 1, 0), value, "NULL");
    assert_fails(hist_efficiency(few, many, 0, &x, &x, &x, 2, 0), value, "not 2");
    assert_fails(hist_efficiency(many, few, 0, &x, &x, &x, 1, 0), value, "exceeds");
    assert_fails(hist_chi2_test(NULL, few, &x, NULL, &x), value, "NULL");
    assert_fails(hist_compare(few, NULL, 0, &n, NULL, 0), value, "NULL");
    assert_fails(hist_compare(few, many, NAN, &n, NULL, 0), value, "rtol");
    assert_fails(hist_compare(few, many, 0, &n, NULL, 1), value, "worst is NULL");
    assert_true(x == 7 && n == 7);
    assert_ok(hist_chi2_test(few, many, NULL, NULL, NULL));
    char worst[6];
    assert_ok(hist_compare(few, many, 0, &n, worst, sizeof worst));
    assert_int_equal(n, 1);
    assert_string_equal(worst, "bin 0");
    hist_free(few);
    hist_free(many);
}

static void check_intervals(double count, double sumw2, double level) {
    hist_t *total = one_bin(count, sumw2);
    double value, low, high;
    assert_ok(hist_poisson_interval(total, level, &low, &high, 1, 0));
    assert_true(0 <= low && low <= count && count <= high);
    static const double FRACTIONS[] = {0, 1e-30, 0.3, 1 - 1e-15, 1};
    for (size_t i = 0; i < 2 * sizeof FRACTIONS / sizeof *FRACTIONS; i++) {
        hist_t *passed = one_bin(count * FRACTIONS[i / 2], 0);
        unsigned flags = i % 2 ? HIST_WILSON : 0;
        assert_ok(hist_efficiency(passed, total, level, &value, &low, &high, 1, flags));
        assert_true(0 <= low && low <= value && value <= high && high <= 1);
        hist_free(passed);
    }
    hist_free(total);
}

TEST(any_positive_bin_lies_inside_its_intervals) {
    static const double SIZES[] = {DBL_TRUE_MIN, 1e-200, 1e-9, 2e-4, 0.7, 1, 3, 1e5, 1e35, 1e300};
    const size_t n = sizeof SIZES / sizeof *SIZES;
    for (size_t i = 0; i < n * n; i++) {
        check_intervals(SIZES[i / n], SIZES[i % n], 1e-300);
        check_intervals(SIZES[i / n], SIZES[i % n], 0);
        check_intervals(SIZES[i / n], SIZES[i % n], 1 - DBL_EPSILON / 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(level_zero_is_one_sigma),
        cmocka_unit_test(results_that_are_null_are_skipped),
        cmocka_unit_test(bad_arguments_write_nothing),
        cmocka_unit_test(any_positive_bin_lies_inside_its_intervals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
