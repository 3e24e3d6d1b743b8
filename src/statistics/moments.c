/* Means and spreads of bin centres: of a whole axis, or bin by bin as a profile. */
#include <math.h>

#include "histkit/operations.h"
#include "histkit/statistics.h"
#include "src/operations/regroup.h"

typedef struct moments {
    hk_cell total;
    double mean;
    double variance; /* negative counts can make it negative */
} moments;

/* Of the visible cells along an axis. The variance takes a second pass, because a difference of
 * squares would lose it on an axis far from zero. */
static moments moments_of(const hist_axis_t *axis, const hk_cell *first, size_t stride) {
    moments m = {0};
    for (size_t i = 0; i < axis->nbins; i++) {
        hk_add(&m.total, first[i * stride]);
        m.mean += first[i * stride].count * hk_center(axis, i);
    }
    if (m.total.count == 0)
        return (moments){0};
    m.mean /= m.total.count;
    for (size_t i = 0; i < axis->nbins; i++) {
        double distance = hk_center(axis, i) - m.mean;
        m.variance += first[i * stride].count * distance * distance;
    }
    m.variance /= m.total.count;
    return m;
}

static hist_status axis_moments(const hist_t *h, size_t axis, const char *what, moments *m) {
    hist_t *line = hk_marginal(h, axis, hk_check_bounded, what);
    if (!line)
        return hist_last_status();
    *m = moments_of(line->axes[0], hk_visible_line(line), 1);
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

/* Finds the one axis that is not among the n kept, which are distinct. */
static hist_status averaged_axis(const hist_t *h, const size_t *axes, size_t n, size_t *averaged) {
    if (n + 1 != h->ndim)
        return hk_fail(HIST_ERROR_VALUE, "a profile keeps all axes but one, not %zu of %zu", n,
                       h->ndim);
    *averaged = n * (n + 1) / 2;
    for (size_t k = 0; k < n; k++)
        *averaged -= axes[k];
    return hk_check_bounded(h, *averaged, "a profile's mean");
}

static hk_cell mean_with_error(moments m) {
    double sum = m.total.count;
    /* ROOT, too, takes the magnitude of a variance that negative weights have turned. */
    return (hk_cell){m.mean, sum == 0 ? 0 : fabs(m.variance) * (m.total.sumw2 / sum / sum)};
}

static hist_status write_profile(const hist_t *h, const size_t *axes, hist_t *profile) {
    size_t averaged;
    HK_TRY(averaged_axis(h, axes, profile->ndim, &averaged));
    hk_clear_storage(profile->storage);
    hk_box starts = hk_box_of(h, 0);
    starts.stop[averaged] = starts.first[averaged] + 1;
    for (hk_run run = hk_runs(h, &starts); hk_next_run(&run);)
        for (size_t i = 0; i < run.n; i++) {
            size_t index[HIST_MAX_AXES] = {0};
            for (size_t k = 0; k < profile->ndim; k++)
                index[k] = run.index[axes[k]] + (axes[k] == run.axis ? i : 0);
            hk_cell *cell = hk_make_cell(profile->storage, index);
            if (!cell)
                return hist_last_status();
            *cell = mean_with_error(moments_of(h->axes[averaged], (const hk_cell *)run.cells + i,
                                               hk_stride(h->storage, averaged)));
        }
    return HIST_OK;
}

static hist_t *profile_of(const hist_t *h, const size_t *axes, size_t n, bool exact) {
    hist_t *profile = hk_project(h, axes, n, 0);
    if (profile && !write_profile(h, axes, profile) && !(exact && hk_convert(profile, true)))
        return profile;
    hist_free(profile);
    return NULL;
}

hist_t *hist_profile(const hist_t *h, const size_t *axes, size_t n) {
    if (hk_check_counts(h, "averaging an axis") || hk_lock_current(h))
        return NULL;
    hist_t *profile = NULL, *rounded = hk_is_exact(h) ? hk_copy_as(h, false) : NULL;
    if (h->ndim == 1)
        hk_record(HIST_ERROR_VALUE, "a profile needs at least 2 axes, and the histogram has 1");
    else if (rounded || !hk_is_exact(h))
        profile = profile_of(rounded ? rounded : h, axes, n, hk_is_exact(h));
    hist_free(rounded);
    hk_unlock(h);
    return profile;
}
