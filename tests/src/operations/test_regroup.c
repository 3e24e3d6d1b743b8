/* Operations that move bins into a new histogram: slices, projections, groups and parts. */
#include "examples.h"

TEST(parts) {
    hist_t *h = twelve_bins();
    assert_result(hist_rebin(h, 0, 2), 1, 2, 8, 10, 16, 18, 11, 12);
    assert_result(hist_rebin_edges(h, 0, (double[]){1, 3}, 2), 4, 6, 12, 14, 20, 22);
    assert_result(hist_restrict(h, 0, 2.5, 2.5), 0, 0, 7, 8, 0, 0);
    assert_result(hist_select(h, 1, (size_t[]){1}, 1), 2, 4, 6, 8, 10, 12);
    assert_result(hist_slice(h, (hist_range[]){{-1, 5}, {0, 1}}, (size_t[]){3, HIST_SUM}), 1, 15,
                  20);
    assert_result(hist_project(h, (size_t[]){1}, 1, HIST_NO_FLOW), 24, 28);
    assert_result(hist_project(h, (size_t[]){1}, 1, 0), 36, 42);
    assert_result(hist_project(h, (size_t[]){1}, 1, HIST_FLOW), 36, 42);
    assert_result(hist_transpose(h, NULL), 1, 3, 5, 7, 9, 11, 2, 4, 6, 8, 10, 12);
    assert_result(hist_cumulative(h, 0, HIST_BACKWARD), 0, 0, 24, 28, 21, 24, 16, 18, 9, 10, 0, 0);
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

TEST(samples_are_grouped_split_and_replaced) {
    hist_t *h = two_samples(), *parts[2];
    hist_axis_t *all = hist_axis_integers((int64_t[]){7}, 1, 0);
    hist_t *made[] = {hist_group(h, 0, all, (size_t[]){0, 0}, 2), hist_sort(h, 0),
                      hist_fold_flow(h, 1)};
    assert_counts(made[0], 5, 7, 9);
    assert_counts(made[1], 4, 5, 6, 1, 2, 3);
    assert_counts(made[2], 0, 6, 0, 0, 15, 0);
    assert_not_made(hist_group(h, 0, all, (size_t[]){0, 1}, 2), HIST_ERROR_VALUE, "no group 1");
    assert_not_made(hist_group(h, 0, all, (size_t[]){0}, 1), HIST_ERROR_VALUE, "2 categories");
    assert_not_made(hist_group(h, 0, NULL, NULL, 0), HIST_ERROR_VALUE, "NULL");
    assert_not_made(hist_sort(h, 1), HIST_ERROR_TYPE, "has edges");
    assert_not_made(hist_fold_flow(NULL, 0), HIST_ERROR_VALUE, "NULL");
    assert_fails(hist_split(h, 0, parts, 1), HIST_ERROR_VALUE, "2 categories");

    assert_ok(hist_split(h, 0, parts, 2));
    assert_ok(hist_multiply(parts[0], parts[1]));
    assert_sumw2(parts[0], 20, 70, 162);
    assert_fails(hist_assign_part(h, (hist_place[]){{.string = "c"}, {.range = {0, 9}}}, parts[0]),
                 HIST_ERROR_VALUE, "not 0 up to 9");
    assert_int_equal(hist_nbins(h, 0), 2);
    assert_ok(hist_assign_part(h, (hist_place[]){{.string = "c"}, {.range = {0, 2}}}, parts[0]));
    assert_ok(hist_scale_bins(h, DOUBLES(1, 2, 1), (size_t[]){3, 1}));
    assert_ok(hist_divide_bins(h, DOUBLES(1, 1, 3), (size_t[]){1, 3}));
    assert_counts(h, 1, 2, 1, 8, 10, 4, 0, 10, 6);
    assert_fails(hist_scale_bins(h, NULL, (size_t[]){1, 1}), HIST_ERROR_VALUE, "NULL");
    hist_t *hists[] = {h, parts[0], parts[1], made[0], made[1], made[2]};
    for (size_t i = 0; i < LENGTH(hists); i++)
        hist_free(hists[i]);
    hist_axis_free(all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts),
        cmocka_unit_test(samples_are_grouped_split_and_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
