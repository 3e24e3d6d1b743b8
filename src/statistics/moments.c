/* The mean and the spread of an axis's bin centres. */
#include <math.h>

#include "histkit/statistics.h"
#include "src/operations/regroup.h"

typedef struct moments {
    hk_cell total;
    double mean;
    double variance; /* negative counts can make it negative */
} moments;

/* Of the visible cells along an axis. The variance takes a second pass, because a difference of
 * squares would lose it on an axis far from zero. */
static moments moments_of(const hist_axis_t *axis, const hk_cell *bins) {
    moments m = {0};
    for (size_t i = 0; i < axis->nbins; i++) {
        hk_add(&m.total, bins[i]);
        m.mean += bins[i].count * hk_center(axis, i);
    }
    m.mean /= m.total.count;
    for (size_t i = 0; i < axis->nbins; i++) {
        double distance = hk_center(axis, i) - m.mean;
        m.variance += bins[i].count * distance * distance;
    }
    m.variance /= m.total.count;
    return m;
}

static hist_status axis_moments(const hist_t *h, size_t axis, const char *what, moments *m) {
    hist_t *line = hk_marginal(h, axis, hk_check_bounded, what);
    if (!line)
        return hist_last_status();
    *m = moments_of(line->axes[0], hk_visible_line(line));
    hist_free(line);
    return hk_check_total(m->total.count, what);
}

hist_status hist_mean(const hist_t *h, size_t axis, double *mean) {
    moments m = {0};
    HK_TRY(hk_given(mean));
    HK_TRY(axis_moments(h, axis, "a mean", &m));
    *mean = m.mean;
    return HIST_OK;
}

hist_status hist_std(const hist_t *h, size_t axis, double *std) {
    moments m = {0};
    HK_TRY(hk_given(std));
    HK_TRY(axis_moments(h, axis, "a standard deviation", &m));
    if (m.variance < 0)
        return hk_fail(HIST_ERROR_VALUE, "negative bins make the variance negative: %s",
                       hk_digits(m.variance).text);
    *std = sqrt(m.variance);
    return HIST_OK;
}
