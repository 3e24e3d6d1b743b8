/* histkit diff. */
#include <inttypes.h>
#include <math.h>

#include "cli/cli.h"

enum { RTOL = FIRST_LONG_OPTION, EXIT_DIFFERENT = 1 };

/* One of the two files. */
typedef struct side {
    const char *path;
    hist_file_t *file;
    const char *const *names; /* those that are selected, sorted */
    size_t n, next;
} side;

typedef struct findings {
    const char *name; /* of the pair that is being compared */
    double rtol;
    bool different, trouble;
} findings;

__attribute__((format(printf, 2, 3))) static void report(findings *f, const char *format, ...) {
    print_text(stdout, f->name);
    fputs(": ", stdout);
    va_list arguments;
    va_start(arguments, format);
    print_formatted(stdout, format, arguments);
    va_end(arguments);
    putchar('\n');
    f->different = true;
}

static void report_bins(findings *f, const hist_t *a, const hist_t *b, uint64_t n,
                        const char *worst) {
    report(f, "%" PRIu64 " %s %s", n, n == 1 ? "bin differs, at" : "bins differ, the worst at",
           worst);
    double chi2, p_value;
    size_t ndf;
    if (hist_chi2_test(a, b, &chi2, &ndf, &p_value))
        report(f, "no chi-square: %s", hist_last_error());
    else if (ndf == 0)
        report(f, "no chi-square: only one bin is filled");
    else
        report(f, "chi-square of the shapes %g, ndf %zu, p = %.3g", chi2, ndf, p_value);
}

/* Names the first category of h's axis that `other` lacks, and counts the rest. */
static void report_categories(findings *f, const hist_t *h, const hist_t *other, size_t a,
                              const char *path) {
    hist_axis_t *axis = needed(hist_copy_axis(h, a));
    categories list = categories_of(axis);
    size_t n = 0, first = 0, bin;
    for (size_t i = 0; i < list.n; i++)
        if ((list.strings ? hist_find_string(other, a, list.strings[i], &bin)
                          : hist_find_integer(other, a, list.integers[i], &bin)) &&
            n++ == 0)
            first = i;
    char more[48] = "";
    if (n > 1)
        snprintf(more, sizeof more, " and %zu more", n - 1);
    if (n && list.strings)
        report(f, "axis %zu has \"%s\"%s only in %s", a, list.strings[first], more, path);
    else if (n)
        report(f, "axis %zu has %" PRId64 "%s only in %s", a, list.integers[first], more, path);
    free_categories(list);
    hist_axis_free(axis);
}

/* An unknown count differs from nothing. Other programs store it as 0. */
static void report_entries(findings *f, const hist_t *a, const hist_t *b) {
    uint64_t of_a = 0, of_b = 0;
    hist_get_entries(a, &of_a, NULL);
    hist_get_entries(b, &of_b, NULL);
    uint64_t larger = of_a > of_b ? of_a : of_b, smaller = of_a > of_b ? of_b : of_a;
    if (smaller && larger != HIST_UNKNOWN && (double)(larger - smaller) > f->rtol * (double)larger)
        report(f, "%" PRIu64 " entries against %" PRIu64, of_a, of_b);
}

static void compare(findings *f, const hist_t *a, const hist_t *b, const side sides[2]) {
    char worst[1024];
    uint64_t n;
    hist_status status = hist_compare(a, b, f->rtol, &n, worst, sizeof worst);
    /* HIST_ERROR_VALUE here means that the two sets of categories together pass a limit. */
    if (status == HIST_ERROR_MISMATCH || status == HIST_ERROR_VALUE) {
        report(f, "%s", hist_last_error());
        return;
    }
    if (status) {
        note("%s: %s", f->name, hist_last_error());
        f->trouble = true;
        return;
    }
    if (n)
        report_bins(f, a, b, n, worst);
    for (size_t axis = 0; axis < hist_ndim(a); axis++) {
        report_categories(f, a, b, axis, sides[0].path);
        report_categories(f, b, a, axis, sides[1].path);
    }
    report_entries(f, a, b);
    if (f->rtol == 0 && (hist_flags(a) ^ hist_flags(b)) & HIST_EXACT)
        report(f, "exact only in %s", sides[!(hist_flags(a) & HIST_EXACT)].path);
}

static void compare_numbers(findings *f, hist_number a, hist_number b) {
    long double x = a.type == HIST_I64 ? (long double)a.integer : a.real;
    long double y = b.type == HIST_I64 ? (long double)b.integer : b.real;
    bool close =
        isfinite(x - y) && fabsl(x - y) <= f->rtol * (fabsl(x) > fabsl(y) ? fabsl(x) : fabsl(y));
    if (!close && x != y && !(isnan(x) && isnan(y)))
        report(f, "%s against %s", digits_of(a).text, digits_of(b).text);
}

/* Even a name that only one file has is read, so that damage always counts as trouble. */
static bool read_next(findings *f, side *s, value *v) {
    name_in_crashes(s->path);
    f->name = s->names[s->next++];
    bool read = read_value(s->file, f->name, v);
    f->trouble |= !read;
    return read;
}

static void compare_next(findings *f, side sides[2]) {
    side *first = &sides[0], *second = &sides[1];
    int order = first->next == first->n ? 1
                : second->next == second->n
                    ? -1
                    : strcmp(first->names[first->next], second->names[second->next]);
    value a = {0}, b = {0};
    bool has_a = order <= 0 && read_next(f, first, &a),
         has_b = order >= 0 && read_next(f, second, &b);
    if (order)
        report(f, "only in %s", sides[order > 0].path);
    else if (a.h && b.h)
        compare(f, a.h, b.h, sides);
    else if (has_a && has_b && (a.h || b.h))
        report(f, "a number in %s, but a histogram in the other", sides[!b.h].path);
    else if (has_a && has_b)
        compare_numbers(f, a.number, b.number);
    hist_free(a.h);
    hist_free(b.h);
    fflush(stdout); /* so that a crash on the next pair loses nothing */
}

/* A NULL pattern stands for all. A match in only one file is a difference, not an error. */
static void compare_matching(findings *f, side sides[2], const char *pattern) {
    hist_status status = HIST_OK;
    for (side *s = sides; s < sides + 2 && (!status || status == HIST_ERROR_NO_NAME); s++) {
        name_in_crashes(s->path);
        s->next = 0;
        status = hist_file_select(s->file, &pattern, pattern != NULL, &s->names, &s->n);
    }
    if ((status && status != HIST_ERROR_NO_NAME) || (!sides[0].n && !sides[1].n)) {
        note("%s", status ? hist_last_error() : "neither file holds a histogram");
        f->trouble = true;
        return;
    }
    while (sides[0].next < sides[0].n || sides[1].next < sides[1].n)
        compare_next(f, sides);
}

/* `patterns` ends with NULL. */
static int compare_files(const char *a, const char *b, char **patterns, double rtol) {
    side sides[2] = {{.path = a, .file = open_to_read(a)}, {.path = b}};
    sides[1].file = sides[0].file ? open_to_read(b) : NULL;
    findings f = {.rtol = rtol, .trouble = !sides[1].file};
    if (sides[1].file && !*patterns)
        compare_matching(&f, sides, NULL);
    for (; sides[1].file && *patterns; patterns++)
        compare_matching(&f, sides, *patterns);
    hist_file_free(sides[0].file);
    hist_file_free(sides[1].file);
    return f.trouble ? EXIT_TROUBLE : f.different ? EXIT_DIFFERENT : EXIT_SUCCESS;
}

static int run_diff(int argc, char **argv) {
    static const struct option OPTIONS[] = {
        {"help", no_argument, NULL, 'h'}, {"rtol", required_argument, NULL, RTOL}, {0}};
    double rtol = 0;
    while (next_option(argc, argv, ":h", OPTIONS) == RTOL) {
        rtol = parse_real(optarg, "--rtol");
        if (!(rtol >= 0 && isfinite(rtol)))
            misuse("--rtol must be finite and at least 0, not %s", optarg);
    }
    expect_arguments(argc, 2, INT_MAX);
    return compare_files(argv[optind], argv[optind + 1], argv + optind + 2, rtol);
}

const command DIFF = {
    "diff", "[OPTION...] A B [PATTERN...]", "Compares the histograms and numbers of two files",
    "It names each that only one file has or that differs, with its worst bin and the\n"
    "chi-square. The exit status is 0 if all agree, 1 if not, and 2 for any error.\n" ABOUT_PATTERNS
    "\n"
    "      --rtol R  let two numbers differ by R times the larger; the default is 0\n",
    run_diff};
