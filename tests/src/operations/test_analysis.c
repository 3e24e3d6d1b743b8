/* Working with samples, and looking up columns. */
#include "bins.h"

/* The labels "b" and "a", each with underflow, one bin and overflow. */
static hist_t *two_samples(void) {
    hist_t *h = HIST(0, hist_axis_strings(STRINGS("b", "a"), 2, HIST_GROW), unit_bins(1));
    assert_ok(hist_set_bins(h, DOUBLES(1, 2, 3, 4, 5, 6), NULL, 6, HIST_FLOW));
    return h;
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
        cmocka_unit_test(samples_are_grouped_split_and_replaced),
        cmocka_unit_test(lookup_takes_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
