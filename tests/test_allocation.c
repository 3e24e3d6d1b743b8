/* Fails each allocation of each call in turn. The call must report it, leak nothing, change no
 * histogram or file, and then work when it is repeated. */
#include <time.h>

#include "src/histogram.h"
#include "sweep.h"

enum { UUID_BYTES = 16 };

/* The sweep writes thousands of files, none of which must outlast a power cut. */
int __wrap_fsync(__attribute__((unused)) int descriptor) {
    return 0;
}

/* A ROOT file holds the time and a random UUID. With those fixed, equal files have equal bytes. */
time_t __wrap_time(__attribute__((unused)) time_t *also) {
    return 1700000000;
}

int __real_getentropy(void *bytes, size_t n);

int __wrap_getentropy(void *bytes, size_t n) {
    if (n != UUID_BYTES) /* for a temporary file's name, which must be new */
        return __real_getentropy(bytes, n);
    memset(bytes, 7, n);
    return 0;
}

TEST(axes_and_objects) {
    SWEEP_AXIS(hist_axis_regular(3, 0, 1));
    SWEEP_AXIS(hist_axis_log(3, 1, 2));
    SWEEP_AXIS(hist_axis_variable(DOUBLES(0, 1), 2));
    SWEEP_AXIS(hist_axis_strings(STRINGS("b", "a"), 2, 0));
    SWEEP_AXIS(hist_axis_integers((int64_t[]){2, 1}, 2, 0));
    SWEEP_AXIS(hist_axis_auto(&VALUES(1, 5), NULL, 0, NULL));
    SWEEP_AXIS(hist_copy_axis(mixed, 0));
    SWEEP(hist_axis_set_name(axis, "new"));
    SWEEP(hist_axis_set_label(axis, "new"));
    SWEEP_HIST(hist_new(DOUBLES(0, 1), 2));
    SWEEP_HIST(hist_new_2d(DOUBLES(0, 1), 2, DOUBLES(0, 2), 2));
    SWEEP_HIST(hist_new_nd(&axis, 1, 0));
    SWEEP_HIST(hist_copy(mixed));
    SWEEP(hist_rename_axis(line, 0, "new", "new"));
    SWEEP(hist_set_title(line, "new"));
    SWEEP(hist_merge(mixed, wider));
    SWEEP(hist_subtract(mixed, wider));
    SWEEP(hist_divide(mixed, covering));
    assert_true(sweep.round > 10); /* the wrappers are linked in */
}

static hist_status prebin_and_sum(const hist_t *h, const hist_input *input) {
    double sums[2][256];
    int64_t order[2];
    hist_binned_t *binned = hist_prebin(h, input, NULL);
    hist_status status = binned ? hist_binned_get_order(binned, order, 2) : hist_last_status();
    if (!status)
        status = hist_binned_sum(binned, NULL, sums[0], sums[1], hist_size(h, 0), 0, NULL);
    hist_binned_free(binned);
    return status;
}

TEST(fills) {
    static const double zeros[1 << 19];
    const hist_fill_options threads = {.size = sizeof threads, .threads = 2};
    const hist_column integers = COLUMN(HIST_PER_ENTRY, HIST_I32, int32_t, 1, 8);
    hist_input varied = INPUT(LABELS(HIST_PER_WEIGHT, "x", "y"), integers, VALUES(0, 7));
    varied.weights = (hist_column[]){VALUES(1, 2), VALUES(3, 4)};
    varied.n_weights = 2;
    const hist_input inputs[] = {varied, INPUT(VALUES(1)),
                                 INPUT(LABELS(HIST_PER_CALL, "z"), integers, VALUES(1, 2))};
    SWEEP(hist_fill(line, DOUBLES(1), DOUBLES(2), 1));
    SWEEP(hist_fill_2d(plane, DOUBLES(1), DOUBLES(2), NULL, 1));
    SWEEP(hist_push(plane, DOUBLES(1, 2), 3));
    SWEEP(hist_push_atomic(line, DOUBLES(1), 3));
    SWEEP(hist_push(mixed, DOUBLES(0, 77, 1), 3));
    SWEEP(hist_add_string(mixed, 0, "new", NULL));
    SWEEP(prebin_and_sum(mixed, &INPUT(LABELS(HIST_PER_ENTRY, "a", "a"),
                                       COLUMN(HIST_PER_CALL, HIST_I32, int32_t, 1), VALUES(0, 7))));
    SWEEP(hist_fill_columns(line, &INPUT({.data = zeros, .length = LENGTH(zeros)}), &threads));
    SWEEP(hist_fill_columns(mixed, &varied, NULL));
    SWEEP(hist_fill_many((hist_t *[]){mixed, line, mixed}, inputs, 3, NULL));
}

static hist_status draw(const hist_t *h) {
    static char text[HIST_DRAW_SIZE];
    hist_status status = hist_draw(h, 0, text, sizeof text);
    numbers[0] = status ? 0 : (double)strlen(text);
    return status;
}

TEST(operations) {
    const hist_range ranges[] = {{1, 2}, {0, 1}, {0, 2}};
    SWEEP_HIST(hist_slice(mixed, ranges, (size_t[]){1, HIST_SUM, 2}));
    SWEEP_HIST(hist_select(mixed, 0, (size_t[]){1, 0}, 2));
    SWEEP_HIST(hist_rebin(plane, 1, 2));
    SWEEP_HIST(hist_rebin_edges(mixed, 2, DOUBLES(0, 7), 2));
    SWEEP_HIST(hist_restrict(mixed, 2, 0, 5));
    SWEEP_HIST(hist_project(mixed, (size_t[]){2, 0}, 2, HIST_FLOW));
    SWEEP_HIST(hist_transpose(mixed, NULL));
    SWEEP_HIST(hist_normalize(plane, HIST_WIDTH));
    SWEEP_HIST(hist_cumulative(plane, 1, 0));
    SWEEP_HIST(hist_profile(plane, (size_t[]){0}, 1));
    SWEEP_AXIS(hist_bayesian_blocks(line, 0, 0.05));
    SWEEP(hist_sum(mixed, ranges, numbers, NULL));
    SWEEP(hist_assign(mixed, ranges, DOUBLES(8, 9), NULL, 2));
    SWEEP(hist_lookup(plane, DOUBLES(1, 2), 1, numbers, NULL));
    SWEEP(hist_integral(plane, HIST_WIDTH, numbers));
    SWEEP(hist_mean(plane, 1, numbers));
    SWEEP(hist_std(plane, 1, numbers));
    SWEEP(hist_quantile(plane, 1, 0.5, numbers));
    SWEEP(hist_effective_entries(plane, numbers));
    SWEEP(hist_effective_counts(line, numbers, 4, 0));
    SWEEP(hist_significance(line, line, numbers, numbers + 1));
    SWEEP(hist_sample(plane, 1, HIST_UNIFORM, numbers, 4));
    SWEEP(draw(line));
    SWEEP(draw(plane));
    SWEEP(draw(mixed));
}

static hist_status split_off_last(const hist_t *h) {
    hist_t *parts[2];
    hist_status status = hist_split(h, 0, parts, 2);
    if (!status) {
        hist_free(parts[0]);
        made = parts[1];
    }
    return status;
}

TEST(operations_by_label) {
    const hist_place places[] = {{.range = {0, 2}}, {.range = {0, 1}}, {.range = {-1, 4}}};
    const hist_column point[] = {LABELS(HIST_PER_CALL, "b"), VALUES(1), VALUES(-5)};
    hist_t **pairs[][2] = {{&mixed, &wider}, {&exact, &other_exact}, {&profile, &other_profile}};
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        hist_t **h = pairs[i][0], **other = pairs[i][1];
        SWEEP_HIST(hist_group(*h, 0, axis, (size_t[]){1, 1}, 2));
        SWEEP_HIST(hist_sort(*h, 0));
        SWEEP_HIST(hist_fold_flow(*h, 2));
        SWEEP(split_off_last(*h));
        SWEEP(hist_assign_part(*h, places, *other));
        SWEEP(hist_lookup_columns(*h, point, 1, numbers, NULL, HIST_CLAMP));
        if (h == &profile)
            continue;
        SWEEP(hist_multiply(*h, *h));
        SWEEP(hist_scale_bins(*h, DOUBLES(2, 1e30), (size_t[]){2, 1, 1}));
        SWEEP(hist_divide_bins(*h, DOUBLES(2, 3, 4), (size_t[]){1, 1, 3}));
    }
}

static hist_t *through_bytes(const hist_t *h) {
    static char bytes[4096];
    size_t size;
    return hist_pack(h, bytes, sizeof bytes, &size) ? NULL : hist_unpack(bytes, size);
}

static hist_t *through_pieces(const hist_t *h) {
    static char bytes[4096];
    size_t size;
    hist_t *copy =
        hist_pack_piece(h, 0, 2, bytes, sizeof bytes, &size) ? NULL : hist_unpack(bytes, size);
    if (copy && !hist_pack_piece(h, 1, 2, bytes, sizeof bytes, &size) &&
        !hist_unpack_piece(copy, bytes, size))
        return copy;
    hist_free(copy);
    return NULL;
}

static hist_status set_last_block(hist_t *h) {
    size_t key[HIST_MAX_AXES];
    for (size_t k = 0; k < hk_key_length(h->storage); k++)
        key[k] = hist_nbins(h, hk_key_axis(h->storage, k)) - 1;
    return hist_set_blocks(h, key, 1, (double[256]){1e-90, 1e90},
                           2 * (size_t)hk_cells_per_block(h->storage));
}

TEST(attributes_and_bytes) {
    SWEEP_AXIS(hist_axis_integer_range(0, 3));
    SWEEP_AXIS(hist_axis_boolean());
    SWEEP(hist_set_attr(line, &(hist_attr){"first", HIST_I64, .integer = 1}));
    SWEEP(hist_set_attr(exact, &(hist_attr){"year", HIST_STRING, .text = "2024"}));
    SWEEP(hist_set_attr(exact, &(hist_attr){"lumi", HIST_F64, .real = 59.8}));
    SWEEP(hist_remove_attr(exact, "year"));
    SWEEP_HIST(through_bytes(mixed));
    SWEEP_HIST(through_bytes(exact));
    SWEEP_HIST(through_bytes(profile));
    SWEEP(set_last_block(mixed));
    SWEEP(set_last_block(exact));
    SWEEP_HIST(through_pieces(mixed));
    SWEEP_HIST(through_pieces(exact));
}

static hist_status by_projection(hist_status (*operate)(hist_t *, const hist_t *), hist_t *h) {
    hist_t *names = hist_project(h, (size_t[]){0}, 1, 0);
    hist_status status = names ? operate(h, names) : hist_last_status();
    hist_free(names);
    return status;
}

static hist_status add_to_labelled_bins(void) {
    hist_axis_t *cuts = hist_axis_regular(2, 0, 2);
    hist_status status =
        cuts ? hist_axis_set_bin_labels(cuts, STRINGS("b", "a"), 2) : hist_last_status();
    hist_t *bins = status ? NULL : hist_new_nd(&cuts, 1, 0);
    hist_t *part = bins ? hist_project(mixed, (size_t[]){0}, 1, 0) : NULL;
    if (part && !hist_merge(part, bins))
        made = hist_rebin_edges(part, 0, DOUBLES(1, 2), 2);
    hist_free(part);
    hist_free(bins);
    hist_axis_free(cuts);
    return made ? HIST_OK : hist_last_status();
}

TEST(after_the_fill) {
    const hist_systematic source = {HIST_HESSIAN, (size_t[]){1}, 1};
    const hist_variations variations = {sizeof variations, .sources = &source, .n_sources = 1};
    SWEEP(hist_band(exact, &variations, numbers, numbers + 3, 3, 0));
    SWEEP(by_projection(hist_subtract, mixed));
    SWEEP(by_projection(hist_divide, mixed));
    SWEEP(hist_shift(exact, 1));
    SWEEP(add_to_labelled_bins());
    SWEEP_HIST(hist_normalize_along(exact, (size_t[]){2}, 1, 0));
    SWEEP_HIST(hist_means(profile));
}

TEST(exact_sums) {
    SWEEP_HIST(hist_copy(exact));
    SWEEP_HIST(hist_copy_as(exact, 0));
    SWEEP_HIST(hist_copy_as(mixed, HIST_EXACT));
    SWEEP(fill_labels(mixed));
    SWEEP(fill_kind(exact, "z", 7, 1e-60));
    SWEEP(hist_merge(exact, other_exact));
    SWEEP(hist_subtract(exact, other_exact));
    SWEEP(hist_divide(exact, exact_covering));
    SWEEP(hist_scale(exact, 1e50));
    SWEEP(hist_set_bins(exact, DOUBLES(1, 2, 3, 4, 5, 1e70), NULL, 6, 0));
    SWEEP_HIST(hist_project(exact, (size_t[]){2}, 1, 0));
    SWEEP_HIST(hist_normalize(exact, 0));
    SWEEP_HIST(hist_cumulative(exact, 2, 0));
    SWEEP(hist_mean(exact, 2, numbers));
}

TEST(profiles) {
    const double *some = DOUBLES(1, 2, 3, 4, 5, 6);
    SWEEP(fill_kind(profile, "z", 7, 2));
    SWEEP(hist_merge(profile, other_profile));
    SWEEP(hist_set_moments(profile, some, some, some, some, 6, 0));
    SWEEP(hist_get_moments(profile, numbers, NULL, numbers + 6, NULL, 6, 0));
    SWEEP_HIST(hist_weights(profile));
    SWEEP_HIST(hist_project(profile, (size_t[]){0}, 1, 0));
}

static hist_status read_first(const char *path) {
    hist_file_t *file = hist_file_open(path, HIST_FILE_READ);
    const char *const *names;
    size_t n;
    if (file && hist_file_list(file, &names, &n) == HIST_OK)
        made = hist_file_read(file, names[0]);
    hist_file_free(file);
    return made ? HIST_OK : hist_last_status();
}

TEST(files) {
    const hist_events events = {sizeof events, STRINGS("line/edges_1"), .n_coords = 1,
                                .weight = "line/edges_1"};
    SWEEP(hist_save(mixed, "new.h5", "a/b"));
    SWEEP(hist_save(line, "old.h5", "a/b"));
    SWEEP(write_two("old.h5", HIST_FILE_ADD, HIST_OVERWRITE | HIST_UHI));
    SWEEP(write_two("old.h5", HIST_FILE_REPLACE, 0));
    SWEEP_HIST(hist_load("fhist.h5", "a/mixed"));
    SWEEP(read_first("fhist.h5"));
    SWEEP(read_first("uhi.h5"));
    SWEEP(write_kinds("new.h5", exact, profile, 0));
    SWEEP(write_kinds("new.h5", exact, profile, HIST_UHI));
    SWEEP_HIST(hist_load("kinds.h5", "exact"));
    SWEEP_HIST(hist_load("kinds.h5", "profile"));
    SWEEP_HIST(hist_load("other_kinds.h5", "exact"));
    SWEEP_HIST(hist_load("other_kinds.h5", "profile"));
    SWEEP(hist_fill_file(line, "wider.h5", &events, NULL));
}

TEST(root_files) {
    const hist_merge_options options = {.size = sizeof options, .flags = HIST_ALLOW_REPEATS};
    SWEEP(hist_save(mixed, "new.root", "a/b"));
    SWEEP(hist_save(profile, "old.root", "q"));
    SWEEP(hist_merge_files("new.root", STRINGS("kinds.root", "kinds.root"), 2, &options));
    SWEEP_HIST(hist_load("kinds.root", "p/b/1"));
}

/* Skipping bad inputs must not skip one for lack of memory. */
TEST(merges) {
    hist_merge_options options = {.size = sizeof options, .flags = HIST_SKIP_BAD | HIST_OVERWRITE};
    SWEEP(hist_merge_files("old.h5", STRINGS("uhi.h5", "wider.h5"), 2, &options));
    SWEEP(hist_merge_files("new.h5", STRINGS("kinds.h5", "other_kinds.h5"), 2, &options));
    options.jobs = 2;
    SWEEP(hist_merge_files("new.h5", STRINGS("wider.h5", "fhist.h5"), 2, &options));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(axes_and_objects),
        cmocka_unit_test(fills),
        cmocka_unit_test(operations),
        cmocka_unit_test(operations_by_label),
        cmocka_unit_test(attributes_and_bytes),
        cmocka_unit_test(after_the_fill),
        cmocka_unit_test(exact_sums),
        cmocka_unit_test(profiles),
        cmocka_unit_test(files),
        cmocka_unit_test(root_files),
        cmocka_unit_test(merges),
    };
    return cmocka_run_group_tests(tests, write_inputs, leave_scratch);
}
