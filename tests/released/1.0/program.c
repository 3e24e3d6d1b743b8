/* A user's program of release 1.0. It is compiled against that release's header, which lies beside
 * it, and runs against today's library. Never change either.
 *
 * Each struct ends at an unreadable page, so a library that reads past 1.0's size crashes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <histkit/hist.h>

static void require(bool holds, int line) {
    if (holds)
        return;
    fprintf(stderr, "line %d failed; the last error was: %s\n", line, hist_last_error());
    exit(EXIT_FAILURE);
}
#define REQUIRE(condition) require((condition), __LINE__)

static void *fenced(const void *data, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    return memcpy(pages + page - size, data, size);
}
#define FENCED(object) fenced(&(object), sizeof(object))

static bool holds(const hist_t *h, const double *expected, size_t n) {
    double counts[16];
    REQUIRE(hist_get_bins(h, counts, NULL, n, HIST_FLOW) == HIST_OK);
    for (size_t i = 0; i < n; i++)
        if (counts[i] != expected[i])
            return false;
    return true;
}

static hist_t *filled(void) {
    hist_axis_t *axes[] = {hist_axis_regular(2, 0, 2), hist_axis_strings(NULL, 0, HIST_GROW)};
    hist_t *h = hist_new_nd(axes, 2, 0);
    hist_axis_free(axes[0]);
    hist_axis_free(axes[1]);

    const double x[] = {0.5, 1.5, 7}, w[] = {1, 2, 4}, up[] = {8, 16, 32};
    const char *names[] = {"nominal", "up"};
    const hist_column coords[] = {{x, 3, 0, HIST_F64, HIST_PER_ENTRY},
                                  {names, 2, 0, HIST_STRING, HIST_PER_WEIGHT}};
    const hist_column weights[] = {{w, 3, 0, HIST_F64, HIST_PER_ENTRY},
                                   {up, 3, 0, HIST_F64, HIST_PER_ENTRY}};
    const hist_input input = {sizeof input, FENCED(coords), 2, FENCED(weights), 2, NULL, 0, NULL};
    const hist_input inputs[] = {input, input};
    const hist_fill_options options = {sizeof options, 0, HIST_CPU, NULL, 1};
    REQUIRE(hist_fill_columns(h, FENCED(input), FENCED(options)) == HIST_OK);
    REQUIRE(hist_fill_many((hist_t *[]){h, h}, FENCED(inputs), 2, FENCED(options)) == HIST_OK);
    REQUIRE(holds(h, (double[]){0, 0, 3, 24, 6, 48, 12, 96}, 8));

    hist_axis_t *automatic = hist_axis_auto(coords, NULL, 4, FENCED(options));
    REQUIRE(hist_axis_nbins(automatic) == 4);
    hist_axis_free(automatic);
    return h;
}

/* It knows 1.0's three events, and must be told of no other. */
static bool count_event(void *context, hist_merge_event event, size_t input, const char *text) {
    REQUIRE(event <= HIST_LEFT_OUT && input < 3 && text);
    ((int *)context)[event]++;
    return true;
}

static void merge_files(hist_t *h) {
    REQUIRE(!hist_rename_axis(h, 0, "pt", NULL) && !hist_save(h, "a.h5", "h"));
    REQUIRE(!hist_rename_axis(h, 0, "eta", NULL) && !hist_save(h, "b.h5", "h"));
    int events[3] = {0};
    const hist_merge_options options = {sizeof options, HIST_SKIP_BAD, 2, 0, count_event, events};
    const char *inputs[] = {"a.h5", "lost.h5", "b.h5"};
    REQUIRE(hist_merge_files("sum.h5", inputs, 3, FENCED(options)) == HIST_OK);
    REQUIRE(events[HIST_MERGED] == 2 && events[HIST_SKIPPED] == 1 && events[HIST_LEFT_OUT] == 0);
    hist_t *sum = hist_load("sum.h5", "h");
    REQUIRE(holds(sum, (double[]){0, 0, 6, 48, 12, 96, 24, 192}, 8));
    hist_free(sum);
}

static void fill_from_a_file(void) {
    hist_t *h = hist_new((double[]){0, 1, 5}, 3);
    const hist_events events = {sizeof events, (const char *[]){"h/edges_1"}, 1, "h/edges_1", 0, 1};
    REQUIRE(hist_fill_file(h, "a.h5", FENCED(events), NULL) == HIST_OK);
    REQUIRE(holds(h, (double[]){0, 0, 3, 0}, 4));
    hist_free(h);
}

static void keep_a_title(hist_t *h) {
    REQUIRE(hist_set_title(h, "first") == HIST_OK);
    const char *first = hist_title(h);
    REQUIRE(!hist_set_title(h, "second") && !hist_set_title(h, "third"));
    REQUIRE(strcmp(first, "first") == 0 && strcmp(hist_title(h), "third") == 0);
}

int main(void) {
    hist_t *h = filled();
    merge_files(h);
    fill_from_a_file();
    keep_a_title(h);
    hist_free(h);
    puts("the program of 1.0 works");
}
