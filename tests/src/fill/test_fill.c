/* Filling on the CPU, through every door. */
#include "bins.h"

TEST(the_front_door) {
    hist_t *h = hist_new(DOUBLES(0, 1, 2), 3);
    assert_ok(hist_fill(h, DOUBLES(-7, -1e300, -INFINITY, INFINITY, NAN, 2), NULL, 6));
    assert_ok(hist_fill(h, DOUBLES(-0.0, 0.5, 1), DOUBLES(1, -3, 1e-20), 3));
    assert_ok(hist_fill(h, NULL, NULL, 0));
    assert_counts(h, 3, -2, 1e-20, 3);
    assert_sumw2(h, 3, 10, 1e-20 * 1e-20, 3);
    assert_entries(h, 3, 9);
    hist_free(h);

    h = hist_new_2d(DOUBLES(0, 1), 2, DOUBLES(0, 1, 2), 3);
    assert_ok(hist_fill_2d(h, DOUBLES(0, 0, -1), DOUBLES(1, 2, 0), DOUBLES(2, 3, 4), 3));
    assert_fails(hist_fill(h, DOUBLES(0), NULL, 1), HIST_ERROR_VALUE, "2 axes");
    assert_counts(h, 0, 4, 0, 0, 0, 0, 2, 3, 0, 0, 0, 0);
    assert_entries(h, 1, 3);
    hist_free(h);
}

TEST(clamping) {
    hist_t *h = HIST(HIST_CLAMP, unit_bins(2));
    assert_ok(hist_fill(h, DOUBLES(-INFINITY, 2, NAN), NULL, 3));
    assert_ok(hist_push(h, DOUBLES(-1), 10));
    assert_ok(hist_push(h, DOUBLES(NAN), 10));
    assert_counts(h, 0, 11, 1, 0);
    assert_entries(h, 3, 5);
    hist_free(h);
}

TEST(a_push_is_a_fill_of_one) {
    hist_t *pushed = HIST(0, unit_bins(2), hist_axis_log(2, 1, 100)), *filled = hist_copy(pushed);
    const double x[] = {0, 1, 2, -1, NAN, 1}, y[] = {1, 10, 9.99, 0, 5, 100};
    const double w[] = {1, -2, 3, 4, 5, 0};
    for (size_t i = 0; i < LENGTH(x); i++)
        assert_ok((i % 2 ? hist_push : hist_push_atomic)(pushed, DOUBLES(x[i], y[i]), w[i]));
    assert_ok(hist_fill_2d(filled, x, y, w, LENGTH(x)));
    assert_true(are_equal(pushed, filled));
    assert_entries(pushed, 2, 6);
    hist_free(pushed);
    hist_free(filled);
}

TEST(a_push_takes_whole_numbers_as_categories) {
    hist_t *h = HIST(0, hist_axis_integers(NULL, 0, HIST_GROW));
    assert_ok(hist_push(h, DOUBLES(13), 1));
    assert_ok(hist_push_atomic(h, DOUBLES(-11), 2));
    assert_ok(hist_push(h, DOUBLES(13), 4));
    assert_fails(hist_push(h, DOUBLES(0.5), 1), HIST_ERROR_TYPE, "integer categories");
    assert_fails(hist_push(h, DOUBLES(NAN), 1), HIST_ERROR_TYPE, "integer categories");
    assert_counts(h, 5, 2);
    hist_free(h);
}

TEST(every_type_and_stride_reads_as_its_doubles) {
    const uint32_t entry = HIST_PER_ENTRY;
    const double rows[][2] = {{1, 9}, {0, 9}, {1, 9}};
    char unaligned[1 + sizeof rows];
    memcpy(unaligned + 1, rows, sizeof rows);
    const hist_column columns[] = {
        COLUMN(entry, HIST_F32, float, 1, 0, 1),
        COLUMN(entry, HIST_F16, uint16_t, 0x3c00, 0, 0x3c00),
        COLUMN(entry, HIST_BF16, uint16_t, 0x3f80, 0, 0x3f80),
        COLUMN(entry, HIST_LONG_DOUBLE, long double, 1, 0, 1),
        COLUMN(entry, HIST_I8, int8_t, 1, 0, 1),
        COLUMN(entry, HIST_I16, int16_t, 1, 0, 1),
        COLUMN(entry, HIST_I32, int32_t, 1, 0, 1),
        COLUMN(entry, HIST_I64, int64_t, 1, 0, 1),
        COLUMN(entry, HIST_U8, uint8_t, 1, 0, 1),
        COLUMN(entry, HIST_U16, uint16_t, 1, 0, 1),
        COLUMN(entry, HIST_U32, uint32_t, 1, 0, 1),
        COLUMN(entry, HIST_U64, uint64_t, 1, 0, 1),
        COLUMN(entry, HIST_BOOL, uint8_t, 1, 0, 200),
        COLUMN(entry, HIST_NOT_BOOL, uint8_t, 0, 7, 0),
        COLUMN(entry, HIST_I16 | HIST_BYTE_SWAPPED, int16_t, 256, 0, 256),
        {.data = rows, .length = 3, .stride = sizeof *rows},
        {.data = rows[2], .length = 3, .stride = -(ptrdiff_t)sizeof *rows},
        {.data = unaligned + 1, .length = 3, .stride = sizeof *rows}};
    const hist_column twos = {.data = DOUBLES(2), .length = 3, .stride = HIST_REPEAT};
    for (size_t i = 0; i < LENGTH(columns); i++) {
        hist_t *h = HIST(0, unit_bins(2));
        hist_input input = INPUT(columns[i]);
        assert_ok(hist_fill_columns(h, &input, NULL));
        input = (hist_input){sizeof input, &twos, 1, .weights = &columns[i], .n_weights = 1};
        assert_ok(hist_fill_columns(h, &input, NULL));
        assert_counts(h, 0, 1, 2, 2);
        hist_free(h);
    }
}

TEST(jagged_entries_take_their_events_weights_and_masks) {
    hist_t *h = HIST(0, hist_axis_strings(NULL, 0, HIST_GROW), unit_bins(2));
    hist_input input = INPUT(LABELS(HIST_PER_WEIGHT, "nominal", "up"), VALUES(0, 1, 5, 0, 1, 1));
    input.offsets = &COLUMN(0, HIST_I32, int32_t, 10, 13, 13, 14, 16);
    input.weights = (hist_column[]){COLUMN(HIST_PER_EVENT, HIST_F32, float, 2, 99, 99, 3),
                                    COLUMN(HIST_PER_CALL, HIST_F64, double, 10)};
    input.masks = (hist_column[]){COLUMN(HIST_PER_EVENT, HIST_BOOL, bool, 1, 1, 0, 1),
                                  COLUMN(HIST_PER_ENTRY, HIST_NOT_BOOL, bool, 0, 0, 0, 0, 0, 1)};
    input.n_weights = input.n_masks = 2;
    assert_ok(hist_fill_columns(h, &input, NULL));
    input.offsets = &COLUMN(0, HIST_I32, int32_t, 0, 3, 2, 4, 6);
    assert_fails(hist_fill_columns(h, &input, NULL), HIST_ERROR_VALUE, "offset 2 is 2 after 3");
    input.offsets = &COLUMN(0, HIST_U64, uint64_t, 0, 3, 3, 4, 7);
    assert_fails(hist_fill_columns(h, &input, NULL), HIST_ERROR_VALUE, "span the 6 entries");
    assert_counts(h, 0, 2, 5, 2, 0, 10, 20, 10);
    assert_entries(h, 6, 8);
    hist_free(h);
}

TEST(new_categories_come_in_rising_order_and_never_from_masked_entries) {
    hist_t *h = HIST(0, hist_axis_integers((int64_t[]){5}, 1, HIST_GROW));
    hist_input input = INPUT(COLUMN(HIST_PER_ENTRY, HIST_I16, int16_t, 9, -2, 5, 77, 9));
    input.masks = &COLUMN(HIST_PER_ENTRY, HIST_BOOL, bool, 1, 1, 1, 0, 1);
    input.n_masks = 1;
    assert_ok(hist_fill_columns(h, &input, NULL));
    assert_counts(h, 1, 1, 2);
    hist_axis_t *axis = hist_copy_axis(h, 0);
    int64_t found[3];
    assert_ok(hist_axis_get_integers(axis, found, 3));
    assert_memory_equal(found, ((int64_t[]){5, -2, 9}), sizeof found);
    hist_axis_free(axis);
    hist_free(h);
}

TEST(many_fills_happen_all_or_none) {
    hist_t *grows = HIST(0, hist_axis_strings(NULL, 0, HIST_GROW), unit_bins(1));
    hist_t *fixed = HIST(0, hist_axis_strings(STRINGS("a"), 1, 0));
    hist_t *hists[] = {grows, grows, fixed};
    hist_input inputs[] = {INPUT(LABELS(HIST_PER_CALL, "x"), VALUES(0, 0, 1)),
                           INPUT(LABELS(HIST_PER_CALL, "y"), VALUES(-1)),
                           INPUT(LABELS(HIST_PER_CALL, "b"))};
    assert_fails(hist_fill_many(hists, inputs, 3, NULL), HIST_ERROR_NO_NAME, "fill 2: axis 0");
    assert_int_equal(hist_nbins(grows, 0), 0);
    assert_entries(grows, 0, 0);
    inputs[2] = INPUT(LABELS(HIST_PER_CALL, "a"));
    assert_ok(hist_fill_many(hists, inputs, 3, NULL));
    assert_ok(hist_fill_many(NULL, NULL, 0, NULL));
    assert_counts(grows, 0, 2, 1, 1, 0, 0);
    assert_counts(fixed, 1);
    hist_free(grows);
    hist_free(fixed);
}

/* Small and large histograms share the work among threads in different ways. */
TEST(threads_lose_no_entry) {
    enum { N = 1 << 20 };
    static double x[N];
    for (size_t nbins = 4; nbins <= N; nbins *= 512) {
        hist_t *h = HIST(0, unit_bins(nbins));
        for (size_t i = 0; i < N; i++)
            x[i] = (double)(i % nbins);
        const hist_input input = INPUT({.data = x, .length = N});
        const hist_fill_options options = {.size = sizeof options, .threads = 3};
        assert_ok(hist_fill_columns(h, &input, &options));
        assert_ok(hist_get_bins(h, x, NULL, nbins, 0));
        for (size_t i = 0; i < nbins; i++)
            assert_true(x[i] * (double)nbins == N);
        assert_entries(h, N, N);
        hist_free(h);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_front_door),
        cmocka_unit_test(clamping),
        cmocka_unit_test(a_push_is_a_fill_of_one),
        cmocka_unit_test(a_push_takes_whole_numbers_as_categories),
        cmocka_unit_test(every_type_and_stride_reads_as_its_doubles),
        cmocka_unit_test(jagged_entries_take_their_events_weights_and_masks),
        cmocka_unit_test(new_categories_come_in_rising_order_and_never_from_masked_entries),
        cmocka_unit_test(many_fills_happen_all_or_none),
        cmocka_unit_test(threads_lose_no_entry)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
