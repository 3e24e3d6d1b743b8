/* The second half of the CPU's hot loop: adds a chunk's entries to their cells, in scalar code.
 * Each path compiles these loops for its own instructions, as it does those of read_loops.h. */

#include "kernels/cpu/sum_loop.h"

LOOP void add_ones(const hk_adds *given, uint64_t *counters) {
    hk_adds adds = *given;
    size_t i = 0;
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

LOOP void add_weights(const hk_adds *adds, hk_cell *into) {
    double *bins = &into->count;
    hk_cursor weights = {(const char *)adds->weights, false};
    if (adds->one_cell)
        add_to_one_cell(*adds, bins, &weights);
    else
        add_to_each_cell(*adds, bins, &weights);
    for (size_t i = adds->n / HK_RUN * HK_RUN; i < adds->n; i++)
        add_next(bins + adds->places[i], &weights);
}
