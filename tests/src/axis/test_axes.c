/* Axes: their edges, categories, names and limits. */
#include <float.h>

#include "bins.h"

/* Frees the axis. */
static void assert_edges(hist_axis_t *axis, const double *expected, size_t n) {
    double edges[8];
    assert_ok(hist_axis_get_edges(axis, edges, n));
    assert_doubles(edges, expected, n);
    hist_axis_free(axis);
}

TEST(regular_edges_are_the_decimals_that_people_type) {
    assert_edges(hist_axis_regular(6, 0.1, 0.7), DOUBLES(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7), 7);
    assert_edges(hist_axis_regular(3, -2.4, -2.1), DOUBLES(-2.4, -2.3, -2.2, -2.1), 4);
    assert_edges(hist_axis_regular(3, 0, 1), DOUBLES(0, 1.0 / 3, 2.0 / 3, 1), 4);
    assert_edges(hist_axis_regular(3, 1e-20, 4e-20), DOUBLES(1e-20, 2e-20, 3e-20, 4e-20), 4);
    assert_edges(hist_axis_regular(2, -DBL_MAX, DBL_MAX), DOUBLES(-DBL_MAX, 0, DBL_MAX), 3);
}

TEST(logarithmic_edges_hit_the_decades) {
    assert_edges(hist_axis_log(5, 0.01, 1000), DOUBLES(0.01, 0.1, 1, 10, 100, 1000), 6);
    assert_edges(hist_axis_log(2, 1, 2), DOUBLES(1, 1.4142135623731, 2), 3);
}

TEST(bad_edges_are_named) {
    const hist_status value = HIST_ERROR_VALUE;
    assert_not_made(hist_axis_variable(DOUBLES(0, 2, 1), 3), value, "edge 2 (1) is below edge 1");
    assert_not_made(hist_axis_variable(DOUBLES(-0.0, 0), 2), value, "repeats");
    assert_not_made(hist_axis_variable(DOUBLES(0, NAN), 2), value, "edge 1 is nan");
    assert_not_made(hist_axis_variable(DOUBLES(0, -INFINITY), 2), value, "edge 1 is -inf");
    assert_not_made(hist_axis_variable(DOUBLES(0), 1), value, "at least 2 edges, not 1");
    assert_not_made(hist_axis_variable(DOUBLES(0.1 + 0.2, 0.3), 2), value, "0.30000000000000004");
    assert_not_made(hist_axis_regular(0, 0, 1), value, "at least 1 bin");
    assert_not_made(hist_axis_regular(1, 1, 1), value, "lo below hi");
    assert_not_made(hist_axis_regular(1, 0, NAN), value, "finite");
    assert_not_made(hist_axis_regular(4, 1, 1 + DBL_EPSILON), value, "repeats");
    assert_not_made(hist_axis_log(1, 0, 1), value, "above 0");
    assert_not_made(hist_axis_log(1, 1, INFINITY), value, "finite");
}

TEST(sizes_past_the_limits_are_refused_before_anything_is_read) {
    const hist_status value = HIST_ERROR_VALUE;
    assert_not_made(hist_axis_regular(HIST_MAX_BINS - 1, 0, 1), value, "limit");
    assert_not_made(hist_axis_log(SIZE_MAX, 1, 2), value, "limit");
    assert_not_made(hist_axis_variable(DOUBLES(0, 1), SIZE_MAX), value, "limit");
    assert_not_made(hist_axis_strings(STRINGS("a"), HIST_MAX_CATEGORIES + 1, 0), value, "limit");
    assert_not_made(hist_axis_integers((int64_t[]){1}, SIZE_MAX, 0), value, "limit");
}

TEST(bins_are_half_open) {
    const double x[] = {-INFINITY, -DBL_TRUE_MIN, -0.0, 0.7F, 0.7, nextafter(1, 0), 1, NAN};
    const ptrdiff_t expected[] = {-1, -1, 0, 0, 1, 1, 2, 2};
    hist_axis_t *axis = hist_axis_variable(DOUBLES(0, 0.7, 1), 3);
    for (size_t i = 0; i < LENGTH(x); i++) {
        ptrdiff_t bin = 9;
        assert_ok(hist_axis_find(axis, x[i], &bin));
        assert_int_equal(bin, expected[i]);
    }
    assert_fails(hist_axis_get_edges(axis, (double[2]){0}, 2), HIST_ERROR_VALUE, "3 edges, not 2");
    hist_axis_free(axis);
    axis = hist_axis_integers((int64_t[]){7}, 1, 0);
    assert_fails(hist_axis_find(axis, 7, &(ptrdiff_t){0}), HIST_ERROR_TYPE, "has categories");
    hist_axis_free(axis);
}

TEST(strings_are_copied_and_keep_their_order) {
    char first[] = "μ";
    hist_axis_t *axis = hist_axis_strings(STRINGS(first, "", "e"), 3, HIST_GROW);
    first[0] = '?';
    const char *found[3];
    assert_ok(hist_axis_get_strings(axis, found, 3));
    assert_string_equal(found[0], "μ");
    assert_string_equal(found[1], "");
    assert_int_equal(hist_axis_kind_of(axis), HIST_AXIS_STRINGS);
    assert_int_equal(hist_axis_flags(axis), HIST_GROW);
    assert_fails(hist_axis_get_strings(axis, found, 2), HIST_ERROR_VALUE, "3 categories, not 2");
    assert_fails(hist_axis_get_integers(axis, (int64_t[3]){0}, 3), HIST_ERROR_TYPE, "no integer");
    assert_edges(axis, DOUBLES(0, 1, 2, 3), 4);
}

TEST(integers_keep_all_their_bits) {
    const int64_t given[] = {INT64_MAX, INT64_MIN, INT64_MAX - 1};
    int64_t found[3];
    hist_axis_t *axis = hist_axis_integers(given, 3, 0);
    assert_ok(hist_axis_get_integers(axis, found, 3));
    assert_memory_equal(found, given, sizeof given);
    assert_int_equal(hist_axis_kind_of(axis), HIST_AXIS_INTEGERS);
    assert_int_equal(hist_axis_nbins(axis), 3);
    hist_axis_free(axis);
}

TEST(bad_categories_are_named) {
    const hist_status value = HIST_ERROR_VALUE;
    assert_not_made(hist_axis_strings(STRINGS("a", "b", "a"), 3, 0), value, "\"a\" is given twice");
    assert_not_made(hist_axis_strings(STRINGS("a", NULL), 2, 0), value, "category 1 is NULL");
    assert_not_made(hist_axis_integers((int64_t[]){-7, -7}, 2, 0), value, "-7 is given twice");
    assert_not_made(hist_axis_integers(NULL, 0, HIST_CLAMP), value, "flags 0x1");
}

TEST(names_and_labels) {
    hist_axis_t *axis = unit_bins(1);
    assert_string_equal(hist_axis_name(axis), "");
    assert_ok(hist_axis_set_name(axis, "mass"));
    assert_ok(hist_axis_set_label(axis, "m [GeV]"));
    assert_ok(hist_axis_set_name(axis, hist_axis_name(axis) + 1));
    assert_string_equal(hist_axis_name(axis), "ass");
    assert_string_equal(hist_axis_label(axis), "m [GeV]");
    hist_axis_free(axis);
}

TEST(automatic_edges_are_round_and_hold_every_finite_value) {
    const hist_column x = VALUES(0.3, NAN, 2, -INFINITY, 1.1, 50);
    const hist_column mask = COLUMN(HIST_PER_ENTRY, HIST_BOOL, bool, 1, 1, 1, 1, 1, 0);
    assert_edges(hist_axis_auto(&x, &mask, 0, NULL), DOUBLES(0, 1, 2, 3), 4);
    assert_edges(hist_axis_auto(&x, &mask, 4, NULL), DOUBLES(0, 0.5, 1, 1.5, 2, 2.5), 6);
    assert_edges(hist_axis_auto(&x, NULL, 0, NULL), DOUBLES(0, 20, 40, 60), 4);
    assert_edges(hist_axis_auto(&VALUES(-7, -7), NULL, 0, NULL), DOUBLES(-7, -6), 2);

    const hist_status value = HIST_ERROR_VALUE;
    assert_not_made(hist_axis_auto(&VALUES(NAN), NULL, 0, NULL), value, "one finite value");
    assert_not_made(hist_axis_auto(&VALUES(0, DBL_MAX), NULL, 0, NULL), value, "no round, finite");
    assert_not_made(hist_axis_auto(&VALUES(1), &mask, 0, NULL), value, "lengths differ");
    assert_not_made(hist_axis_auto(&x, NULL, SIZE_MAX, NULL), value, "limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regular_edges_are_the_decimals_that_people_type),
        cmocka_unit_test(logarithmic_edges_hit_the_decades),
        cmocka_unit_test(bad_edges_are_named),
        cmocka_unit_test(sizes_past_the_limits_are_refused_before_anything_is_read),
        cmocka_unit_test(bins_are_half_open),
        cmocka_unit_test(strings_are_copied_and_keep_their_order),
        cmocka_unit_test(integers_keep_all_their_bits),
        cmocka_unit_test(bad_categories_are_named),
        cmocka_unit_test(names_and_labels),
        cmocka_unit_test(automatic_edges_are_round_and_hold_every_finite_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
