/* Integrals, moments, quantiles, significance and samples. */
#include "examples.h"

TEST(statistics) {
    hist_t *h = twelve_bins();
    double x;
    assert_ok(hist_integral(h, HIST_WIDTH | HIST_FLOW, &x));
    assert_true(x == 78);
    assert_ok(hist_mean(h, 0, &x));
    assert_true(x == 124.0 / 52);
    assert_ok(hist_quantile(h, 0, 0.5, &x));
    assert_true(fabs(x - (2 + 8.0 / 15)) < 1e-15);
    assert_ok(hist_significance(h, h, &x, NULL));
    assert_true(fabs(x - sqrt(2 * (104 * log(2) - 52))) < 1e-13);
    hist_axis_t *blocks = hist_bayesian_blocks(h, 0, 0.05);
    assert_int_equal(hist_axis_nbins(blocks), 1);
    assert_string_equal(hist_axis_name(blocks), "x");
    hist_axis_free(blocks);
    hist_free(h);
}

TEST(a_seed_gives_the_same_points_for_ever) {
    hist_t *h = hist_new((double[]){0, 1}, 2);
    double x;
    assert_ok(hist_set_bins(h, (double[]){1}, NULL, 1, 0));
    assert_ok(hist_sample(h, 0, HIST_LOWER_EDGES, &x, 1));
    assert_true(x == 0);
    assert_ok(hist_sample(h, 0, 0, &x, 1));
    /* SplitMix64's second output from 0: the first chooses the bin. */
    assert_true(x == (double)(UINT64_C(0x6e789e6aa1b965f4) >> 11) * 0x1p-53);
    hist_free(h);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics),
        cmocka_unit_test(a_seed_gives_the_same_points_for_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
