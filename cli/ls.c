/* histkit ls. */
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

enum { JSON = 256, WIDEST_NAME_COLUMN = 60 };

/* The shortest digits that read back as x. JSON has no NaN or infinity. */
static void json_number(double x) {
    char text[32] = "null";
    for (int digits = 15; isfinite(x) && digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, x);
        if (strtod(text, NULL) == x)
            break;
    }
    fputs(text, stdout);
}

static void json_string(const char *before, const char *text) {
    printf("%s\"", before);
    for (int length; *text; text += length > 0 ? length : 1) {
        length = mblen(text, MB_CUR_MAX);
        if (length < 0)
            fputs("\\ufffd", stdout);
        else if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            printf("\\u%04x", (unsigned)*text);
        else
            printf("%.*s", length, text);
    }
    putchar('"');
}

static double *edges_of(const hist_axis_t *axis) {
    size_t n = hist_axis_nbins(axis) + 1;
    double *edges = needed(calloc(n, sizeof *edges));
    hist_axis_get_edges(axis, edges, n);
    return edges;
}

static void json_edges(const hist_axis_t *axis) {
    double *edges = edges_of(axis);
    for (size_t i = 0; i <= hist_axis_nbins(axis); i++) {
        fputs(i ? ", " : "", stdout);
        json_number(edges[i]);
    }
    free(edges);
}

static void json_categories(const hist_axis_t *axis) {
    size_t n = hist_axis_nbins(axis);
    const char **strings = needed(calloc(n + 1, sizeof *strings));
    int64_t *integers = needed(calloc(n + 1, sizeof *integers));
    if (hist_axis_get_strings(axis, strings, n) != HIST_OK)
        hist_axis_get_integers(axis, integers, n);
    for (size_t i = 0; i < n; i++) {
        if (strings[i])
            json_string(i ? ", " : "", strings[i]);
        else
            printf("%s%" PRId64, i ? ", " : "", integers[i]);
    }
    free(strings);
    free(integers);
}

static void json_axis(const hist_axis_t *axis) {
    bool has_edges = hist_axis_kind_of(axis) == HIST_AXIS_EDGES;
    json_string("{\"name\": ", hist_axis_name(axis));
    json_string(", \"label\": ", hist_axis_label(axis));
    printf(", \"nbins\": %zu, \"%s\": [", hist_axis_nbins(axis),
           has_edges ? "edges" : "categories");
    (has_edges ? json_edges : json_categories)(axis);
    fputs("]}", stdout);
}

static void plain_axis(const hist_axis_t *axis) {
    size_t n = hist_axis_nbins(axis);
    print_text(stdout, hist_axis_name(axis));
    fputs(*hist_axis_name(axis) ? ": " : "", stdout);
    if (hist_axis_kind_of(axis) != HIST_AXIS_EDGES) {
        printf("%zu %s", n, n == 1 ? "category" : "categories");
        return;
    }
    double *edges = edges_of(axis);
    printf("%zu %s in [%g, %g)", n, n == 1 ? "bin" : "bins", edges[0], edges[n]);
    free(edges);
}

static void print_axes(const hist_t *h, void (*print)(const hist_axis_t *), const char *between) {
    for (size_t a = 0; a < hist_ndim(h); a++) {
        hist_axis_t *axis = needed(hist_copy_axis(h, a));
        fputs(a ? between : "", stdout);
        print(axis);
        hist_axis_free(axis);
    }
}

static void print_json(const char *name, const hist_t *h) {
    uint64_t nentries = 0, nfills = 0;
    double integral = NAN;
    hist_get_entries(h, &nentries, &nfills);
    hist_integral(h, 0, &integral);
    json_string("  {\"name\": ", name);
    json_string(", \"title\": ", hist_title(h));
    printf(", \"nentries\": %" PRIu64 ", \"nfills\": %" PRIu64 ", \"clamp\": %s, \"integral\": ",
           nentries, nfills, hist_flags(h) & HIST_CLAMP ? "true" : "false");
    json_number(integral);
    fputs(", \"axes\": [", stdout);
    print_axes(h, json_axis, ", ");
    fputs("]}", stdout);
}

static void print_plain(const char *name, const hist_t *h, size_t width) {
    uint64_t nentries = 0;
    hist_get_entries(h, &nentries, NULL);
    print_text(stdout, name);
    printf("%*s %12" PRIu64 " entries  ", width > strlen(name) ? (int)(width - strlen(name)) : 0,
           "", nentries);
    print_axes(h, plain_axis, "; ");
    putchar('\n');
}

/* A histogram that cannot be read is reported, and the others are still listed. */
static int list(hist_file_t *file, bool json) {
    const char *const *names;
    size_t n, width = 0, listed = 0;
    if (hist_file_list(file, &names, &n))
        return failure();
    for (size_t i = 0; i < n; i++)
        if (strlen(names[i]) > width && strlen(names[i]) <= WIDEST_NAME_COLUMN)
            width = strlen(names[i]);
    fputs(json ? "[" : "", stdout);
    for (size_t i = 0; i < n; i++) {
        hist_t *h = hist_file_read(file, names[i]);
        if (!h) {
            failure();
            continue;
        }
        if (json) {
            fputs(listed ? ",\n" : "\n", stdout);
            print_json(names[i], h);
        } else {
            print_plain(names[i], h, width);
        }
        listed++;
        hist_free(h);
    }
    fputs(json ? "\n]\n" : "", stdout);
    return listed == n ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_ls(int argc, char **argv) {
    static const struct option OPTIONS[] = {
        {"help", no_argument, NULL, 'h'}, {"json", no_argument, NULL, JSON}, {0}};
    bool json = false;
    while (next_option(argc, argv, ":h", OPTIONS) == JSON)
        json = true;
    expect_arguments(argc, 1, 1);
    setlocale(LC_CTYPE, "C.UTF-8"); /* for mblen: JSON must be valid UTF-8, and names may not be */
    name_in_crashes(argv[optind]);
    hist_file_t *file = hist_file_open(argv[optind], HIST_FILE_READ);
    int status = file ? list(file, json) : failure();
    hist_file_free(file);
    return status;
}

const command LS = {"ls", "[--json] FILE", "Lists a file's histograms",
                    "It reads every one, so it also checks the file.\n\n"
                    "      --json  print a JSON array, with all edges and categories\n",
                    run_ls};
