/* A category for each entry: as strings, and as codes with a dictionary. */
#include <stdio.h>

#include "bins.h"

#define CODES(...) COLUMN(HIST_PER_ENTRY, HIST_I32, int32_t, __VA_ARGS__)
#define DICTIONARY(...) LABELS(0, __VA_ARGS__)
#define KEEP(...) COLUMN(HIST_PER_ENTRY, HIST_BOOL, bool, __VA_ARGS__)

static hist_t *growing(void) {
    return HIST(0, hist_axis_strings(NULL, 0, HIST_GROW));
}

/* `expected` has a space after each label. */
static void assert_labels(const hist_t *h, const char *expected) {
    hist_axis_t *axis = hist_copy_axis(h, 0);
    const char *labels[16];
    char found[128] = "";
    assert_ok(hist_axis_get_strings(axis, labels, hist_axis_nbins(axis)));
    for (size_t i = 0, at = 0; i < hist_axis_nbins(axis); i++)
        at += (size_t)snprintf(found + at, sizeof found - at, "%s ", labels[i]);
    assert_string_equal(found, expected);
    hist_axis_free(axis);
}

static hist_status fill_codes(hist_t *h, hist_column codes, hist_column dictionary) {
    hist_input input = INPUT(codes);
    input.dictionaries = &dictionary;
    return hist_fill_columns(h, &input, NULL);
}

TEST(a_string_for_each_entry) {
    hist_t *h = growing();
    const char other_mu[] = "mu";
    assert_ok(hist_fill_columns(h, &INPUT(LABELS(0, "mu", "e", other_mu, "")), NULL));
    assert_labels(h, " e mu ");
    assert_counts(h, 1, 1, 2);

    hist_input masked = INPUT(LABELS(0, "tau", NULL, "e", "unused", "b", "tau"));
    masked.masks = &KEEP(1, 0, 1, 0, 1, 1);
    masked.n_masks = 1;
    assert_ok(hist_fill_columns(h, &masked, NULL));
    assert_labels(h, " e mu b tau ");
    assert_counts(h, 1, 2, 2, 1, 2);

    masked.masks = &KEEP(1, 1, 1, 1, 1, 1);
    assert_fails(hist_fill_columns(h, &masked, NULL), HIST_ERROR_VALUE, "axis 0 is NULL");
    assert_ok(hist_fill_columns(h, &INPUT({.type = HIST_STRING}), NULL));
    assert_labels(h, " e mu b tau ");
    assert_entries(h, 8, 8);
    hist_free(h);
}

TEST(a_string_for_each_event) {
    hist_t *h = HIST(0, hist_axis_strings(NULL, 0, HIST_GROW), unit_bins(1));
    hist_input input = INPUT(LABELS(HIST_PER_EVENT, "mu", "empty", "e"), VALUES(0, 5, 0));
    input.offsets = &CODES(0, 2, 2, 3);
    assert_ok(hist_fill_columns(h, &input, NULL));
    assert_labels(h, "e mu ");
    assert_counts(h, 0, 1, 0, 0, 1, 1);
    hist_free(h);
}

TEST(codes_add_the_used_labels_in_rising_order) {
    hist_t *h = growing();
    assert_ok(fill_codes(h, CODES(0, 3, 0), DICTIONARY("mu", "unused", NULL, "e")));
    assert_labels(h, "e mu ");
    assert_counts(h, 1, 2);
    hist_column one = COLUMN(HIST_PER_CALL, HIST_U8, uint8_t, 1);
    assert_ok(fill_codes(h, one, DICTIONARY("unused", "e")));
    assert_counts(h, 2, 2);
    hist_free(h);

    h = HIST(0, hist_axis_integers(NULL, 0, HIST_GROW));
    assert_ok(fill_codes(h, CODES(0, 1, 2, 2), COLUMN(0, HIST_I16, int16_t, 13, -11, 13, 22)));
    size_t bin;
    assert_ok(hist_find_integer(h, 0, -11, &bin));
    assert_int_equal(bin, 0);
    assert_counts(h, 1, 3);
    hist_free(h);
}

/* The steps give consecutive codes, a table and a hash table. The blocks are too large for threads
 * to have copies, so each thread owns some. */
TEST(codes_of_one_label_share_its_bins) {
    enum { N = 1 << 20, N_CODES = 8, FARTHEST = 20000, NBINS = 1 << 19 };
    static const char *labels[N_CODES * FARTHEST];
    static int32_t codes[N];
    const int32_t steps[] = {1, 3, FARTHEST};
    for (size_t s = 0; s < LENGTH(steps); s++) {
        for (int32_t i = 0; i < N; i++) {
            codes[i] = i % N_CODES * steps[s];
            labels[codes[i]] = i % 4 ? "b" : "a";
        }
        hist_t *h = HIST(0, hist_axis_strings(NULL, 0, HIST_GROW), unit_bins(NBINS));
        hist_input input =
            INPUT({codes, N, .type = HIST_I32}, {DOUBLES(7), N, .stride = HIST_REPEAT});
        input.dictionaries = (hist_column[]){{labels, LENGTH(labels), .type = HIST_STRING}, {0}};
        const hist_fill_options options = {.size = sizeof options, .threads = 4};
        assert_ok(hist_fill_columns(h, &input, &options));
        assert_labels(h, "a b ");
        double counts[2];
        assert_ok(hist_get_bin(h, (ptrdiff_t[]){0, 7}, &counts[0], NULL));
        assert_ok(hist_get_bin(h, (ptrdiff_t[]){1, 7}, &counts[1], NULL));
        assert_doubles(counts, DOUBLES(0.25 * N, 0.75 * N), 2);
        hist_free(h);
    }
}

TEST(more_codes_than_an_axis_has_categories) {
    enum { N = 2 * HIST_MAX_CATEGORIES };
    static int32_t codes[N];
    for (int32_t i = 0; i < N; i++)
        codes[i] = i;
    hist_t *h = growing();
    hist_column column = {codes, N, .type = HIST_I32};
    hist_column dictionary = {STRINGS("a"), N, HIST_REPEAT, .type = HIST_STRING};
    assert_ok(fill_codes(h, column, dictionary));
    dictionary.length = 5;
    assert_fails(fill_codes(h, column, dictionary), HIST_ERROR_VALUE, "outside its dictionary");
    assert_counts(h, N);
    hist_free(h);
}

TEST(mistakes_change_nothing) {
    hist_t *h = growing(), *edges = HIST(0, unit_bins(1));
    hist_t *fixed = HIST(0, hist_axis_strings(STRINGS("a"), 1, 0));
    const hist_column ab = DICTIONARY("a", "b"), one = COLUMN(HIST_PER_CALL, HIST_I8, int8_t, 2);
    const hist_status value = HIST_ERROR_VALUE, type = HIST_ERROR_TYPE;
    assert_fails(fill_codes(h, CODES(0, 2), ab), value, "code 2, but its dictionary has 2");
    assert_fails(fill_codes(h, CODES(0, -1), ab), value, "the code -1");
    assert_fails(fill_codes(h, one, ab), value, "the code 2");
    assert_fails(fill_codes(h, CODES(0, 1), DICTIONARY("a", NULL)), value, "is NULL");
    assert_fails(fill_codes(h, VALUES(0), ab), type, "codes must be integers");
    assert_fails(fill_codes(h, ab, ab), type, "codes must be integers");
    assert_fails(fill_codes(h, CODES(0), CODES(7)), type, "has string categories");
    assert_fails(fill_codes(h, CODES(0), (hist_column){"", 1, .type = 99}), type, "unknown type");
    assert_fails(fill_codes(edges, CODES(0), CODES(7)), type, "not a dictionary");
    assert_fails(fill_codes(fixed, CODES(0, 1), ab), HIST_ERROR_NO_NAME, "no category \"b\"");
    assert_labels(h, "");
    assert_entries(h, 0, 0);
    assert_ok(fill_codes(fixed, CODES(0, 0), ab));
    assert_counts(fixed, 2);
    hist_free(h);
    hist_free(edges);
    hist_free(fixed);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_string_for_each_entry),
                                       cmocka_unit_test(a_string_for_each_event),
                                       cmocka_unit_test(codes_add_the_used_labels_in_rising_order),
                                       cmocka_unit_test(codes_of_one_label_share_its_bins),
                                       cmocka_unit_test(more_codes_than_an_axis_has_categories),
                                       cmocka_unit_test(mistakes_change_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
