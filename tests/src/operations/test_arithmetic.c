/* Arithmetic between histograms, and their equality. */
#include "examples.h"

static hist_t *labelled(const char *first, const char *second, const double *counts) {
    hist_t *h = HIST(0, hist_axis_strings(STRINGS(first, second), 2, 0));
    assert_ok(hist_set_bins(h, counts, NULL, 2, 0));
    return h;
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
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_and_scales),
        cmocka_unit_test(ratios),
        cmocka_unit_test(categories_are_matched_by_value),
        cmocka_unit_test(equality_sees_flow_and_sumw2),
        cmocka_unit_test(a_mismatch_is_named_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
