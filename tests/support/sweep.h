/* For test_allocation.c: the objects and files that calls work on, and SWEEP, which runs a call
 * once for each of its allocations, with that one failed. */
#ifndef TESTS_SWEEP_H
#define TESTS_SWEEP_H

#include <glob.h>

#include "bins.h"
#include "failing_malloc.h"
#include "folder.h"

/* What the calls work on. `mixed` has growing strings, growing integers and uneven edges. */
static hist_t *line, *plane, *mixed, *wider;
/* With the axes of `mixed`, and the last two with those of `wider`. */
static hist_t *exact, *profile, *other_exact, *other_profile;
/* With the categories of both, as a factor or divisor needs them. */
static hist_t *covering, *exact_covering;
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
    covering = hist_copy(wider);
    exact_covering = hist_copy(other_exact);
    assert_ok(hist_merge(covering, mixed));
    assert_ok(hist_merge(exact_covering, exact));
    axis = hist_copy_axis(mixed, 0);
    made = NULL;
    made_axis = NULL;
    memset(numbers, 0, sizeof numbers);
}

static void free_objects(void) {
    hist_t *hists[] = {line,        plane,         mixed, wider,    exact,         profile,
                       other_exact, other_profile, made,  covering, exact_covering};
    for (size_t i = 0; i < LENGTH(hists); i++)
        hist_free(hists[i]);
    hist_axis_free(axis);
    hist_axis_free(made_axis);
}

/* ---- A digest of everything that a caller can see ---- */

static uint64_t digest;

static void mix_word(uint64_t word) {
    digest = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    digest ^= digest >> 32;
}

static void mix(const void *bytes, size_t n) {
    const unsigned char *at = bytes;
    for (uint64_t word; n >= sizeof word; at += sizeof word, n -= sizeof word) {
        memcpy(&word, at, sizeof word);
        mix_word(word);
    }
    while (n--)
        mix_word(*at++);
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
    mix(edges, (nbins + 1) * sizeof *edges);
    mix(integers, nbins * sizeof *integers);
    mix_text(hist_axis_name(a));
    mix_text(hist_axis_label(a));
}

static void mix_hist(const hist_t *h) {
    double bins[2][128] = {0};
    uint64_t entries[2] = {0};
    assert_in_range(hist_size(h, HIST_FLOW), 0, LENGTH(*bins));
    hist_get_bins(h, bins[0], bins[1], hist_size(h, HIST_FLOW), HIST_FLOW);
    hist_get_entries(h, &entries[0], &entries[1]);
    for (size_t i = 0; i < LENGTH(bins); i++)
        mix(bins[i], hist_size(h, HIST_FLOW) * sizeof **bins);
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
        static char bytes[1 << 16];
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

/* Calls write only to these. The old ones are always there before. */
static void restore_outputs(void) {
    unlink("new.h5");
    unlink("old.h5");
    unlink("new.root");
    unlink("old.root");
    assert_int_equal(link("kinds.root", "old.root"), 0);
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
                  write_kinds("other_kinds.h5", other_exact, other_profile, HIST_UHI) ||
                  hist_save(mixed, "kinds.root", "a/b") || hist_save(profile, "kinds.root", "p");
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
    if (sweep.round < 0) /* every round starts alike */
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
    uint64_t state = visible_state();
    if (sweep.round < 0)
        sweep.after = state;
    require(state == sweep.after, "the result is wrong");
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

#endif
