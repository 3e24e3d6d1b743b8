/* Arguments of the operations that only a C caller can get wrong. */
#include "examples.h"

TEST(bad_arguments) {
    hist_t *h = twelve_bins();
    const hist_range all[] = {{0, 4}, {0, 2}};
    double x;
    assert_not_made(hist_slice(h, all, (size_t[]){1, 0}), HIST_ERROR_VALUE, "is 0");
    assert_not_made(hist_slice(h, all, (size_t[]){HIST_SUM, HIST_SUM}), HIST_ERROR_VALUE, "keep");
    assert_not_made(hist_slice(h, all, NULL), HIST_ERROR_VALUE, "factors is NULL");
    assert_not_made(hist_select(h, 1, (size_t[]){2}, 1), HIST_ERROR_VALUE, "no bin 2");
    assert_not_made(hist_rebin(h, 2, 1), HIST_ERROR_VALUE, "no axis 2");
    assert_not_made(hist_rebin_edges(h, 0, NULL, 2), HIST_ERROR_VALUE, "NULL");
    assert_not_made(hist_project(h, NULL, 1, 0), HIST_ERROR_VALUE, "NULL");
    assert_not_made(hist_transpose(h, (size_t[]){0, 9}), HIST_ERROR_VALUE, "no axis 9");
    assert_not_made(hist_normalize(h, HIST_FLOW), HIST_ERROR_VALUE, "flags");
    assert_not_made(hist_cumulative(h, 1, 0), HIST_ERROR_TYPE, "(s) holds categories");
    assert_fails(hist_std(h, 0, NULL), HIST_ERROR_VALUE, "NULL");
    assert_fails(hist_effective_counts(h, &x, 1, 0), HIST_ERROR_VALUE,
                 "8 bins without flow, not 1");
    hist_free(h);
}

TEST(a_null_histogram) {
    const size_t first[] = {0};
    double x = 0;
    char text[8];
    hist_t *made[] = {
        hist_slice(NULL, (hist_range[]){{0, 1}}, first),
        hist_select(NULL, 0, first, 1),
        hist_rebin(NULL, 0, 1),
        hist_rebin_edges(NULL, 0, (double[]){0, 1}, 2),
        hist_restrict(NULL, 0, 0, 1),
        hist_project(NULL, first, 1, 0),
        hist_transpose(NULL, NULL),
        hist_normalize(NULL, 0),
        hist_cumulative(NULL, 0, 0),
        hist_profile(NULL, first, 1),
    };
    for (size_t i = 0; i < LENGTH(made); i++)
        assert_null(made[i]);
    const hist_status statuses[] = {
        hist_get_bin(NULL, (ptrdiff_t[]){0}, &x, NULL),
        hist_assign(NULL, NULL, &x, NULL, 1),
        hist_lookup(NULL, &x, 1, &x, NULL),
        hist_integral(NULL, 0, &x),
        hist_mean(NULL, 0, &x),
        hist_quantile(NULL, 0, 0.5, &x),
        hist_effective_entries(NULL, &x),
        hist_significance(NULL, NULL, &x, NULL),
        hist_sample(NULL, 0, 0, &x, 1),
        hist_draw(NULL, 0, text, sizeof text),
    };
    for (size_t i = 0; i < LENGTH(statuses); i++)
        assert_int_equal(statuses[i], HIST_ERROR_VALUE);
    assert_not_made(hist_bayesian_blocks(NULL, 0, 0.05), HIST_ERROR_VALUE, "NULL");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_arguments),
        cmocka_unit_test(a_null_histogram),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
