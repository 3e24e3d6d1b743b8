/* The second half of the CPU's hot loop: adds a chunk's entries to their cells, in scalar code.
 * Each path compiles these loops for its own instructions, as it does those of read_loops.h. */

#include "kernels/cpu/sum_loop.h"

LOOP void add_ones(const hk_adds *given, uint64_t *counters) {
    hk_adds adds = *given;
    size_t i = 0;
    if (adds.one_cell) {
        for (; i < adds.n; i += HK_RUN)
            hk_keep_fetching(adds.ahead, i);
        counters[adds.places[0]] += adds.n;
    }
    for (; i + HK_RUN <= adds.n; i += HK_RUN) {
        hk_keep_fetching(adds.ahead, i);
        hk_count_run(counters, adds.places + i);
    }
    for (; i < adds.n; i++)
        counters[adds.places[i]]++;
}

HK_INLINE void add_next(double *cell, hk_cursor *weights) {
    double w = hk_next_weight(weights);
    *(hk_pair *)cell += (hk_pair){w, w * w};
}

/* These two take the whole runs, and leave the cursor after them. */
HK_INLINE void add_to_one_cell(hk_adds adds, double *bins, hk_cursor *weights) {
    hk_pair sums = {0}, squares = {0};
    for (size_t i = 0; i + HK_RUN <= adds.n; i += HK_RUN) {
        hk_keep_fetching(adds.ahead, i);
        hk_pair a = hk_next_two(weights), b = hk_next_two(weights);
        hk_pair c = hk_next_two(weights), d = hk_next_two(weights);
        sums += (a + b) + (c + d);
        squares += (a * a + b * b) + (c * c + d * d);
    }
    *(hk_pair *)(bins + adds.places[0]) += (hk_pair){sums[0] + sums[1], squares[0] + squares[1]};
}

HK_INLINE void add_to_each_cell(hk_adds adds, double *bins, hk_cursor *weights) {
    size_t i = 0;
    while (i + (size_t)HK_FETCHED_RUNS * HK_RUN <= adds.n) {
        hk_fetch(adds.ahead, i, HK_FETCHED_RUNS);
#pragma GCC unroll 2
        for (size_t run = 0; run < HK_FETCHED_RUNS; run++, i += HK_RUN)
            hk_add_run(bins, adds.places + i, weights);
    }
    for (; i + HK_RUN <= adds.n; i += HK_RUN) {
        hk_keep_fetching(adds.ahead, i);
        hk_add_run(bins, adds.places + i, weights);
    }
}

HK_INLINE void add_from(const hk_adds *adds, double *bins, hk_cursor weights) {
    if (adds->one_cell)
        add_to_one_cell(*adds, bins, &weights);
    else
        add_to_each_cell(*adds, bins, &weights);
    for (size_t i = adds->n / HK_RUN * HK_RUN; i < adds->n; i++)
        add_next(bins + adds->places[i], &weights);
}

/* Constant strides let the compiler load two weights at once. */
LOOP void add_weights(const hk_adds *adds, hk_cell *into, const hk_column *weights) {
    double *bins = &into->count;
    if (weights->type == HIST_F64 && weights->stride == sizeof(double))
        add_from(adds, bins, (hk_cursor){weights->data, sizeof(double), false});
    else if (weights->type == HIST_F64)
        add_from(adds, bins, (hk_cursor){weights->data, weights->stride, false});
    else if (weights->stride == sizeof(float))
        add_from(adds, bins, (hk_cursor){weights->data, sizeof(float), true});
    else
        add_from(adds, bins, (hk_cursor){weights->data, weights->stride, true});
}

HK_INLINE void add_row(const hk_abreast *weights, size_t place, const char *row) {
    hk_cursor next = {row, weights->single ? sizeof(float) : sizeof(double), weights->single};
    size_t k = 0;
    for (; k + 2 <= weights->n; k += 2)
        hk_add_two(weights->bins[k] + place, weights->bins[k + 1] + place, hk_next_two(&next));
    if (k < weights->n)
        add_next(weights->bins[k] + place, &next);
}

/* The last two arguments repeat members of `weights`, as constants for the compiler. */
HK_INLINE void add_rows(hk_adds adds, hk_abreast weights, size_t n, bool single) {
    weights.n = n;
    weights.single = single;
    const char *row = weights.row;
    size_t i = 0;
    for (size_t at[4]; i + 4 <= adds.n; i += 4) {
        if (i % HK_RUN == 0)
            hk_keep_fetching(adds.ahead, i);
        hk_read_four(at, adds.places + i);
        for (size_t j = 0; j < 4; j++, row += weights.stride)
            add_row(&weights, at[j], row);
    }
    for (; i < adds.n; i++, row += weights.stride)
        add_row(&weights, adds.places[i], row);
}

HK_INLINE void add_rows_of(const hk_adds *adds, const hk_abreast *weights, bool single) {
    if (weights->n == HK_ABREAST)
        add_rows(*adds, *weights, HK_ABREAST, single);
    else if (weights->n == 3)
        add_rows(*adds, *weights, 3, single);
    else
        add_rows(*adds, *weights, 2, single);
}

HK_INLINE void add_two_columns(hk_adds adds, hk_abreast weights, bool single) {
    enum { STEP = HK_FETCHED_RUNS * HK_RUN };
    const ptrdiff_t size = single ? sizeof(float) : sizeof(double);
    hk_cursor first = {weights.row, size, single}, second = {weights.second, size, single};
    double *first_bins = weights.bins[0], *second_bins = weights.bins[1];
    size_t i = 0;
    for (; i + STEP <= adds.n; i += STEP) {
        hk_fetch(adds.ahead, i, HK_FETCHED_RUNS);
#pragma GCC unroll 4
        for (size_t j = 0; j < STEP; j += 4) {
            size_t at[4];
            hk_read_four(at, adds.places + i + j);
            hk_pair a = hk_next_two(&first), b = hk_next_two(&first);
            hk_pair c = hk_next_two(&second), d = hk_next_two(&second);
            hk_add_two(first_bins + at[0], first_bins + at[1], a);
            hk_add_two(first_bins + at[2], first_bins + at[3], b);
            hk_add_two(second_bins + at[0], second_bins + at[1], c);
            hk_add_two(second_bins + at[2], second_bins + at[3], d);
        }
    }
    for (; i < adds.n; i++) {
        add_next(first_bins + adds.places[i], &first);
        add_next(second_bins + adds.places[i], &second);
    }
}

LOOP void add_abreast(const hk_adds *adds, const hk_abreast *weights) {
    if (weights->second && weights->single)
        add_two_columns(*adds, *weights, true);
    else if (weights->second)
        add_two_columns(*adds, *weights, false);
    else if (weights->single)
        add_rows_of(adds, weights, true);
    else
        add_rows_of(adds, weights, false);
}
