/* Fails each allocation of each call in turn. The call must report it, leak nothing, change no
 * histogram or file, and then work when it is repeated. */
#include <glob.h>

#include "bins.h"
#include "failing_malloc.h"
#include "folder.h"
#include "src/histogram.h"

/* What the calls work on. `mixed` has growing strings, growing integers and uneven edges. */
static hist_t *line, *plane, *mixed, *wider;
/* With the axes of `mixed`, and the last two with those of `wider`. */
static hist_t *exact, *profile, *other_exact, *other_profile;
static hist_axis_t *axis;
/* What they make. */
static hist_t *made;
static hist_axis_t *made_axis;
static double numbers[64];

static hist_t *dressed(hist_t *h) {
    static const double counts[64] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    assert_ok(hist_set_bins(h, counts, NULL, hist_size(h, HIST_FLOW), HIST_FLOW));
    assert_ok(hist_set_entries(h, 5, 7));
    assert_ok(hist_set_title(h, "title"));
    assert_ok(hist_rename_axis(h, 0, "name", "label"));
    return h;
}

static hist_t *with_categories(const char *string, int64_t integer) {
    return dressed(HIST(0, hist_axis_strings(STRINGS("a", string), 2, HIST_GROW),
                        hist_axis_integers(&integer, 1, HIST_GROW),
                        hist_axis_variable(DOUBLES(0, 1, 7, 7.5), 4)));
}

/* Two entries. A weight far from 1 widens exact cells. */
static hist_status fill_kind(hist_t *h, const char *string, int64_t integer, double weight) {
    hist_input input = INPUT(LABELS(HIST_PER_CALL, string),
                             COLUMN(HIST_PER_CALL, HIST_I64, int64_t, integer), VALUES(0, 9));
    const hist_column weights = VALUES(1, weight), value = VALUES(3, 4);
    input.weights = &weights;
    input.n_weights = 1;
    input.value = hist_flags(h) & HIST_PROFILE ? &value : NULL;
    return hist_fill_columns(h, &input, NULL);
}

/* A string for each entry, and integers as codes in a list that repeats one. */
static hist_status fill_labels(hist_t *h) {
    hist_input input = INPUT(LABELS(HIST_PER_ENTRY, "new", "a", "newer"),
                             COLUMN(HIST_PER_ENTRY, HIST_I8, int8_t, 2, 0, 1), VALUES(0, 2, 9));
    const hist_column lists[3] = {[1] = COLUMN(HIST_PER_ENTRY, HIST_I64, int64_t, 8, 1, 8)};
    input.dictionaries = lists;
    return hist_fill_columns(h, &input, NULL);
}

static hist_t *of_kind(unsigned flags, const char *string, int64_t integer, double weight) {
    hist_t *h = HIST(flags, hist_axis_strings(STRINGS("a", string), 2, HIST_GROW),
                     hist_axis_integers(&integer, 1, HIST_GROW),
                     hist_axis_variable(DOUBLES(0, 1, 7, 7.5), 4));
    assert_ok(fill_kind(h, string, integer, weight));
    assert_ok(hist_set_attr(h, &(hist_attr){"year", HIST_STRING, .text = "2018"}));
    return h;
}

static void make_objects(void) {
    line = dressed(HIST(0, unit_bins(4)));
    plane = dressed(HIST(0, unit_bins(2), hist_axis_log(4, 1, 1e4)));
    mixed = with_categories("b", 1);
    wider = with_categories("c", 2);
    exact = of_kind(HIST_EXACT, "b", 1, 0.1);
    profile = of_kind(HIST_PROFILE, "b", 1, 2);
    other_exact = of_kind(HIST_EXACT, "c", 2, 1e40);
    other_profile = of_kind(HIST_PROFILE, "c", 2, 3);
    axis = hist_copy_axis(mixed, 0);
    made = NULL;
    made_axis = NULL;
    memset(numbers, 0, sizeof numbers);
}

static void free_objects(void) {
    hist_t *hists[] = {line, plane, mixed, wider, exact, profile, other_exact, other_profile, made};
    for (size_t i = 0; i < LENGTH(hists); i++)
        hist_free(hists[i]);
    hist_axis_free(axis);
    hist_axis_free(made_axis);
}

/* ---- A digest of everything that a caller can see ---- */

static uint64_t digest;

static void mix(const void *bytes, size_t n) {
    for (size_t i = 0; i < n; i++)
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
}

static void mix_text(const char *text) {
    mix(text, strlen(text) + 1);
}

static void mix_axis(const hist_axis_t *a) {
    double edges[64] = {0};
    int64_t integers[64] = {0};
    const char *strings[64];
    size_t nbins = hist_axis_nbins(a);
    hist_axis_get_edges(a, edges, nbins + 1);
    hist_axis_get_integers(a, integers, nbins);
    for (size_t i = 0; i < nbins && !hist_axis_get_strings(a, strings, nbins); i++)
        mix_text(strings[i]);
    mix(edges, sizeof edges);
    mix(integers, sizeof integers);
    mix_text(hist_axis_name(a));
    mix_text(hist_axis_label(a));
}

static void mix_hist(const hist_t *h) {
    double bins[2][128] = {0};
    uint64_t entries[2] = {0};
    assert_in_range(hist_size(h, HIST_FLOW), 0, LENGTH(*bins));
    hist_get_bins(h, bins[0], bins[1], hist_size(h, HIST_FLOW), HIST_FLOW);
    hist_get_entries(h, &entries[0], &entries[1]);
    mix(bins, sizeof bins);
    mix(entries, sizeof entries);
    mix_text(hist_title(h));
    size_t n_attrs = 0;
    const hist_attr *attrs = h ? hist_copy_attrs(h, &n_attrs) : NULL;
    for (size_t i = 0; i < n_attrs; i++) {
        mix_text(attrs[i].name);
        mix_text(attrs[i].type == HIST_STRING ? attrs[i].text : "");
    }
    hist_attrs_free(attrs);
    mix(&(unsigned){hist_flags(h)}, sizeof(unsigned));
    for (size_t a = 0; a < hist_ndim(h); a++) {
        hist_axis_t *copy = hist_copy_axis(h, a);
        mix_axis(copy);
        hist_axis_free(copy);
    }
}

/* Hidden files too, so that a temporary one that is left behind shows. */
static void mix_folder(void) {
    glob_t paths;
    assert_int_equal(glob("*", GLOB_PERIOD, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        char bytes[4096];
        FILE *file = fopen(paths.gl_pathv[i], "rb");
        mix_text(paths.gl_pathv[i]);
        for (size_t n; (n = fread(bytes, 1, sizeof bytes, file));)
            mix(bytes, n);
        fclose(file);
    }
    globfree(&paths);
}

static uint64_t visible_state(void) {
    const hist_t *hists[] = {line,    plane,       mixed,         wider, exact,
                             profile, other_exact, other_profile, made};
    digest = 0;
    for (size_t i = 0; i < LENGTH(hists); i++)
        mix_hist(hists[i]);
    mix_axis(axis);
    mix_axis(made_axis);
    mix(numbers, sizeof numbers);
    mix_folder();
    return digest;
}

/* ---- The sweep ---- */

static size_t open_files(void) {
    glob_t paths;
    assert_int_equal(glob("/proc/self/fd/*", 0, NULL, &paths), 0);
    size_t n = paths.gl_pathc;
    globfree(&paths);
    return n;
}

static hist_status write_two(const char *path, hist_file_mode mode, unsigned flags) {
    hist_file_t *file = hist_file_open(path, mode);
    bool failed = !file || hist_file_write(file, mixed, "a/mixed", flags) ||
                  hist_file_write(file, plane, "plane", flags) || hist_file_commit(file);
    hist_file_free(file);
    return failed ? hist_last_status() : HIST_OK;
}

static hist_status write_kinds(const char *path, const hist_t *sums, const hist_t *means,
                               unsigned flags) {
    hist_file_t *file = hist_file_open(path, HIST_FILE_CREATE);
    bool failed = !file || hist_file_write(file, sums, "exact", flags) ||
                  hist_file_write(file, means, "profile", flags) || hist_file_commit(file);
    hist_file_free(file);
    return failed ? hist_last_status() : HIST_OK;
}

/* Calls write only to these two. The second is always there before. */
static void restore_outputs(void) {
    unlink("new.h5");
    unlink("old.h5");
    assert_int_equal(link("fhist.h5", "old.h5"), 0);
}

static int write_inputs(void **state) {
    if (enter_scratch(state))
        return 1;
    make_objects();
    bool failed = write_two("fhist.h5", HIST_FILE_CREATE, 0) ||
                  write_two("uhi.h5", HIST_FILE_CREATE, HIST_UHI) ||
                  hist_save(wider, "wider.h5", "a/mixed") || hist_save(line, "wider.h5", "line") ||
                  write_kinds("kinds.h5", exact, profile, 0) ||
                  write_kinds("other_kinds.h5", other_exact, other_profile, HIST_UHI);
    free_objects();
    return failed;
}

static struct {
    const char *call;
    long round; /* the allocation to fail; round -1 fails none, and shows the right result */
    uint64_t before, after;
    size_t blocks, files;
    bool failed_one;
} sweep;

static void require(bool holds, const char *what) {
    if (!holds)
        fail_msg("%s, with allocation %ld failed: %s", sweep.call, sweep.round, what);
}

static void begin_round(void) {
    sweep.blocks = live_blocks();
    sweep.files = open_files();
    restore_outputs();
    make_objects();
    sweep.before = visible_state();
    hist_set_last_error(HIST_ERROR_VALUE, "the call set no error");
    fail_allocation(sweep.round);
}

/* Whether the call failed, as it may only if an allocation did. */
static bool must_repeat(hist_status status) {
    sweep.failed_one = stop_failing() && sweep.round >= 0;
    if (status == HIST_OK)
        return false;
    require(sweep.failed_one && status == HIST_ERROR_MEMORY, hist_last_error());
    require(hist_last_status() == status && strstr(hist_last_error(), "memory"), hist_last_error());
    require(visible_state() == sweep.before, "something changed");
    return true;
}

static bool end_round(void) {
    if (sweep.round < 0)
        sweep.after = visible_state();
    require(visible_state() == sweep.after, "the result is wrong");
    free_objects();
    require(live_blocks() == sweep.blocks, "memory leaked");
    require(open_files() == sweep.files, "a file was left open");
    return sweep.round++ < 0 || sweep.failed_one;
}

#define SWEEP(expression)                                                                          \
    do {                                                                                           \
        sweep.call = #expression;                                                                  \
        sweep.round = -1;                                                                          \
        do {                                                                                       \
            begin_round();                                                                         \
            hist_status status = (expression);                                                     \
            if (must_repeat(status))                                                               \
                require((expression) == HIST_OK, "it cannot be repeated");                         \
        } while (end_round());                                                                     \
    } while (0)
#define SWEEP_HIST(call) SWEEP((made = (call)) ? HIST_OK : hist_last_status())
#define SWEEP_AXIS(call) SWEEP((made_axis = (call)) ? HIST_OK : hist_last_status())

/* ---- The calls ---- */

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
    SWEEP(hist_divide(mixed, wider));
    assert_true(sweep.round > 10); /* the wrappers are linked in */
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

TEST(analysis) {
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
        SWEEP(hist_multiply(*h, *other));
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
    for (size_t k = 0; k < h->storage.key_length; k++)
        key[k] = hist_nbins(h, h->storage.key_axes[k]) - 1;
    return hist_set_blocks(h, key, 1, (double[256]){1e-90, 1e90},
                           2 * (size_t)h->storage.block_cells);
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

TEST(exact_sums) {
    SWEEP_HIST(hist_copy(exact));
    SWEEP_HIST(hist_copy_as(exact, 0));
    SWEEP_HIST(hist_copy_as(mixed, HIST_EXACT));
    SWEEP(fill_labels(mixed));
    SWEEP(fill_kind(exact, "z", 7, 1e-60));
    SWEEP(hist_merge(exact, other_exact));
    SWEEP(hist_subtract(exact, other_exact));
    SWEEP(hist_divide(exact, other_exact));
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
        cmocka_unit_test(analysis),
        cmocka_unit_test(attributes_and_bytes),
        cmocka_unit_test(exact_sums),
        cmocka_unit_test(profiles),
        cmocka_unit_test(files),
        cmocka_unit_test(merges),
    };
    return cmocka_run_group_tests(tests, write_inputs, leave_scratch);
}
