/* From a histogram to the profile of one of its axes, and from a profile to its means. */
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

/* Each bin's entries are taken to lie at its centre. Flow bins have none, so they are left out. */
static hist_status pool_bins(const hist_t *h, const size_t *axes, size_t averaged,
                             hist_t *profile) {
    const hist_axis_t *along = h->axes[averaged];
    hk_box box = hk_box_of(h, HIST_FLOW);
    box.first[averaged] = hk_underflow(along);
    box.stop[averaged] = hk_underflow(along) + along->nbins;
    for (hk_run run = hk_runs(h, &box); hk_next_run(&run);)
        for (size_t i = 0; i < run.n; i++) {
            size_t from[HIST_MAX_AXES], to[HIST_MAX_AXES] = {0};
            memcpy(from, run.index, sizeof from);
            from[run.axis] += i;
            for (size_t k = 0; k < profile->ndim; k++)
                to[k] = from[axes[k]];
            void *cell = hk_make_cell(profile->storage, to);
            if (!cell)
                return hist_last_status();
            hk_cell weights = hk_shown_in(&run, i);
            double center = hk_center(along, from[averaged] - hk_underflow(along));
            hk_pool(cell, (hk_profile_cell){weights.count, weights.sumw2, center, 0, 0});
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
    if (profile && !pool_bins(h, axes, averaged, profile))
        return profile;
    hist_free(profile);
    return NULL;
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

static hist_t *means_of(const hist_t *profile) {
    hist_t *means = hk_copy_as(profile, false);
    hk_box all = hk_box_of(profile, HIST_FLOW);
    if (means && !hk_change_cells(means, &all, copy_means, profile))
        return means;
    hist_free(means);
    return NULL;
}

hist_t *hist_means(const hist_t *profile) {
    if (hk_lock_current(profile))
        return NULL;
    hist_t *means = hk_check_profile(profile) ? NULL : means_of(profile);
    hk_unlock(profile);
    return means;
}
