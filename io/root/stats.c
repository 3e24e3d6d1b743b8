/* The sums that ROOT keeps while it fills, worked out from the bins. */
#include <math.h>

#include "io/root/th1.h"

/* The coordinate that stands for all entries at an index. As in ROOT, flow bins have the mean
 * width, and labels are at 0. */
static double coordinate(const hk_taxis *axis, size_t index, bool discrete) {
    if (axis->labels && axis->traits & HK_CAN_EXTEND)
        return 0;
    if (index < 1 || index > (size_t)axis->nbins)
        return axis->lo + ((double)index - 0.5) * (axis->hi - axis->lo) / axis->nbins;
    double lo = hk_taxis_edge(axis, index - 1);
    return discrete ? lo : lo / 2 + hk_taxis_edge(axis, index) / 2;
}

static void add_cell(const hk_th1 *h, size_t cell, const double *x, hk_tstats *stats) {
    const hk_tarray *weights = &h->arrays[hk_th1_weights(h)], *squares = weights + 1;
    size_t ndim = hk_th1_ndim(h);
    double w = weights->at[cell];
    stats->w += w;
    stats->w2 += squares->n ? squares->at[cell] : fabs(w);
    for (size_t a = 0; w != 0 && a < ndim; a++) { /* an empty bin may have an infinite centre */
        stats->wx[a] += w * x[a];
        stats->wx2[a] += w * x[a] * x[a];
        for (size_t b = a + 1; b < ndim; b++)
            stats->wxy[a + b - 1] += w * x[a] * x[b];
    }
    if (hk_th1_is_profile(h)) {
        stats->wx[ndim] += h->arrays[HK_CONTENTS].at[cell];
        stats->wx2[ndim] += h->arrays[HK_SQUARES].at[cell];
    }
}

static void add_axis(const hk_th1 *h, size_t a, size_t start, const bool *discrete, double *x,
                     hk_tstats *stats) {
    size_t flow = h->stats_flow != HK_STATS_WITH_FLOW, stride = hk_th1_stride(h, a);
    for (size_t i = flow, stop = hk_th1_extent(h, a) - flow; i < stop; i++) {
        x[a] = coordinate(&h->axes[a], i, discrete[a]);
        if (a)
            add_axis(h, a - 1, start + i * stride, discrete, x, stats);
        else
            add_cell(h, start + i, x, stats);
    }
}

void hk_th1_take_stats(hk_th1 *h, const bool *discrete) {
    hk_tstats stats = {0};
    add_axis(h, hk_th1_ndim(h) - 1, 0, discrete, (double[3]){0}, &stats);
    h->stats = stats;
}

void hk_th1_mend_stats(hk_th1 *h) {
    hk_tstats kept = h->stats;
    size_t value = hk_th1_ndim(h);
    bool lacks_values = hk_th1_is_profile(h) && kept.wx[value] == 0 && kept.wx2[value] == 0;
    if ((kept.w != 0 && !lacks_values) || h->entries <= 0)
        return;
    hk_th1_take_stats(h, (bool[3]){0});
    kept.wx[value] = h->stats.wx[value];
    kept.wx2[value] = h->stats.wx2[value];
    if (kept.w != 0)
        h->stats = kept;
}
