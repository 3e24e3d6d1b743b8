/* Reading and assigning bins and entry counts. */
#include "examples.h"

TEST(contents_run_with_the_first_axis_slowest) {
    hist_t *h = hist_new_2d(DOUBLES(0, 1, 2), 3, DOUBLES(0, 1), 2);
    assert_ok(hist_set_bins(h, DOUBLES(5, -6), NULL, 2, 0));
    assert_counts(h, 0, 0, 0, 0, 5, 0, 0, -6, 0, 0, 0, 0);
    double sumw2[2];
    assert_ok(hist_get_bins(h, NULL, sumw2, 2, 0));
    assert_doubles(sumw2, DOUBLES(0, 0), 2);
    assert_fails(hist_get_bins(h, sumw2, NULL, 2, HIST_FLOW), HIST_ERROR_VALUE, "12 bins with");
    assert_fails(hist_set_bins(h, sumw2, NULL, 1, 0), HIST_ERROR_VALUE, "2 bins without");
    assert_fails(hist_set_entries(h, 2, 1), HIST_ERROR_VALUE, "cannot exceed");
    assert_entries(h, 0, 0);
    hist_free(h);
}

TEST(single_bins_and_blocks) {
    hist_t *h = twelve_bins();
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
    assert_result(h, 1, 2, 3, 4, 5, 6, 7, 8, -1, 10, -2, 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contents_run_with_the_first_axis_slowest),
        cmocka_unit_test(single_bins_and_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
