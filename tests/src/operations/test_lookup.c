/* Looking up points and columns. */
#include "examples.h"

TEST(lookup_takes_integer_categories_by_value) {
    hist_t *h = twelve_bins();
    double counts[4];
    bool inside[4];
    assert_ok(hist_lookup(h, (double[]){0.5, 9, 4, 9, 0.5, 7.5, 0.5, 1e300}, 4, counts, inside));
    assert_true(counts[0] == 4 && inside[0]);
    for (size_t i = 1; i < 4; i++)
        assert_true(isnan(counts[i]) && !inside[i]);
    hist_free(h);
}

TEST(lookup_takes_columns) {
    hist_t *h = two_samples();
    hist_column coords[] = {LABELS(HIST_PER_CALL, "a"),
                            COLUMN(HIST_PER_ENTRY, HIST_I8, int8_t, 0, 9)};
    double found[2];
    bool inside[2];
    assert_ok(hist_lookup_columns(h, coords, 2, found, inside, 0));
    assert_doubles(found, DOUBLES(5, NAN), 2);
    assert_true(inside[0] && !inside[1]);
    assert_ok(hist_lookup_columns(h, coords, 2, found, NULL, HIST_CLAMP));
    assert_doubles(found, DOUBLES(5, 5), 2);
    coords[1] = VALUES(INFINITY, NAN);
    assert_ok(hist_lookup_columns(h, coords, 2, found, inside, HIST_CLAMP));
    assert_doubles(found, DOUBLES(5, NAN), 2);
    assert_true(inside[0] && !inside[1]);
    assert_fails(hist_lookup_columns(h, coords, 1, found, NULL, 0), HIST_ERROR_VALUE, "2 elements");
    coords[1].per = HIST_PER_EVENT;
    assert_fails(hist_lookup_columns(h, coords, 2, found, NULL, 0), HIST_ERROR_VALUE, "PER_ENTRY");
    coords[1].type = 99;
    assert_fails(hist_lookup_columns(h, coords, 2, found, NULL, 0), HIST_ERROR_TYPE, "type 99");
    coords[0] = coords[1] = LABELS(HIST_PER_CALL, "a");
    assert_fails(hist_lookup_columns(h, coords, 2, found, NULL, 0), HIST_ERROR_TYPE, "a string");
    hist_free(h);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lookup_takes_integer_categories_by_value),
        cmocka_unit_test(lookup_takes_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
