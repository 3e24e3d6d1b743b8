/* Mistakes that only a C caller can make: NULL, flags, struct sizes and malformed columns. */
#include "bins.h"

static hist_t *h;

static int make(__attribute__((unused)) void **state) {
    h = HIST(0, unit_bins(1));
    return !h || hist_fill(h, DOUBLES(0), NULL, 1);
}

static int check_unchanged(__attribute__((unused)) void **state) {
    assert_counts(h, 0, 1, 0);
    assert_entries(h, 1, 1);
    hist_free(h);
    return 0;
}

/* Each clears the message first, so that an earlier one cannot pass for it. */
#define refused(call, text)                                                                        \
    do {                                                                                           \
        hist_set_last_error(HIST_ERROR_IO, "");                                                    \
        assert_fails(call, HIST_ERROR_VALUE, text);                                                \
    } while (0)
#define unmade(call, text) refused((call) ? HIST_OK : HIST_ERROR_VALUE, text)

TEST(null_axes) {
    hist_axis_t *axis = hist_axis_strings(STRINGS("a"), 1, 0);
    unmade(hist_axis_variable(NULL, 2), "edges is NULL");
    unmade(hist_axis_strings(NULL, 1, 0), "NULL");
    unmade(hist_axis_integers(NULL, 1, 0), "NULL");
    unmade(hist_axis_auto(NULL, NULL, 0, NULL), "NULL");
    refused(hist_axis_set_name(NULL, ""), "axis is NULL");
    refused(hist_axis_set_name(axis, NULL), "name is NULL");
    refused(hist_axis_set_label(NULL, ""), "axis is NULL");
    refused(hist_axis_set_label(axis, NULL), "label is NULL");
    refused(hist_axis_get_edges(NULL, (double[2]){0}, 2), "NULL");
    refused(hist_axis_get_edges(axis, NULL, 2), "NULL");
    refused(hist_axis_get_strings(axis, NULL, 1), "NULL");
    refused(hist_axis_get_integers(NULL, (int64_t[1]){0}, 1), "NULL");
    refused(hist_axis_find(NULL, 0, &(ptrdiff_t){0}), "NULL");
    refused(hist_axis_find(axis, 0, NULL), "NULL");
    unmade(hist_new_nd((hist_axis_t *[]){axis, NULL}, 2, 0), "axis 1 is NULL");
    assert_string_equal(hist_axis_name(NULL), "");
    assert_string_equal(hist_axis_label(NULL), "");
    assert_int_equal(hist_axis_kind_of(NULL) + hist_axis_flags(NULL) + hist_axis_nbins(NULL), 0);
    hist_axis_free(NULL);
    hist_axis_free(axis);
}

TEST(null_histograms) {
    unmade(hist_new(NULL, 2), "NULL");
    unmade(hist_new_2d(DOUBLES(0, 1), 2, NULL, 2), "NULL");
    unmade(hist_new_nd(NULL, 1, 0), "NULL");
    unmade(hist_copy(NULL), "NULL");
    unmade(hist_copy_axis(NULL, 0), "NULL");
    refused(hist_reset(NULL), "NULL");
    refused(hist_rename_axis(NULL, 0, "", ""), "NULL");
    refused(hist_set_title(NULL, ""), "NULL");
    refused(hist_set_title(h, NULL), "NULL");
    refused(hist_get_bins(NULL, NULL, NULL, 0, 0), "NULL");
    refused(hist_set_bins(NULL, DOUBLES(1), NULL, 1, 0), "NULL");
    refused(hist_set_bins(h, NULL, DOUBLES(1), 1, 0), "NULL");
    refused(hist_get_entries(NULL, NULL, NULL), "NULL");
    refused(hist_set_entries(NULL, 0, 0), "NULL");
    refused(hist_scale(NULL, 1), "NULL");
    refused(hist_equal(h, NULL, &(bool){0}), "NULL");
    refused(hist_equal(h, h, NULL), "NULL");
    hist_status (*const pairs[])(hist_t *, const hist_t *) = {hist_merge, hist_subtract,
                                                              hist_multiply, hist_divide};
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        refused(pairs[i](h, NULL), "NULL");
        refused(pairs[i](NULL, h), "NULL");
        refused(pairs[i](NULL, NULL), "NULL");
    }
    assert_string_equal(hist_title(NULL), "");
    assert_int_equal(hist_ndim(NULL) + hist_nbins(NULL, 0) + hist_flags(NULL), 0);
    assert_int_equal(hist_size(NULL, 0), 0);
    hist_free(NULL);
}

TEST(null_descriptions) {
    const hist_attr attr = {"a", .type = HIST_F64};
    size_t n = 7;
    char text[] = "old";
    refused(hist_axis_set_flow(NULL, true, true), "NULL");
    refused(hist_find_string(NULL, 0, "a", &n), "NULL");
    refused(hist_find_string(h, 0, NULL, &n), "NULL");
    refused(hist_find_integer(h, 0, 1, NULL), "NULL");
    refused(hist_set_attr(NULL, &attr), "NULL");
    refused(hist_set_attr(h, NULL), "NULL");
    refused(hist_set_attr(h, &(hist_attr){0}), "NULL");
    refused(hist_set_attr(h, &(hist_attr){"a", .type = HIST_STRING}), "NULL");
    refused(hist_remove_attr(NULL, "a"), "NULL");
    refused(hist_remove_attr(h, NULL), "NULL");
    assert_null(hist_copy_attrs(NULL, &n));
    assert_int_equal(n + hist_revision(NULL) + hist_copy_title(NULL, text, sizeof text), 0);
    assert_string_equal(text, "");
    hist_attrs_free(NULL);
}

TEST(null_operations) {
    const double one[] = {1};
    const hist_place place = {.range = {0, 1}};
    unmade(hist_copy_as(NULL, 0), "NULL");
    unmade(hist_weights(NULL), "NULL");
    unmade(hist_means(NULL), "NULL");
    unmade(hist_broadcast(h, NULL), "NULL");
    unmade(hist_normalize_along(h, NULL, 1, 0), "NULL");
    unmade(hist_project(h, (size_t[]){0}, 1, HIST_FLOW | HIST_NO_FLOW), "flags");
    refused(hist_shift(NULL, 1), "NULL");
    refused(hist_band(h, NULL, NULL, NULL, 0, 0), "NULL");
    refused(hist_band(h, &(hist_variations){0}, NULL, NULL, 0, 0), "size");
    refused(hist_axis_set_bin_labels(NULL, STRINGS("a"), 1), "NULL");
    refused(hist_uhi_count_filled(h, NULL), "NULL");
    refused(hist_uhi_fingerprint(NULL, &(uint64_t){0}), "NULL");
    refused(hist_uhi_get_storage(h, (double *[]){NULL, NULL}, NULL, 3), "NULL");
    refused(hist_uhi_set_storage(h, "int", (size_t[]){3}, (const double *[]){one}, NULL, 3),
            "not empty");
    unmade(hist_sort(NULL, 0), "NULL");
    unmade(hist_unpack(NULL, 100), "NULL");
    refused(hist_pack(NULL, NULL, 0, &(size_t){0}), "NULL");
    refused(hist_pack(h, NULL, 0, NULL), "NULL");
    refused(hist_get_moments(NULL, NULL, NULL, NULL, NULL, 0, 0), "NULL");
    refused(hist_set_moments(NULL, one, one, one, one, 1, 0), "NULL");
    refused(hist_set_moments(h, one, one, NULL, one, 1, 0), "NULL");
    refused(hist_divide_by(NULL, 1), "NULL");
    refused(hist_scale_bins(NULL, one, (size_t[]){1}), "NULL");
    refused(hist_divide_bins(h, one, NULL), "NULL");
    refused(hist_assign_part(NULL, &place, h), "NULL");
    refused(hist_assign_part(h, NULL, h), "NULL");
    refused(hist_assign_part(h, &place, NULL), "NULL");
    refused(hist_split(NULL, 0, NULL, 0), "NULL");
    refused(hist_split(h, 0, NULL, 1), "NULL");
    refused(hist_lookup_columns(NULL, &VALUES(0), 1, (double[1]){0}, NULL, 0), "NULL");
    refused(hist_lookup_columns(h, NULL, 1, (double[1]){0}, NULL, 0), "NULL");
    refused(hist_lookup_columns(h, &VALUES(0), 1, NULL, NULL, 0), "NULL");
}

TEST(null_fills) {
    const double x[] = {0};
    const hist_input input = INPUT(VALUES(0));
    refused(hist_fill(NULL, x, NULL, 1), "NULL");
    refused(hist_fill(h, NULL, x, 1), "NULL");
    refused(hist_fill_gpu(h, NULL, x, 1), "NULL");
    refused(hist_fill_2d(NULL, x, x, NULL, 1), "NULL");
    refused(hist_fill_2d_gpu(NULL, x, x, NULL, 1), "NULL");
    refused(hist_push(NULL, x, 1), "NULL");
    refused(hist_push(h, NULL, 1), "NULL");
    refused(hist_push_atomic(NULL, x, 1), "NULL");
    refused(hist_push_atomic(h, NULL, 1), "NULL");
    refused(hist_fill_columns(h, NULL, NULL), "NULL");
    refused(hist_fill_many(NULL, &input, 1, NULL), "NULL");
    refused(hist_fill_many(&h, NULL, 1, NULL), "NULL");
    refused(hist_fill_many((hist_t *[]){h, NULL}, (hist_input[]){input, input}, 2, NULL),
            "fill 1: the histogram is NULL");
    refused(hist_gpu_count(NULL), "NULL");
    refused(hist_gpu_name(HIST_GPU, NULL, 8), "NULL");
    refused(hist_gpu_name(HIST_CPU, (char[8]){0}, 8), "neither HIST_GPU nor");
    refused(hist_gpu_bincounts(NULL, &input, (double[1]){0}, 1, NULL), "NULL");
    refused(hist_gpu_bincounts(h, &input, NULL, 1, NULL), "NULL");
    unmade(hist_gpu_alloc(8, NULL), "NULL");
    assert_false(hist_gpu_busy(NULL));
    hist_gpu_free(NULL);
}

TEST(unknown_flags) {
    const hist_input input = INPUT(VALUES(0));
    const hist_fill_options options = {.size = sizeof options, .flags = 1U << 31};
    unmade(HIST(HIST_GROW, unit_bins(1)), "flags 0x2");
    refused(hist_get_bins(h, NULL, NULL, 1, HIST_WIDTH), "flags 0x8");
    refused(hist_set_bins(h, DOUBLES(5), NULL, 1, HIST_CLAMP), "flags 0x1");
    refused(hist_fill_columns(h, &input, &options), "flags 0x80000000");
    unmade(hist_axis_auto(input.coords, NULL, 0, &options), "flags");
    assert_int_equal(hist_size(h, HIST_WIDTH), 0);
}

TEST(structs_of_other_sizes) {
    hist_t *other = HIST(0, unit_bins(1));
    hist_input cut_short = INPUT(VALUES(0));
    for (cut_short.size = 0; cut_short.size < sizeof cut_short; cut_short.size++)
        refused(hist_fill_columns(h, &cut_short, NULL), "set it to sizeof(hist_input)");
    refused(hist_fill_many(NULL, NULL, 0, &(hist_fill_options){0}), "sizeof(hist_fill_options)");

    /* A newer, longer one, in an array: it works until it sets a member that we do not know. */
    struct {
        hist_input known;
        size_t unknown;
    } newer[] = {{INPUT(VALUES(0)), 0}, {INPUT(VALUES(1)), 0}};
    newer[0].known.size = newer[1].known.size = sizeof *newer;
    assert_ok(hist_fill_many((hist_t *[]){other, other}, &newer->known, 2, NULL));
    newer[1].unknown = 1;
    refused(hist_fill_many((hist_t *[]){h, h}, &newer->known, 2, NULL), "does not know");
    assert_counts(other, 0, 1, 1);
    hist_free(other);
}

TEST(malformed_inputs) {
    const hist_column x = VALUES(0, 0), three = VALUES(1, 2, 3), pair[] = {x, x};
    const hist_column offsets = COLUMN(0, HIST_I64, int64_t, 0, 2);
    const hist_column too_many_events = {offsets.data, HIST_MAX_EVENTS + 2, .type = HIST_I64};
    const hist_status value = HIST_ERROR_VALUE, type = HIST_ERROR_TYPE;
    const struct {
        hist_input input; /* with no size and no n_coords */
        hist_status status;
        const char *message;
    } cases[] = {
        {{.coords = NULL}, value, "coords is NULL"},
        {{.coords = &(hist_column){x.data, 2, .type = 99}}, type, "unknown type 99"},
        {{.coords = &(hist_column){x.data, 2, .per = 9}}, value, "unknown `per` 9"},
        {{.coords = &(hist_column){x.data, 2, .per = HIST_PER_CALL}}, value, "must be 1, not 2"},
        {{.coords = &(hist_column){x.data, 2, .per = HIST_PER_EVENT}}, value, "no offsets"},
        {{.coords = &(hist_column){x.data, 2, .per = HIST_PER_WEIGHT}}, type, "a category axis"},
        {{.coords = &(hist_column){x.data, .length = SIZE_MAX}}, value, "impossible length"},
        {{.coords = &LABELS(HIST_PER_CALL, "a")}, type, "numbers, not strings"},
        {{.coords = &x, .n_weights = 1}, value, "weights is NULL"},
        {{.coords = &x, .weights = &three, .n_weights = 1}, value, "the weight has 3"},
        {{.coords = &x, .weights = pair, .n_weights = 2}, value, "as many categories"},
        {{.coords = &x, .weights = pair, .n_weights = HIST_MAX_WEIGHTS + 1}, value, "limit"},
        {{.coords = &x, .n_masks = 1}, value, "masks is NULL"},
        {{.coords = &x, .masks = &x, .n_masks = 1}, type, "must be Boolean"},
        {{.coords = &x, .masks = &x, .n_masks = HIST_MAX_MASKS + 1}, value, "limit"},
        {{.coords = &x, .offsets = &x}, type, "must be integers"},
        {{.coords = &x, .offsets = &(hist_column){.type = HIST_I64}}, value, "empty"},
        {{.coords = &three, .offsets = &offsets}, value, "span the 3 entries"},
        {{.coords = &x, .offsets = &too_many_events}, value, "limit"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        hist_input input = cases[i].input;
        input.size = sizeof input;
        input.n_coords = 1;
        assert_fails(hist_fill_columns(h, &input, NULL), cases[i].status, cases[i].message);
    }
}

TEST(too_many_categories) {
    static int32_t labels[HIST_MAX_CATEGORIES + 1];
    for (int32_t i = 0; i <= HIST_MAX_CATEGORIES; i++)
        labels[i] = i;
    hist_t *grows = HIST(0, hist_axis_integers(NULL, 0, HIST_GROW));
    hist_column column = {labels, LENGTH(labels), .type = HIST_I32};
    refused(hist_fill_columns(grows, &INPUT(column), NULL), "limit of 100000");
    column.length--;
    assert_ok(hist_fill_columns(grows, &INPUT(column), NULL));
    refused(hist_push(grows, DOUBLES(-1), 1), "limit of 100000");
    column = COLUMN(HIST_PER_ENTRY, HIST_U64, uint64_t, UINT64_MAX);
    refused(hist_fill_columns(grows, &INPUT(column), NULL), "18446744073709551615");
    assert_entries(grows, HIST_MAX_CATEGORIES, HIST_MAX_CATEGORIES);
    hist_free(grows);
}

#define HARMLESS(test) cmocka_unit_test_setup_teardown(test, make, check_unchanged)

int main(void) {
    const struct CMUnitTest tests[] = {HARMLESS(null_axes),
                                       HARMLESS(null_histograms),
                                       HARMLESS(null_descriptions),
                                       HARMLESS(null_operations),
                                       HARMLESS(null_fills),
                                       HARMLESS(unknown_flags),
                                       HARMLESS(structs_of_other_sizes),
                                       HARMLESS(malformed_inputs),
                                       cmocka_unit_test(too_many_categories)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
