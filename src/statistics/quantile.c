/* Quantiles, by linear interpolation of the cumulative counts. */
#include <math.h>

#include "histkit/statistics.h"
#include "src/operations/regroup.h"

/* Infinite in a bin with an infinite edge, except at its finite one. */
static double interpolate(const hist_t *line, double p) {
    const double *edges = line->axes[0]->edges;
    const hk_cell *bins = hk_visible_line(line);
    double target = p * hk_visible_sum(line).count, below = 0;
    /* The same additions gave the total, so the last filled bin stops this at the latest. */
    size_t i = 0;
    for (; bins[i].count == 0 || below + bins[i].count < target; i++)
        below += bins[i].count;
    if (hk_is_discrete(line->axes[0]) || target == 0)
        return edges[i];
    if (below + bins[i].count == target)
        return edges[i + 1];
    if (isinf(edges[i]) || isinf(edges[i + 1]))
        return INFINITY;
    double fraction = (target - below) / bins[i].count;
    return fmin(edges[i] + fraction * (edges[i + 1] - edges[i]), edges[i + 1]);
}

hist_status hist_quantile(const hist_t *h, size_t axis, double p, double *quantile) {
    HK_TRY(hk_given(quantile));
    if (!(p >= 0 && p <= 1))
        return hk_fail(HIST_ERROR_VALUE, "a quantile needs p between 0 and 1, not %s",
                       hk_digits(p).text);
    hist_t *line = hk_marginal(h, axis, hk_check_edges, "a quantile");
    if (!line)
        return hist_last_status();
    hist_status status = hk_check_distribution(line, "a quantile");
    double found = status ? 0 : interpolate(line, p);
    if (isinf(found))
        status = hk_fail(HIST_ERROR_VALUE, "the quantile at %s lies in a bin with an infinite edge",
                         hk_digits(p).text);
    if (!status)
        *quantile = found;
    hist_free(line);
    return status;
}
