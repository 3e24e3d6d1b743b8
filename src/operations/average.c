/* From a histogram to the profile of one of its axes, and from a profile to plain histograms. */
#include "histkit/operations.h"
#include "kernels/profile.h"
#include "src/operations/regroup.h"

/* Finds the one axis that is not among the n kept. */
static hist_status averaged_axis(const hist_t *h, const size_t *axes, size_t n, size_t *averaged) {
    if (h->ndim == 1)
        return hk_fail(HIST_ERROR_VALUE,
                       "a profile needs at least 2 axes, and the histogram has 1");
    HK_TRY(hk_check_distinct(h, axes, n));
    if (n + 1 != h->ndim)
        return hk_fail(HIST_ERROR_VALUE, "a profile keeps all axes but one, not %zu of %zu", n,
                       h->ndim);
    *averaged = n * (n + 1) / 2;
    for (size_t k = 0; k < n; k++)
        *averaged -= axes[k];
    return hk_check_bounded(h, *averaged, "a profile's mean");
}

/* A bin's entries are taken to lie at its centre. */
static hk_profile_cell entries_at(hk_cell weights, double center) {
    return (hk_profile_cell){weights.count, weights.sumw2, center, 0, 0};
}

/* For a run along the averaged axis. The sum is local, so that it can stay in registers. */
static void pool_into_one(const hk_run *run, hk_profile_cell *cell) {
    const hist_axis_t *along = run->h->axes[run->axis];
    hk_profile_cell sum = *cell;
    for (size_t i = 0; i < run->n; i++)
        hk_pool(&sum, entries_at(hk_shown_in(run, i), hk_center(along, i)));
    *cell = sum;
}

/* The averaged axis's flow bins have no centre, so they are left out. */
static hist_status pool_bins(const hist_t *h, const size_t *axes, size_t averaged,
                             hist_t *profile) {
    const hist_axis_t *along = h->axes[averaged];
    hk_box box = hk_box_of(h, HIST_FLOW);
    box.first[averaged] = hk_underflow(along);
    box.stop[averaged] = hk_underflow(along) + along->nbins;
    for (hk_run run = hk_runs(h, &box); hk_next_run(&run);) {
        size_t index[HIST_MAX_AXES] = {0}, step = 0;
        for (size_t k = 0; k < profile->ndim; k++) {
            index[k] = run.index[axes[k]];
            step = axes[k] == run.axis ? hk_stride(profile->storage, k) : step;
        }
        hk_profile_cell *cells = hk_make_cell(profile->storage, index);
        if (!cells)
            return hist_last_status();
        double center = hk_center(along, run.index[averaged] - hk_underflow(along));
        if (run.axis == averaged)
            pool_into_one(&run, cells);
        else
            for (size_t i = 0; i < run.n; i++)
                hk_pool(&cells[i * step], entries_at(hk_shown_in(&run, i), center));
    }
    return HIST_OK;
}

static hist_t *profile_of(const hist_t *h, const size_t *axes, size_t n) {
    size_t averaged;
    if (averaged_axis(h, axes, n, &averaged))
        return NULL;
    hist_axis_t *kept[HIST_MAX_AXES] = {0};
    for (size_t k = 0; k < n; k++)
        kept[k] = hk_axis_copy(h->axes[axes[k]]);
    hist_t *profile = hk_adopt_like(h, kept, n, (h->flags & HIST_CLAMP) | HIST_PROFILE);
    return profile ? hk_unless_failed(pool_bins(h, axes, averaged, profile), profile) : NULL;
}

hist_t *hist_profile(const hist_t *h, const size_t *axes, size_t n) {
    if (hk_check_counts(h, "averaging an axis") || hk_lock_current(h))
        return NULL;
    hist_t *profile = profile_of(h, axes, n);
    hk_unlock(h);
    return profile;
}

static void copy_means(const hk_run *run, hk_cell *cells, const void *context) {
    const hist_t *profile = context;
    const hk_run theirs = {.h = profile, .cells = hk_find_cell(profile->storage, run->index)};
    for (size_t i = 0; i < run->n; i++)
        cells[i] = hk_shown_in(&theirs, i);
}

hist_t *hist_weights(const hist_t *profile) {
    if (hk_lock_current(profile))
        return NULL;
    hist_t *weights = hk_check_profile(profile) ? NULL : hk_copy_as(profile, false);
    hk_unlock(profile);
    return weights;
}

hist_t *hist_means(const hist_t *profile) {
    if (hk_lock_current(profile))
        return NULL;
    hist_t *means = hk_check_profile(profile) ? NULL : hk_copy_as(profile, false);
    hk_box all = hk_box_of(profile, HIST_FLOW);
    if (means) /* they are plain, so this cannot fail */
        hk_change_cells(means, &all, copy_means, profile);
    hk_unlock(profile);
    return means;
}
