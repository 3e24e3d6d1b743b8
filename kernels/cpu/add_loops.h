/* The second half of a fill: the loops that add a chunk's entries to their cells. Each path
 * compiles them for its own instructions, as it does those of read_loops.h. */

LOOP void add_ones(const hk_adds *given, uint64_t *counters) {
    hk_adds adds = *given;
    size_t i = 0;
    for (; i + HK_ROUND <= adds.n; i += HK_ROUND) {
        hk_prefetch_streams(adds.ahead, i);
        hk_count_round(counters, adds.places + i);
    }
    for (; i < adds.n; i++)
        counters[adds.places[i]]++;
}

HK_INLINE void add_next(double *cell, hk_cursor *weights) {
    double w = hk_next_weight(weights);
    *(hk_pair *)cell += (hk_pair){w, w * w};
}

/* These two add the whole rounds, and leave the cursor after them. */
HK_INLINE void add_to_one_cell(hk_adds adds, double *bins, hk_cursor *weights) {
    hk_pair sums = {0}, squares = {0};
    for (size_t i = 0; i + HK_ROUND <= adds.n; i += HK_ROUND) {
        hk_prefetch_streams(adds.ahead, i);
        hk_pair a = hk_next_two(weights), b = hk_next_two(weights);
        hk_pair c = hk_next_two(weights), d = hk_next_two(weights);
        sums += (a + b) + (c + d);
        squares += (a * a + b * b) + (c * c + d * d);
    }
    *(hk_pair *)(bins + adds.places[0]) += (hk_pair){sums[0] + sums[1], squares[0] + squares[1]};
}

HK_INLINE void add_to_each_cell(hk_adds adds, double *bins, hk_cursor *weights) {
    for (size_t i = 0; i + HK_ROUND <= adds.n; i += HK_ROUND) {
        hk_prefetch_streams(adds.ahead, i);
        hk_add_round(bins, adds.places + i, weights);
    }
}

LOOP void add_weights(const hk_adds *adds, hk_cell *into) {
    double *bins = &into->count;
    hk_cursor weights = {(const char *)adds->weights, false};
    if (adds->one_cell)
        add_to_one_cell(*adds, bins, &weights);
    else
        add_to_each_cell(*adds, bins, &weights);
    for (size_t i = adds->n / HK_ROUND * HK_ROUND; i < adds->n; i++)
        add_next(bins + adds->places[i], &weights);
}

LOOP size_t accumulate(const hk_exact_adds *given, size_t i) {
    const hk_exact_adds adds = *given;
    while (i + HK_EXACT_BATCH <= adds.n && hk_add_batch(&adds, i))
        i += HK_EXACT_BATCH;
    return i;
}

LOOP size_t add_light_entries(const hk_adds *given, hk_profile_line *lines, size_t i) {
    const hk_adds adds = *given;
    while (i + HK_ROUND <= adds.n) {
        hk_prefetch_streams(adds.ahead, i);
        for (size_t j = 0; j < HK_ROUND; j += HK_REALS, i += HK_REALS)
            if (!hk_add_if_light(lines, adds.places + i, adds.values + i, adds.weights + i))
                return i;
    }
    return i;
}

/* Every path keeps the same HK_ROUND partial sums, so all give the same bits. */
HK_INLINE hk_cell sum_from(hk_cursor weights, size_t n) {
    double sums[HK_ROUND] = {0}, squares[HK_ROUND] = {0};
    for (; n >= HK_ROUND; n -= HK_ROUND) {
        hk_prefetch_to_l2(weights.at +
                          HK_AHEAD * (weights.single ? sizeof(float) : sizeof(double)));
#pragma GCC unroll 1 /* or GCC vectorises the outer loop, with many shuffles */
        for (size_t k = 0; k < HK_ROUND; k++) {
            double w = hk_next_weight(&weights);
            sums[k] += w;
            squares[k] += w * w;
        }
    }
    hk_cell total = {0};
    for (; n; n--) {
        double w = hk_next_weight(&weights);
        hk_add(&total, (hk_cell){w, w * w});
    }
    for (size_t k = 0; k < HK_ROUND / 2; k++)
        hk_add(&total,
               (hk_cell){sums[k] + sums[k + HK_ROUND / 2], squares[k] + squares[k + HK_ROUND / 2]});
    return total;
}

LOOP hk_cell sum_run(const void *weights, bool single, size_t n) {
    return single ? sum_from((hk_cursor){weights, true}, n)
                  : sum_from((hk_cursor){weights, false}, n);
}
