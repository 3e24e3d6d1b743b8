/* Bayesian blocks for binned counts (Scargle et al. 2013, ApJ 764, 167).
 *
 * A block of N entries and width T scores N ln(N / T), less a fixed prior. The best partition that
 * ends at an edge is one that ends at an earlier edge plus one block, so one pass finds it. */
#include <math.h>
#include <stdlib.h>

#include "histkit/statistics.h"
#include "src/operations/regroup.h"

typedef struct partition {
    double score;
    size_t previous; /* the edge where its last block starts */
    size_t n_blocks;
} partition;

static void find_partitions(const hist_t *line, double p0, partition *best) {
    const hist_axis_t *axis = line->axes[0];
    double prior = 4 - log(73.53 * p0 * pow((double)axis->nbins, -0.478));
    /* Counts become effective entries, so that scaling a histogram moves no edge. */
    hk_cell total = hk_visible_sum(line);
    const hk_cell *bins = hk_visible_line(line);
    double scale = total.sumw2 > 0 && isfinite(total.sumw2) ? total.count / total.sumw2 : 1;
    for (size_t stop = 1; stop <= axis->nbins; stop++) {
        best[stop] = (partition){-INFINITY, 0, 1};
        double n = 0;
        for (size_t start = stop; start-- > 0;) {
            n += scale * bins[start].count;
            double width = axis->edges[stop] - axis->edges[start];
            double score = best[start].score + (n > 0 ? n * log(n / width) : 0) - prior;
            if (score >= best[stop].score)
                best[stop] = (partition){score, start, best[start].n_blocks + 1};
        }
    }
}

static hist_axis_t *blocks_of(const hist_t *line, double p0) {
    const hist_axis_t *axis = line->axes[0];
    if (axis->nbins > HIST_MAX_BLOCKS_BINS) {
        hk_record(HIST_ERROR_VALUE, "%zu bins are past the limit of %d for Bayesian blocks",
                  axis->nbins, HIST_MAX_BLOCKS_BINS);
        return NULL;
    }
    if (hk_check_distribution(line, "finding Bayesian blocks"))
        return NULL;
    partition *best = hk_alloc(axis->nbins + 1, sizeof *best);
    if (!best)
        return NULL;
    find_partitions(line, p0, best);
    size_t edge = axis->nbins;
    hist_axis_t *blocks = hk_axis_alloc(best[edge].n_blocks);
    for (size_t i = best[edge].n_blocks + 1; blocks && i-- > 0; edge = best[edge].previous)
        blocks->edges[i] = axis->edges[edge];
    free(best);
    return hk_axis_named_like(blocks, axis);
}

hist_axis_t *hist_bayesian_blocks(const hist_t *h, size_t axis, double p0) {
    if (!(p0 > 0 && p0 < 1)) {
        hk_record(HIST_ERROR_VALUE, "p0 must lie between 0 and 1, not %s", hk_digits(p0).text);
        return NULL;
    }
    hist_t *line = hk_marginal(h, axis, hk_check_bounded, "finding Bayesian blocks");
    hist_axis_t *blocks = line ? blocks_of(line, p0) : NULL;
    hist_free(line);
    return blocks;
}
