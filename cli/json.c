/* The output of ls --json. Keys such as "profile" appear only where they apply. */
#include <inttypes.h>
#include <math.h>

#include "cli/cli.h"

/* JSON has no NaN or infinity. */
static void json_number(double x) {
    fputs(isfinite(x) ? digits_of((hist_number){HIST_F64, .real = x}).text : "null", stdout);
}

static void json_string(const char *before, const char *text) {
    printf("%s\"", before);
    for (int length; *text; text += length > 0 ? length : 1) {
        length = mblen(text, MB_CUR_MAX);
        if (length < 0)
            fputs("\\ufffd", stdout);
        else if (is_control(text) || *text == '"' || *text == '\\')
            printf("\\u%04x", (unsigned char)text[length - 1]);
        else
            printf("%.*s", length, text);
    }
    putchar('"');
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
    categories list = categories_of(axis);
    for (size_t i = 0; i < list.n; i++) {
        if (list.strings)
            json_string(i ? ", " : "", list.strings[i]);
        else
            printf("%s%" PRId64, i ? ", " : "", list.integers[i]);
    }
    free_categories(list);
}

static void json_axis(const hist_axis_t *axis) {
    bool has_edges = hist_axis_kind_of(axis) == HIST_AXIS_EDGES;
    unsigned flags = hist_axis_flags(axis);
    json_string("{\"name\": ", hist_axis_name(axis));
    json_string(", \"label\": ", hist_axis_label(axis));
    fputs(flags & HIST_INTEGER ? ", \"integer\": true" : "", stdout);
    fputs(flags & HIST_BOOLEAN ? ", \"boolean\": true" : "", stdout);
    fputs(flags & HIST_NO_UNDERFLOW ? ", \"underflow\": false" : "", stdout);
    fputs(flags & HIST_NO_OVERFLOW ? ", \"overflow\": false" : "", stdout);
    printf(", \"nbins\": %zu, \"%s\": [", hist_axis_nbins(axis),
           has_edges ? "edges" : "categories");
    (has_edges ? json_edges : json_categories)(axis);
    fputs("]}", stdout);
}

static void json_attrs(const hist_t *h) {
    size_t n = 0;
    const hist_attr *attrs = hist_copy_attrs(h, &n);
    for (size_t i = 0; i < n; i++) {
        json_string(i ? ", " : ", \"attrs\": {", attrs[i].name);
        fputs(": ", stdout);
        if (attrs[i].type == HIST_STRING)
            json_string("", attrs[i].text);
        else if (attrs[i].type == HIST_F64)
            json_number(attrs[i].real);
        else if (attrs[i].type == HIST_BOOL)
            fputs(attrs[i].integer ? "true" : "false", stdout);
        else
            printf("%" PRId64, attrs[i].integer);
    }
    fputs(n ? "}" : "", stdout);
    hist_attrs_free(attrs);
}

static void json_count(const char *key, uint64_t n) {
    if (n == HIST_UNKNOWN)
        printf(", \"%s\": null", key);
    else
        printf(", \"%s\": %" PRIu64, key, n);
}

static void json_histogram(const hist_t *h) {
    unsigned flags = hist_flags(h);
    uint64_t nentries = 0, nfills = 0;
    double integral = NAN; /* a profile has none, and prints null */
    hist_get_entries(h, &nentries, &nfills);
    hist_integral(h, 0, &integral);
    json_string(", \"title\": ", hist_title(h));
    json_count("nentries", nentries);
    json_count("nfills", nfills);
    printf(", \"clamp\": %s, \"integral\": ", flags & HIST_CLAMP ? "true" : "false");
    json_number(integral);
    fputs(flags & HIST_PROFILE ? ", \"profile\": true" : "", stdout);
    fputs(flags & HIST_EXACT ? ", \"exact\": true" : "", stdout);
    json_attrs(h);
    fputs(", \"axes\": [", stdout);
    for (size_t a = 0; a < hist_ndim(h); a++) {
        hist_axis_t *axis = needed(hist_copy_axis(h, a));
        fputs(a ? ", " : "", stdout);
        json_axis(axis);
        hist_axis_free(axis);
    }
    fputs("]}", stdout);
}

void print_json(const char *name, value v) {
    json_string("  {\"name\": ", name);
    if (v.h)
        json_histogram(v.h);
    else
        printf(", \"number\": %s}", isfinite(v.number.real) ? digits_of(v.number).text : "null");
}
