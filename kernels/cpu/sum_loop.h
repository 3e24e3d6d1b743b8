/* The sums of a run of weights that share a cell. Each path compiles this for its own instructions,
 * and all keep the same HK_RUN sums apart, so they give the same bits. */

HK_INLINE hk_cell sum_from(hk_cursor weights, size_t n) {
    double sums[HK_RUN] = {0}, squares[HK_RUN] = {0};
    for (; n >= HK_RUN; n -= HK_RUN) {
        hk_fetch_line(weights.at + HK_AHEAD * (weights.single ? sizeof(float) : sizeof(double)));
#pragma GCC unroll 1 /* or GCC vectorises the outer loop, with many shuffles */
        for (size_t k = 0; k < HK_RUN; k++) {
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
    for (size_t k = 0; k < HK_RUN / 2; k++)
        hk_add(&total,
               (hk_cell){sums[k] + sums[k + HK_RUN / 2], squares[k] + squares[k + HK_RUN / 2]});
    return total;
}

LOOP hk_cell sum_run(const void *weights, bool single, size_t n) {
    return single ? sum_from((hk_cursor){weights, true}, n)
                  : sum_from((hk_cursor){weights, false}, n);
}
