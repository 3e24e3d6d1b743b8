/* Pushes, held to fills of the same entries. */
#include "bins.h"

enum { N = 6000 };

static const char *const NAMES[] = {"c", "a", "b"};

static hist_t *empty(unsigned flags) {
    hist_axis_t *flowless = hist_axis_log(3, 1, 8);
    assert_ok(hist_axis_set_flow(flowless, false, flags & HIST_CLAMP));
    return HIST(flags, unit_bins(3), hist_axis_strings(NAMES, 3, 0), flowless,
                hist_axis_integers(NULL, 0, HIST_GROW));
}

static void fill_one(hist_t *h, const double *x, double w) {
    const uint32_t call = HIST_PER_CALL;
    hist_input input = INPUT(VALUES(x[0]), LABELS(call, NAMES[(int)x[1]]), VALUES(x[2]),
                             COLUMN(call, HIST_I64, int64_t, (int64_t)x[3]));
    input.weights = &VALUES(w);
    input.n_weights = 1;
    input.value = hist_flags(h) & HIST_PROFILE ? &VALUES(x[4]) : NULL;
    assert_ok(hist_fill_columns(h, &input, NULL));
}

/* Calls that move, widen or clear the cells behind the pushes' back. */
static void disturb(hist_t *h, size_t i) {
    if (i == N / 10)
        assert_ok(hist_reset(h));
    if (i % 701 == 0 && i < N / 4)
        fill_one(h, DOUBLES(1, 1, 2, 1000 + (double)i, 3), ldexp(1, (int)(i % 200)));
    if (i == N / 5)
        assert_ok(hist_merge(h, h));
    if (i % 1000 == 0)
        assert_ok(hist_add_integer(h, 3, -(int64_t)i, NULL));
}

static void assert_same(const hist_t *a, const hist_t *b) {
    size_t n = hist_size(a, HIST_FLOW);
    double *bins = calloc(2 * n, sizeof *bins), *theirs = calloc(2 * n, sizeof *bins);
    assert_ok(hist_get_bins(a, bins, bins + n, n, HIST_FLOW));
    assert_ok(hist_get_bins(b, theirs, theirs + n, n, HIST_FLOW));
    for (size_t i = 0; i < 2 * n; i++)
        if (hist_flags(a) & HIST_PROFILE && fabs(bins[i] - theirs[i]) <= 1e-9)
            bins[i] = theirs[i];
    assert_doubles(bins, theirs, 2 * n);
    uint64_t nentries = 0, nfills = 0;
    assert_ok(hist_get_entries(b, &nentries, &nfills));
    assert_entries(a, nentries, nfills);
    free(bins);
    free(theirs);
}

TEST(every_kind_takes_pushes_as_fills) {
    const unsigned kinds[] = {0, HIST_CLAMP, HIST_PROFILE, HIST_EXACT, HIST_EXACT | HIST_CLAMP};
    const double labels[] = {0, -1, 7, 0x1p31, -0x1p31, 0x1p32 + 7, 0x1p62};
    srand48(1);
    for (size_t k = 0; k < LENGTH(kinds); k++) {
        hist_t *pushed = empty(kinds[k]), *filled = empty(kinds[k]);
        for (size_t i = 0; i < N; i++) {
            double x[] = {i % 50 ? 5 * drand48() - 1 : NAN, (double)(lrand48() % 3), 10 * drand48(),
                          i % 2 ? labels[lrand48() % 7] : (double)(lrand48() % 20), drand48()};
            double w = (double)(lrand48() % 8);
            if (kinds[k] & HIST_EXACT)
                w = i == N - 9 ? INFINITY : ldexp(w - 2.1, (int)(lrand48() % (1 + i / 3) - i / 6));
            disturb(pushed, i);
            disturb(filled, i);
            assert_ok((i % 9 ? hist_push : hist_push_atomic)(pushed, x, w));
            fill_one(filled, x, w);
        }
        assert_same(pushed, filled);
        hist_free(pushed);
        hist_free(filled);
    }
}

TEST(exact_cells_make_room_for_many_equal_weights) {
    hist_t *h = HIST(HIST_EXACT, unit_bins(1));
    for (size_t i = 0; i < 1 << 20; i++)
        assert_ok(hist_push(h, DOUBLES(0), 0x1p30));
    assert_counts(h, 0, 0x1p50, 0);
    assert_sumw2(h, 0, 0x1p80, 0);
    hist_free(h);
}

TEST(nan_counts_only_in_nfills_where_there_is_no_overflow) {
    hist_t *h = HIST(HIST_CLAMP, unit_bins(2));
    assert_ok(hist_push(h, DOUBLES(9), 1));
    assert_ok(hist_push(h, DOUBLES(NAN), 2));
    assert_ok(hist_push_atomic(h, DOUBLES(NAN), 4));
    assert_counts(h, 0, 0, 1, 0);
    assert_entries(h, 1, 3);
    hist_free(h);
}

TEST(a_string_is_added_first_and_then_given_by_its_bin) {
    hist_t *h = HIST(0, hist_axis_strings(NULL, 0, HIST_GROW));
    size_t bin = 9;
    assert_fails(hist_push(h, DOUBLES(0), 1), HIST_ERROR_VALUE, "hist_add_string");
    for (size_t i = 0; i < 6; i++) {
        assert_ok(hist_add_string(h, 0, NAMES[i % 3], &bin));
        assert_int_equal(bin, i % 3);
        assert_ok(hist_push(h, DOUBLES((double)bin), (double)i));
    }
    const double wrong[] = {-1, 3, 0.5, NAN, 1e300};
    for (size_t i = 0; i < LENGTH(wrong); i++)
        assert_fails(hist_push(h, &wrong[i], 1), HIST_ERROR_VALUE, "no bin");
    assert_counts(h, 3, 5, 7);
    assert_entries(h, 6, 6);
    hist_free(h);
}

TEST(a_refused_push_or_label_adds_nothing) {
    hist_t *h = HIST(0, hist_axis_integers(NULL, 0, HIST_GROW), hist_axis_strings(NAMES, 1, 0),
                     hist_axis_boolean(), unit_bins(1));
    assert_fails(hist_push(h, DOUBLES(5, 1, 0, 0), 1), HIST_ERROR_VALUE, "no bin 1");
    assert_fails(hist_push(h, DOUBLES(5, 0, 2, 0), 1), HIST_ERROR_NO_NAME, "no category 2");
    assert_fails(hist_add_string(h, 1, "new", NULL), HIST_ERROR_NO_NAME, "does not grow");
    assert_fails(hist_add_string(h, 1, NULL, NULL), HIST_ERROR_VALUE, "NULL");
    assert_fails(hist_add_string(h, 0, "a", NULL), HIST_ERROR_TYPE, "no string categories");
    assert_fails(hist_add_integer(h, 3, 1, NULL), HIST_ERROR_TYPE, "no integer categories");
    assert_fails(hist_add_integer(h, 4, 1, NULL), HIST_ERROR_VALUE, "no axis 4");
    assert_fails(hist_add_integer(NULL, 0, 1, NULL), HIST_ERROR_VALUE, "NULL");
    assert_int_equal(hist_nbins(h, 0), 0);
    assert_entries(h, 0, 0);
    hist_free(h);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_takes_pushes_as_fills),
        cmocka_unit_test(exact_cells_make_room_for_many_equal_weights),
        cmocka_unit_test(nan_counts_only_in_nfills_where_there_is_no_overflow),
        cmocka_unit_test(a_string_is_added_first_and_then_given_by_its_bin),
        cmocka_unit_test(a_refused_push_or_label_adds_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
