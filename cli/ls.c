/* histkit ls. */
#include <inttypes.h>
#include <locale.h>

#include "cli/cli.h"

enum { JSON = FIRST_LONG_OPTION, WIDEST_NAME_COLUMN = 60 };

/* A ratio above this is not due to rounding in a sum of weights. */
#define SURELY_MORE 1.000001

static void print_edges(const hist_axis_t *axis) {
    static const char *const FLOW[] = {"", ", no underflow", ", no overflow", ", no flow"};
    size_t n = hist_axis_nbins(axis);
    unsigned flags = hist_axis_flags(axis);
    double *edges = edges_of(axis);
    if (flags & HIST_INTEGER)
        printf("integers %.0f to %.0f", edges[0], edges[n - 1]);
    else
        printf("%zu %s in [%g, %g)", n, n == 1 ? "bin" : "bins", edges[0], edges[n]);
    fputs(FLOW[!!(flags & HIST_NO_UNDERFLOW) + 2 * !!(flags & HIST_NO_OVERFLOW)], stdout);
    free(edges);
}

static void print_axis(const hist_axis_t *axis) {
    size_t n = hist_axis_nbins(axis);
    print_text(stdout, hist_axis_name(axis));
    fputs(*hist_axis_name(axis) ? ": " : "", stdout);
    if (hist_axis_kind_of(axis) == HIST_AXIS_EDGES)
        print_edges(axis);
    else if (hist_axis_flags(axis) & HIST_BOOLEAN)
        fputs("Boolean", stdout);
    else
        printf("%zu %s", n, n == 1 ? "category" : "categories");
}

/* nentries counts fills, so it is out of date once bins are cut off or assigned. Where it is
 * unknown, or the bins contradict it, the sum of the bins is printed instead. */
static void print_entries(const hist_t *h) {
    uint64_t nentries = 0;
    double sum = 0, sumw2 = 0;
    hist_t *weights = hist_flags(h) & HIST_PROFILE ? needed(hist_weights(h)) : NULL;
    hist_get_entries(h, &nentries, NULL);
    hist_sum(weights ? weights : h, NULL, &sum, &sumw2);
    /* The effective entries cannot exceed the entries. */
    bool too_few = nentries ? sum * sum > (double)nentries * sumw2 * SURELY_MORE : sum != 0;
    char text[32];
    if (nentries == HIST_UNKNOWN || too_few || (sum == sumw2 && sum != (double)nentries))
        snprintf(text, sizeof text, "%s %g", weights ? "weights" : "sum", sum);
    else
        snprintf(text, sizeof text, "%" PRIu64 " entries", nentries);
    printf(" %20s  ", text);
    hist_free(weights);
}

static void print_attr_names(const hist_t *h) {
    size_t n = 0;
    const hist_attr *attrs = hist_copy_attrs(h, &n);
    for (size_t i = 0; i < n; i++) {
        fputs(i ? ", " : "  (attrs: ", stdout);
        print_text(stdout, attrs[i].name);
    }
    fputs(n ? ")" : "", stdout);
    hist_attrs_free(attrs);
}

static void print_histogram(const hist_t *h) {
    print_entries(h);
    for (size_t a = 0; a < hist_ndim(h); a++) {
        hist_axis_t *axis = needed(hist_copy_axis(h, a));
        fputs(a ? "; " : "", stdout);
        print_axis(axis);
        hist_axis_free(axis);
    }
    fputs(hist_flags(h) & HIST_PROFILE ? "  (profile)" : "", stdout);
    fputs(hist_flags(h) & HIST_EXACT ? "  (exact)" : "", stdout);
    print_attr_names(h);
    putchar('\n');
}

static void print_plain(const char *name, value v, size_t width) {
    print_text(stdout, name);
    printf("%*s", width > strlen(name) ? (int)(width - strlen(name)) : 0, "");
    if (v.h)
        print_histogram(v.h);
    else
        printf(" %20s  a number\n", digits_of(v.number).text);
}

/* A histogram that cannot be read is reported, and the others are still listed. */
static int list(hist_file_t *file, char **patterns, size_t n_patterns, bool json) {
    const char *const *names;
    size_t n, width = 0, listed = 0;
    if (hist_file_select(file, (const char *const *)patterns, n_patterns, &names, &n))
        return failure();
    for (size_t i = 0; i < n; i++)
        if (strlen(names[i]) > width && strlen(names[i]) <= WIDEST_NAME_COLUMN)
            width = strlen(names[i]);
    fputs(json ? "[" : "", stdout);
    for (size_t i = 0; i < n; i++) {
        value v;
        if (!read_value(file, names[i], &v))
            continue;
        if (json) {
            fputs(listed ? ",\n" : "\n", stdout);
            print_json(names[i], v);
        } else {
            print_plain(names[i], v, width);
        }
        listed++;
        hist_free(v.h);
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
    expect_arguments(argc, 1, INT_MAX);
    setlocale(LC_CTYPE, "C.UTF-8"); /* for mblen: JSON must be valid UTF-8, and names may not be */
    hist_file_t *file = open_to_read(argv[optind]);
    int status =
        file ? list(file, argv + optind + 1, (size_t)(argc - optind - 1), json) : EXIT_FAILURE;
    hist_file_free(file);
    return status;
}

const command LS = {"ls", "[OPTION...] FILE [PATTERN...]", "Lists a file's histograms and numbers",
                    "It reads each of them, so it also checks the file.\n" ABOUT_PATTERNS "\n"
                    "      --json  print a JSON array, with all edges, categories and attributes\n",
                    run_ls};
