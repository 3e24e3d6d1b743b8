/* Prints every bit of some edges and fills, to compare one processor with another. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "histkit/hist.h"

enum { N = 1 << 19, MOST_BINS = 4096 };

static double doubles[N], weights[N], wide_weights[N], values[N];
static float floats[N];
static int8_t bytes[N];

static void check(bool failed) {
    if (failed) {
        fprintf(stderr, "%s\n", hist_last_error());
        exit(EXIT_FAILURE);
    }
}

/* Random values, after those where processors differ in converting to an integer. */
static void make_entries(const double *edges, size_t n_edges) {
    const double extremes[] = {NAN, -NAN, INFINITY, -INFINITY, 3e38, -3e38, 0x1p31, -0.0, 5e-324};
    size_t n = 0;
    for (; n < sizeof extremes / sizeof *extremes; n++)
        doubles[n] = extremes[n];
    for (size_t i = 0; i < n_edges; i++) {
        doubles[n++] = edges[i];
        doubles[n++] = nextafter(edges[i], -INFINITY);
    }
    for (; n < N; n++)
        doubles[n] = 16 * drand48() - 4;
    for (size_t i = 0; i < N; i++) {
        floats[i] = (float)doubles[i];
        bytes[i] = (int8_t)(lrand48() % 16 - 4);
        weights[i] = drand48() - 0.25;
        values[i] = 1e9 + drand48();
        /* Mostly within a few classes, and now and then subnormal. */
        wide_weights[i] = ldexp(weights[i], (int)(i % 999 ? lrand48() % 60 - 30 : -1050));
    }
}

static void print_bins(const hist_t *h) {
    static double counts[MOST_BINS], sumw2[MOST_BINS];
    size_t n = hist_size(h, HIST_FLOW);
    uint64_t nentries = 0, nfills = 0;
    check(hist_get_bins(h, counts, sumw2, n, HIST_FLOW) || hist_get_entries(h, &nentries, &nfills));
    printf("entries %" PRIu64 " %" PRIu64 "\n", nentries, nfills);
    for (size_t i = 0; i < n; i++)
        printf("bin %zu %a %a\n", i, counts[i], sumw2[i]);
}

/* Counts on several threads, then weights on one, which fixes the order of their sums. */
static void print_fill(hist_axis_t *axis, const hist_column *coords, size_t ndim, unsigned flags) {
    hist_t *h = hist_new_nd((hist_axis_t *[]){axis, axis}, ndim, flags);
    hist_input input = {sizeof input, coords, ndim, &(hist_column){weights, .length = N},
                        .n_weights = 0};
    hist_fill_options options = {sizeof options, .threads = 3};
    check(!h || hist_fill_columns(h, &input, &options));
    input.n_weights = options.threads = 1;
    check(hist_fill_columns(h, &input, &options));
    print_bins(h);
    hist_free(h);
}

/* Exact sums, a profile or, with no flags, plain sums. Taking most weights back out shows the bits
 * that rounding would hide. */
static void print_kind(hist_axis_t *axis, const hist_column *coord, unsigned flags) {
    hist_t *h = hist_new_nd(&axis, 1, flags);
    hist_column weight = {flags == HIST_EXACT ? wide_weights : weights, .length = N};
    hist_input input = {sizeof input, coord, 1, &weight, .n_weights = 1};
    input.value = flags == HIST_PROFILE ? &(hist_column){values, .length = N} : NULL;
    hist_fill_options options = {sizeof options, .threads = 2};
    check(!h || hist_fill_columns(h, &input, &options));
    print_bins(h);
    if (flags == HIST_EXACT) {
        static double back[N];
        for (size_t i = 0; i < N; i++)
            back[i] = i % 999 ? -wide_weights[i] : 0;
        weight.data = back;
        check(hist_fill_columns(h, &input, NULL));
        print_bins(h);
    }
    hist_free(h);
}

static void print_pushes(hist_axis_t *axis) {
    hist_t *h = hist_new_nd(&axis, 1, 0);
    for (size_t i = 0; i < N; i++)
        check(hist_push(h, &doubles[i], weights[i]));
    print_bins(h);
    hist_free(h);
}

static void print_axis(hist_axis_t *axis) {
    const hist_column columns[] = {
        {doubles, N, .type = HIST_F64}, {floats, N, .type = HIST_F32}, {bytes, N, .type = HIST_I8}};
    double edges[MOST_BINS];
    size_t n_edges = hist_axis_nbins(axis) + 1;
    check(!axis || hist_axis_get_edges(axis, edges, n_edges));
    for (size_t i = 0; i < n_edges; i++)
        printf("edge %zu %a\n", i, edges[i]);
    make_entries(edges, n_edges);
    print_fill(axis, &columns[0], 1, 0);
    print_fill(axis, &columns[1], 1, 0);
    print_fill(axis, &columns[0], 1, HIST_CLAMP);
    print_fill(axis, &columns[1], 2, 0);
    print_fill(axis, &columns[2], 1, 0);
    print_pushes(axis);
    print_kind(axis, &columns[0], HIST_EXACT);
    print_kind(axis, &columns[1], HIST_PROFILE);
    check(hist_axis_set_flow(axis, false, false));
    print_kind(axis, &columns[0], 0);
    hist_axis_free(axis);
}

int main(void) {
    srand48(1);
    print_axis(hist_axis_regular(48, -2.4, 2.4));
    print_axis(hist_axis_regular(37, -M_PI, M_E));
    print_axis(hist_axis_log(50, 1e-3, 11));
    print_axis(hist_axis_variable((double[]){-3, -1e-9, 0, 0.1, 0.3, 7, 1e30}, 7));
    print_axis(hist_axis_variable((double[]){-INFINITY, -1, 0, 2, INFINITY}, 5));
}
