/* A histogram's description, contents and arithmetic. */
#include "bins.h"

/* Two unit bins with these counts, flow included, whose sumw2 is twice as large. */
static hist_t *holding(double under, double first, double second, double over) {
    hist_t *h = HIST(0, unit_bins(2));
    assert_ok(hist_set_bins(h, DOUBLES(under, first, second, over),
                            DOUBLES(2 * under, 2 * first, 2 * second, 2 * over), 4, HIST_FLOW));
    assert_ok(hist_set_entries(h, 3, 5));
    return h;
}

static hist_t *labelled(const char *first, const char *second, const double *counts) {
    hist_t *h = HIST(0, hist_axis_strings(STRINGS(first, second), 2, 0));
    assert_ok(hist_set_bins(h, counts, NULL, 2, 0));
    return h;
}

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

TEST(sums_and_scales) {
    hist_t *a = holding(1, 2, 3, 4), *b = holding(10, 20, 30, 40);
    assert_ok(hist_merge(a, b));
    assert_counts(a, 11, 22, 33, 44);
    assert_ok(hist_subtract(a, b));
    assert_counts(a, 1, 2, 3, 4);
    assert_sumw2(a, 42, 84, 126, 168);
    assert_ok(hist_merge(a, a));
    assert_ok(hist_scale(a, -0.5));
    assert_fails(hist_scale(a, NAN), HIST_ERROR_VALUE, "finite");
    assert_ok(hist_set_entries(b, 0, UINT64_MAX - 1));
    assert_fails(hist_merge(a, b), HIST_ERROR_VALUE, "64 bits");
    assert_counts(a, -1, -2, -3, -4);
    assert_sumw2(a, 21, 42, 63, 84);
    assert_entries(a, 18, 30);
    hist_free(a);
    hist_free(b);
}

TEST(ratios) {
    hist_t *a = holding(0, 8, 0, 1), *b = holding(0, 2, 0, 0);
    assert_ok(hist_divide(a, b));
    assert_counts(a, 0, 4, NAN, INFINITY);
    assert_sumw2(a, 0, 20, NAN, NAN);
    assert_entries(a, 3, 5);
    hist_free(a);
    hist_free(b);
}

TEST(categories_are_matched_by_value) {
    hist_t *ab = labelled("a", "b", DOUBLES(1, 2)), *ba = labelled("b", "a", DOUBLES(2, 1));
    hist_t *ca = labelled("c", "a", DOUBLES(10, 20));
    assert_true(are_equal(ab, ba));
    assert_false(are_equal(ab, ca));
    assert_ok(hist_merge(ab, ca));
    assert_counts(ab, 21, 2, 10);
    hist_free(ab);
    hist_free(ba);
    hist_free(ca);
}

TEST(equality_sees_flow_and_sumw2) {
    hist_t *a = holding(1, 2, 3, 4), *b = holding(1, 2, 3, 4), *other_flow = holding(1, 2, 3, 5);
    assert_false(are_equal(a, other_flow));
    assert_ok(hist_set_title(b, "titles do not count"));
    assert_true(are_equal(a, b));
    assert_ok(hist_set_entries(b, 4, 5));
    assert_true(are_equal(a, b));
    assert_fails(hist_set_bins(b, DOUBLES(2, 3), NULL, 2, 0), HIST_ERROR_VALUE, "weighted bins");
    assert_ok(hist_set_bins(b, DOUBLES(2, 3), DOUBLES(2, 3), 2, 0));
    assert_false(are_equal(a, b));
    hist_free(a);
    hist_free(b);
    hist_free(other_flow);
}

TEST(a_mismatch_is_named_and_changes_nothing) {
    const struct {
        hist_t *h;
        const char *message;
    } others[] = {{hist_new(DOUBLES(0, nextafter(1, 2), 2), 3), "is 1 against 1.0000000000000002"},
                  {HIST(0, unit_bins(3)), "2 bins up to 2 against 3 up to 3"},
                  {HIST(HIST_CLAMP, unit_bins(2)), "overflow mode"},
                  {HIST(0, unit_bins(2), unit_bins(2)), "number of axes"},
                  {labelled("a", "b", DOUBLES(1, 2)), "edges against string categories"}};
    hist_t *h = holding(1, 2, 3, 4);
    for (size_t i = 0; i < LENGTH(others); i++) {
        assert_fails(hist_merge(h, others[i].h), HIST_ERROR_MISMATCH, others[i].message);
        assert_fails(hist_subtract(h, others[i].h), HIST_ERROR_MISMATCH, others[i].message);
        assert_fails(hist_divide(h, others[i].h), HIST_ERROR_MISMATCH, others[i].message);
        assert_false(are_equal(h, others[i].h));
        hist_free(others[i].h);
    }
    assert_counts(h, 1, 2, 3, 4);
    assert_entries(h, 3, 5);
    hist_free(h);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(shape),
                                       cmocka_unit_test(limits),
                                       cmocka_unit_test(a_copy_has_everything_and_shares_nothing),
                                       cmocka_unit_test(contents_run_with_the_first_axis_slowest),
                                       cmocka_unit_test(sums_and_scales),
                                       cmocka_unit_test(ratios),
                                       cmocka_unit_test(categories_are_matched_by_value),
                                       cmocka_unit_test(equality_sees_flow_and_sumw2),
                                       cmocka_unit_test(a_mismatch_is_named_and_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
