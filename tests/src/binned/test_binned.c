/* Prebinned entries, from C. */
#include "bins.h"

TEST(sums_and_order) {
    hist_t *h = HIST(0, hist_axis_strings(STRINGS("b", "a"), 2, 0), unit_bins(1));
    hist_input input = INPUT(LABELS(HIST_PER_EVENT, "a", "b"), VALUES(0, 5, 0));
    input.offsets = &COLUMN(HIST_PER_ENTRY, HIST_I32, int32_t, 0, 2, 3);
    hist_binned_t *binned = hist_prebin(h, &input, NULL);
    hist_free(h);
    assert_int_equal(hist_binned_device(binned), HIST_CPU);
    int64_t order[3];
    assert_ok(hist_binned_get_order(binned, order, hist_binned_count(binned)));
    assert_memory_equal(order, ((int64_t[]){2, 0, 1}), sizeof order);

    double sumw[6], sumw2[6];
    assert_ok(hist_binned_sum(binned, &VALUES(1, 2, 3), sumw, sumw2, 2, 0, NULL));
    assert_doubles(sumw, DOUBLES(3, 1), 2);
    assert_ok(hist_binned_sum(binned, &VALUES(1, 2, 3), sumw, sumw2, 2, HIST_ORDERED, NULL));
    assert_doubles(sumw2, DOUBLES(1, 4), 2);
    const hist_column of_events = COLUMN(HIST_PER_EVENT, HIST_I8, int8_t, 2, 7);
    assert_ok(hist_binned_sum(binned, &of_events, sumw, sumw2, 6, HIST_FLOW, NULL));
    assert_doubles(sumw, DOUBLES(0, 7, 0, 0, 2, 2), 6);
    assert_ok(hist_binned_wait(binned));
    hist_binned_free(binned);
}

TEST(mistakes) {
    hist_t *h = HIST(0, unit_bins(1));
    hist_input input = INPUT(VALUES(0));
    hist_binned_t *binned = hist_prebin(h, &input, NULL);
    double a = 7, b = 7;
    const hist_status value = HIST_ERROR_VALUE;
    assert_fails(hist_binned_sum(NULL, NULL, &a, &b, 1, 0, NULL), value, "NULL");
    assert_fails(hist_binned_sum(binned, NULL, &a, NULL, 1, 0, NULL), value, "NULL");
    assert_fails(hist_binned_sum(binned, NULL, &a, &b, 1, HIST_FLOW, NULL), value, "3 bins with");
    assert_fails(hist_binned_sum(binned, NULL, &a, &b, 1, HIST_CLAMP, NULL), value, "flag");
    assert_fails(hist_binned_sum(binned, &(hist_column){.length = 1}, &a, &b, 1, 0, NULL), value,
                 "NULL");
    assert_fails(
        hist_binned_sum(binned, &COLUMN(HIST_PER_EVENT, HIST_F64, double, 1), &a, &b, 1, 0, NULL),
        value, "per entry");
    assert_fails(hist_binned_sum(binned, &LABELS(HIST_PER_ENTRY, "a"), &a, &b, 1, 0, NULL),
                 HIST_ERROR_TYPE, "numbers");
    assert_fails(hist_binned_get_order(binned, (int64_t[2]){0}, 2), value, "1 entries count");
    assert_true(a == 7 && b == 7);
    assert_not_made(hist_prebin(NULL, &input, NULL), value, "NULL");
    assert_not_made(hist_prebin(h, NULL, NULL), value, "NULL");
    input.weights = &VALUES(1);
    input.n_weights = 1;
    assert_not_made(hist_prebin(h, &input, NULL), value, "no weights");
    hist_binned_free(binned);
    hist_binned_free(NULL);
    hist_free(h);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sums_and_order),
                                       cmocka_unit_test(mistakes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
