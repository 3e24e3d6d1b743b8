/* The C calls for files. The layouts and the hazards of disks are tested from Python. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"

static int enter_empty_folder(void **state) {
    char folder[] = "/tmp/histkit-test-XXXXXX";
    *state = mkdtemp(folder) ? strdup(folder) : NULL;
    return !*state || chdir(*state);
}

/* Fails if a hidden file was left behind. */
static int remove_folder(void **state) {
    DIR *folder = opendir(".");
    for (struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            unlink(entry->d_name);
    closedir(folder);
    int failed = chdir("/") || rmdir(*state);
    free(*state);
    return failed;
}

static hist_t *sample(double last_edge) {
    hist_axis_t *axes[] = {hist_axis_strings((const char *[]){"b", "a"}, 2, HIST_GROW),
                           hist_axis_variable((double[]){0, last_edge}, 2),
                           hist_axis_integers((int64_t[]){-4}, 1, 0)};
    assert_ok(hist_axis_set_name(axes[1], "x"));
    hist_t *h = hist_new_nd(axes, LENGTH(axes), 0);
    for (size_t a = 0; a < LENGTH(axes); a++)
        hist_axis_free(axes[a]);
    assert_ok(hist_set_bins(h, (double[]){1, 2, 3, 4, 5, -6}, NULL, 6, HIST_FLOW));
    assert_ok(hist_set_entries(h, 7, 21));
    assert_ok(hist_set_title(h, "title"));
    return h;
}

/* Frees `found`. */
static void assert_same(hist_t *found, const hist_t *expected) {
    bool equal = false;
    assert_ok(hist_equal(found, expected, &equal));
    assert_true(equal);
    assert_string_equal(hist_title(found), hist_title(expected));
    hist_free(found);
}

static void save_as(const hist_t *h, const char *path, unsigned flags) {
    hist_file_t *file = hist_file_open(path, HIST_FILE_REPLACE);
    assert_ok(hist_file_write(file, h, "g/h", flags));
    assert_ok(hist_file_commit(file));
    hist_file_free(file);
}

TEST(save_and_load) {
    hist_t *h = sample(1);
    assert_ok(hist_save(h, "f.h5", "a/b"));
    assert_ok(hist_save(h, "f.h5", "c"));
    assert_fails(hist_save(h, "f.h5", "c"), HIST_ERROR_EXISTS, "f.h5: c: ");
    assert_same(hist_load("f.h5", "a/b"), h);
    assert_not_made(hist_load("f.h5", "d"), HIST_ERROR_NO_NAME, "f.h5: d: ");
    assert_not_made(hist_load("g.h5", "c"), HIST_ERROR_NO_FILE, "g.h5: ");
    hist_free(h);
}

TEST(a_handle_writes_nothing_until_its_commit) {
    hist_t *h = sample(1);
    assert_ok(hist_save(h, "f.h5", "old"));
    assert_not_made(hist_file_open("f.h5", HIST_FILE_CREATE), HIST_ERROR_EXISTS, "already exists");
    for (int commit = 0; commit < 2; commit++) {
        const char *const *names;
        size_t n;
        hist_file_t *file = hist_file_open("f.h5", HIST_FILE_ADD);
        assert_ok(hist_file_list(file, &names, &n));
        assert_int_equal(n, 1);
        assert_fails(hist_file_write(file, h, "old", 0), HIST_ERROR_EXISTS, "already exists");
        assert_ok(hist_file_write(file, h, "new", HIST_UHI));
        assert_ok(hist_file_list(file, &names, &n));
        assert_int_equal(n, 2);
        assert_string_equal(names[0], "new");
        assert_same(hist_file_read(file, "new"), h);
        assert_not_made(hist_load("f.h5", "new"), HIST_ERROR_NO_NAME, "no such histogram");
        if (commit) {
            assert_ok(hist_file_commit(file));
            assert_fails(hist_file_commit(file), HIST_ERROR_VALUE, "closed");
            assert_not_made(hist_file_read(file, "new"), HIST_ERROR_VALUE, "closed");
        }
        hist_file_free(file);
    }
    assert_same(hist_load("f.h5", "new"), h);
    hist_free(h);
}

TEST(the_space_of_an_overwritten_histogram_is_given_back) {
    hist_axis_t *axis = hist_axis_regular(50000, 0, 1);
    hist_t *h = sample(1), *large = hist_new_nd(&axis, 1, 0);
    assert_ok(hist_save(large, "f.h5", "first"));
    hist_file_t *file = hist_file_open("f.h5", HIST_FILE_ADD);
    assert_ok(hist_file_write(file, h, "g/h", HIST_UHI));
    assert_ok(hist_file_write(file, h, "first", HIST_OVERWRITE));
    assert_ok(hist_file_commit(file));
    hist_file_free(file);
    struct stat about;
    assert_true(stat("f.h5", &about) == 0 && about.st_size < 50000);
    assert_same(hist_load("f.h5", "g/h"), h);
    assert_same(hist_load("f.h5", "first"), h);
    hist_axis_free(axis);
    hist_free(large);
    hist_free(h);
}

TEST(a_writer_that_takes_no_turn_is_noticed) {
    hist_t *h = sample(1);
    hist_file_t *file = hist_file_open("f.h5", HIST_FILE_ADD);
    assert_ok(hist_file_write(file, h, "ours", 0));
    assert_ok(hist_save(h, "theirs.h5", "theirs"));
    assert_int_equal(rename("theirs.h5", "f.h5"), 0);
    assert_fails(hist_file_commit(file), HIST_ERROR_IO, "changed it meanwhile");
    hist_file_free(file);
    assert_same(hist_load("f.h5", "theirs"), h);
    hist_free(h);
}

TEST(numbers_and_patterns) {
    hist_t *h = sample(1);
    hist_number number = {HIST_I64, .integer = INT64_MAX};
    hist_file_t *file = hist_file_open("f.h5", HIST_FILE_CREATE | HIST_UHI);
    assert_ok(hist_file_write(file, h, "g/h", 0));
    assert_ok(hist_file_write_number(file, &number, "g/n", 0));
    assert_fails(hist_file_write_number(file, &number, "g/n", 0), HIST_ERROR_EXISTS, "exists");
    assert_fails(hist_file_write_number(file, &(hist_number){.type = HIST_STRING}, "s", 0),
                 HIST_ERROR_TYPE, "HIST_F64");
    assert_ok(hist_file_commit(file));
    hist_file_free(file);

    const char *const *names;
    size_t n;
    hist_item_kind kind;
    file = hist_file_open("f.h5", HIST_FILE_READ);
    assert_ok(hist_file_list(file, &names, &n));
    assert_int_equal(n, 1);
    assert_ok(hist_file_select(file, (const char *[]){"*/n", "g"}, 2, &names, &n));
    assert_int_equal(n, 2);
    assert_ok(hist_file_find(file, names[1], &kind));
    assert_int_equal(kind, HIST_ITEM_NUMBER);
    number.integer = 0;
    assert_ok(hist_file_read_number(file, "g/n", &number));
    assert_true(number.type == HIST_I64 && number.integer == INT64_MAX);
    assert_fails(hist_file_read_number(file, "g/h", &number), HIST_ERROR_TYPE, "not a number");
    assert_not_made(hist_file_read(file, "g/n"), HIST_ERROR_TYPE, "not a histogram");
    assert_fails(hist_file_select(file, (const char *[]){"x*"}, 1, &names, &n), HIST_ERROR_NO_NAME,
                 "f.h5: x*: nothing matches");
    hist_file_free(file);
    hist_free(h);
}

TEST(bad_arguments) {
    hist_t *h = sample(1);
    assert_fails(hist_save(NULL, "f.h5", "h"), HIST_ERROR_VALUE, "NULL");
    assert_fails(hist_save(h, NULL, "h"), HIST_ERROR_VALUE, "NULL");
    assert_fails(hist_save(h, "f.h5", NULL), HIST_ERROR_VALUE, "NULL");
    assert_not_made(hist_file_open("f.h5", 9), HIST_ERROR_VALUE, "9 is not a file mode");
    assert_not_made(hist_file_read(NULL, "h"), HIST_ERROR_VALUE, "NULL");
    assert_fails(hist_file_commit(NULL), HIST_ERROR_VALUE, "NULL");
    assert_fails(hist_merge_files("f.h5", NULL, 1, NULL), HIST_ERROR_VALUE, "NULL");
    assert_fails(hist_merge_files("f.h5", (const char *[]){NULL}, 1, NULL), HIST_ERROR_VALUE,
                 "NULL");
    assert_fails(hist_merge_files(NULL, (const char *[]){"a"}, 1, NULL), HIST_ERROR_VALUE, "NULL");
    assert_int_equal(access("f.h5", F_OK), -1);

    assert_ok(hist_save(h, "f.h5", "h"));
    hist_file_t *file = hist_file_open("f.h5", HIST_FILE_READ);
    assert_fails(hist_file_write(file, h, "g", 0), HIST_ERROR_VALUE, "reading only");
    assert_fails(hist_file_write(file, h, "g", HIST_FLOW), HIST_ERROR_VALUE, "flags");
    assert_fails(hist_file_commit(file), HIST_ERROR_VALUE, "reading only");
    assert_fails(hist_file_list(file, NULL, NULL), HIST_ERROR_VALUE, "NULL");
    hist_file_free(file);
    hist_file_free(NULL);
    hist_free(h);
}

/* Appends "M0 " or "S1 " to the context. */
static bool log_event(void *context, hist_merge_event event, size_t input, const char *text) {
    sprintf(strchr(context, '\0'), "%c%zu ", "MSL"[event], input);
    return strcmp(text, "stop.h5") != 0;
}

TEST(merging) {
    hist_t *h = sample(1), *other = sample(2);
    save_as(h, "a.h5", 0);
    save_as(other, "b.h5", 0);
    save_as(h, "c.h5", HIST_UHI);
    save_as(h, "stop.h5", 0);
    assert_ok(hist_merge(h, h));
    const char *inputs[] = {"a.h5", "b.h5", "c.h5", "stop.h5"};
    assert_fails(hist_merge_files("out.h5", inputs, 3, NULL), HIST_ERROR_MISMATCH, "b.h5: g/h: ");
    hist_merge_options skipping = {.size = sizeof skipping, .flags = HIST_SKIP_BAD};
    assert_fails(hist_merge_files("out.h5", inputs, 3, &skipping), HIST_ERROR_MISMATCH, "b.h5");
    assert_int_equal(truncate("b.h5", 100), 0);
    for (size_t jobs = 1; jobs <= 2; jobs++) {
        char events[64] = "";
        hist_merge_options options = {.size = sizeof options,
                                      .flags = HIST_SKIP_BAD | HIST_OVERWRITE,
                                      .jobs = jobs,
                                      .report = log_event,
                                      .context = events};
        assert_ok(hist_merge_files("out.h5", inputs, 3, &options));
        assert_string_equal(events, "M0 S1 M2 ");
        assert_fails(hist_merge_files("out.h5", inputs, 4, &options), HIST_ERROR_VALUE,
                     "cancelled");
        assert_same(hist_load("out.h5", "g/h"), h);
    }
    hist_free(h);
    hist_free(other);
}

TEST(filling_from_a_file) {
    /* A saved histogram's datasets serve as columns. */
    hist_t *source = hist_new((double[]){0, 1, 2, 3}, 4), *h = hist_new((double[]){0, 5, 10}, 3);
    assert_ok(hist_set_bins(source, (double[]){1, 7, 8}, (double[]){10, 20, 40}, 3, 0));
    assert_ok(hist_save(source, "f.h5", "e"));
    hist_events events = {.size = sizeof events,
                          .coords = (const char *[]){"e/weights"},
                          .n_coords = 1,
                          .weight = "e/sumw2"};
    assert_ok(hist_fill_file(h, "f.h5", &events, NULL));
    events.part = 1;
    events.n_parts = 2;
    assert_ok(hist_fill_file(h, "f.h5", &events, NULL));

    hist_fill_options async = {.size = sizeof async, .flags = HIST_ASYNC};
    assert_fails(hist_fill_file(h, "f.h5", &events, &async), HIST_ERROR_VALUE, "flags");
    assert_fails(hist_fill_file(h, "f.h5", NULL, NULL), HIST_ERROR_VALUE, "0 columns");
    events.weight = "e/edges_1";
    assert_fails(hist_fill_file(h, "f.h5", &events, NULL), HIST_ERROR_VALUE, "has 4 rows");
    double counts[2];
    assert_ok(hist_get_bins(h, counts, NULL, 2, 0));
    assert_true(counts[0] == 10 && counts[1] == 100);
    hist_free(source);
    hist_free(h);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_empty_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(save_and_load),
        IN_FOLDER(a_handle_writes_nothing_until_its_commit),
        IN_FOLDER(a_writer_that_takes_no_turn_is_noticed),

        IN_FOLDER(the_space_of_an_overwritten_histogram_is_given_back),
        IN_FOLDER(numbers_and_patterns),
        IN_FOLDER(bad_arguments),
        IN_FOLDER(merging),
        IN_FOLDER(filling_from_a_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
