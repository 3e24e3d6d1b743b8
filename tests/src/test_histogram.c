/* Making and copying a histogram, and its shape and limits. */
#include "examples.h"

TEST(shape) {
    hist_t *h = HIST(HIST_CLAMP, unit_bins(3), hist_axis_strings(STRINGS("a", "b"), 2, 0));
    assert_int_equal(hist_ndim(h), 2);
    assert_int_equal(hist_flags(h), HIST_CLAMP);
    assert_int_equal(hist_nbins(h, 0), 3);
    assert_int_equal(hist_nbins(h, 2), 0);
    assert_int_equal(hist_size(h, 0), 6);
    assert_int_equal(hist_size(h, HIST_FLOW), 10);
    assert_not_made(hist_copy_axis(h, 2), HIST_ERROR_VALUE, "no axis 2");
    hist_free(h);
    assert_string_equal(hist_version(), HIST_VERSION);
}

TEST(limits) {
    hist_axis_t *one = unit_bins(1), *wide = unit_bins(1 << 14), *axes[HIST_MAX_AXES + 1];
    for (size_t a = 0; a < LENGTH(axes); a++)
        axes[a] = one;
    hist_t *h = hist_new_nd(axes, HIST_MAX_AXES, 0);
    assert_int_equal(hist_size(h, HIST_FLOW), 6561);
    assert_not_made(hist_new_nd(axes, HIST_MAX_AXES + 1, 0), HIST_ERROR_VALUE, "1 to 8 axes");
    assert_not_made(hist_new_nd(axes, 0, 0), HIST_ERROR_VALUE, "not 0");
    for (size_t a = 0; a < LENGTH(axes); a++)
        axes[a] = wide;
    assert_not_made(hist_new_nd(axes, 2, 0), HIST_ERROR_VALUE, "limit of 268435456");
    assert_not_made(hist_new_nd(axes, 8, 0), HIST_ERROR_VALUE, "limit"); /* past 64 bits */
    assert_not_made(hist_new_2d(DOUBLES(0, 1), 2, DOUBLES(1, 0), 2), HIST_ERROR_VALUE, "rise");
    hist_axis_free(one);
    hist_axis_free(wide);
    hist_free(h);
}

TEST(a_copy_has_everything_and_shares_nothing) {
    hist_t *h = holding(1, 2, 3, 4);
    assert_ok(hist_set_title(h, "title"));
    assert_ok(hist_rename_axis(h, 0, "x", "old"));
    assert_ok(hist_rename_axis(h, 0, NULL, "label"));
    hist_t *copy = hist_copy(h);
    assert_ok(hist_reset(h));
    assert_sumw2(h, 0, 0, 0, 0);
    assert_entries(h, 0, 0);
    hist_free(h);
    assert_counts(copy, 1, 2, 3, 4);
    assert_entries(copy, 3, 5);
    assert_ok(hist_set_title(copy, hist_title(copy)));
    assert_string_equal(hist_title(copy), "title");
    assert_ok(hist_set_title(copy, "another"));
    assert_string_equal(hist_title(copy), "another");
    hist_axis_t *axis = hist_copy_axis(copy, 0);
    hist_free(copy);
    assert_string_equal(hist_axis_name(axis), "x");
    assert_string_equal(hist_axis_label(axis), "label");
    assert_not_made(hist_new_nd((hist_axis_t *[]){axis, axis}, 2, 0), HIST_ERROR_VALUE, "\"x\"");
    hist_axis_free(axis);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shape),
        cmocka_unit_test(limits),
        cmocka_unit_test(a_copy_has_everything_and_shares_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
