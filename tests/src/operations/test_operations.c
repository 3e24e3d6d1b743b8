/* Operations, statistics and drawing. The Python tests check more values; these add what only a C
 * caller can get wrong. */
#include <math.h>

#include "check.h"

/* x has the edges 0 to 4, and s the categories 7 and 9. In storage order the bins hold 1 to 12. */
static hist_t *example(void) {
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

/* Checks all counts of a result, flow included, and frees it. */
static void check_counts(hist_t *h, const double *expected, size_t n) {
    double counts[12];
    assert_ok(hist_get_bins(h, counts, NULL, n, HIST_FLOW));
    assert_memory_equal(counts, expected, n * sizeof *counts);
    hist_free(h);
}
#define assert_counts(h, ...)                                                                      \
    check_counts(h, (double[]){__VA_ARGS__}, LENGTH(((double[]){__VA_ARGS__})))

TEST(single_bins_and_blocks) {
    hist_t *h = example();
    double count, sumw2;
    assert_ok(hist_get_bin(h, (ptrdiff_t[]){-1, 1}, &count, NULL));
    assert_true(count == 2);
    assert_ok(hist_assign(h, (hist_range[]){{3, 5}, {0, 1}}, (double[]){-1, -2}, NULL, 2));
    assert_ok(hist_sum(h, NULL, &count, &sumw2));
    assert_true(count == 42 && sumw2 == 43);
    assert_fails(hist_assign(h, NULL, &count, NULL, 1), HIST_ERROR_VALUE, "8 bins, not 1");
    assert_fails(hist_get_bin(h, (ptrdiff_t[]){0, -1}, &count, NULL), HIST_ERROR_VALUE, "(s)");
    assert_fails(hist_get_bin(h, (ptrdiff_t[]){PTRDIFF_MAX, 0}, &count, NULL), HIST_ERROR_VALUE,
                 "(x)");
    assert_fails(hist_sum(h, (hist_range[]){{2, 1}, {0, 1}}, &count, NULL), HIST_ERROR_VALUE,
                 "not 2 up to 1");
    assert_counts(h, 1, 2, 3, 4, 5, 6, 7, 8, -1, 10, -2, 12);
}

TEST(lookup_takes_integer_categories_by_value) {
    hist_t *h = example();
    double counts[4];
    bool inside[4];
    assert_ok(hist_lookup(h, (double[]){0.5, 9, 4, 9, 0.5, 7.5, 0.5, 1e300}, 4, counts, inside));
    assert_true(counts[0] == 4 && inside[0]);
    for (size_t i = 1; i < 4; i++)
        assert_true(isnan(counts[i]) && !inside[i]);
    hist_free(h);
}

TEST(parts) {
    hist_t *h = example();
    assert_counts(hist_rebin(h, 0, 2), 1, 2, 8, 10, 16, 18, 11, 12);
    assert_counts(hist_rebin_edges(h, 0, (double[]){1, 3}, 2), 4, 6, 12, 14, 20, 22);
    assert_counts(hist_restrict(h, 0, 2.5, 2.5), 0, 0, 7, 8, 0, 0);
    assert_counts(hist_select(h, 1, (size_t[]){1}, 1), 2, 4, 6, 8, 10, 12);
    assert_counts(hist_slice(h, (hist_range[]){{-1, 5}, {0, 1}}, (size_t[]){3, HIST_SUM}), 1, 15,
                  20);
    assert_counts(hist_project(h, (size_t[]){1}, 1, HIST_NO_FLOW), 24, 28);
    assert_counts(hist_project(h, (size_t[]){1}, 1, 0), 36, 42);
    assert_counts(hist_project(h, (size_t[]){1}, 1, HIST_FLOW), 36, 42);
    assert_counts(hist_transpose(h, NULL), 1, 3, 5, 7, 9, 11, 2, 4, 6, 8, 10, 12);
    assert_counts(hist_cumulative(h, 0, HIST_BACKWARD), 0, 0, 24, 28, 21, 24, 16, 18, 9, 10, 0, 0);
    hist_t *profile = hist_profile(h, (size_t[]){1}, 1), *means = hist_means(profile);
    double mean;
    assert_int_equal(hist_flags(profile), HIST_PROFILE);
    assert_ok(hist_get_bin(means, (ptrdiff_t[]){1}, &mean, NULL));
    assert_true(fabs(mean - 66.0 / 28) < 1e-15);
    assert_not_made(hist_means(means), HIST_ERROR_TYPE, "not a profile");
    hist_free(means);
    hist_free(profile);
    hist_free(h);
}

TEST(statistics) {
    hist_t *h = example();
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

TEST(bad_arguments) {
    hist_t *h = example();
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
    assert_fails(hist_effective_counts(h, &x, 1, 0), HIST_ERROR_VALUE, "8 bins, not 1");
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

TEST(drawing_stays_inside_the_buffer) {
    hist_t *h = example();
    static char text[HIST_DRAW_SIZE];
    assert_ok(hist_set_title(h, "a\033[2J\xc2\x9b\xff\xe2\x96"));
    assert_ok(hist_draw(h, 0, text, sizeof text));
    assert_memory_equal(text, "a?[2J?????\n", 11);
    size_t length = strlen(text);
    assert_ok(hist_draw(h, 0, text, length + 1));
    text[length] = '#';
    assert_fails(hist_draw(h, 0, text, length), HIST_ERROR_VALUE, "needs");
    assert_int_equal(text[length], '#');
    assert_fails(hist_draw(h, 10, text, sizeof text), HIST_ERROR_VALUE, "at least 48");
    assert_ok(hist_plain_text("p_{T}(#mu)", text, 8));
    assert_string_equal(text, "p_T(μ)");
    assert_fails(hist_plain_text("p_{T}(#mu)", text, 7), HIST_ERROR_VALUE, "needs 8 bytes");
    hist_free(h);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_bins_and_blocks),
        cmocka_unit_test(lookup_takes_integer_categories_by_value),
        cmocka_unit_test(parts),
        cmocka_unit_test(statistics),
        cmocka_unit_test(a_seed_gives_the_same_points_for_ever),
        cmocka_unit_test(bad_arguments),
        cmocka_unit_test(a_null_histogram),
        cmocka_unit_test(drawing_stays_inside_the_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
