/* Converting a histogram of ours to one or several of ROOT's. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "io/root/key.h"
#include "io/root/th1.h"
#include "kernels/profile.h"
#include "src/storage/dense.h"

enum { MOST_PARTS = 1000000 };
static const double SPREAD_TOLERANCE = 1e-3; /* the part of a variance that rounding may take */

const char *hk_root_label(const hist_axis_t *axis, size_t bin, char room[24]) {
    if (!hk_has_categories(axis))
        return hk_bin_label(axis, bin);
    hk_category category = hk_category_at(axis, bin);
    if (category.string)
        return category.string;
    if (axis->flags & HIST_BOOLEAN)
        return category.integer ? "True" : "False";
    snprintf(room, 24, "%" PRId64, category.integer);
    return room;
}

/* ---- The plan ---- */

/* ROOT's sums of w y and w y^2 are those about the pivot 0. */
static hk_profile_cell about_zero(hk_profile_cell cell) {
    return cell.pivot == 0 ? cell : hk_repivoted(cell, 0);
}

static double variance_of(hk_profile_cell cell) {
    return cell.sumwd2 / cell.sumw - (cell.sumwd / cell.sumw) * (cell.sumwd / cell.sumw);
}

static hist_status check_spread(const hist_t *h) {
    hk_box box = hk_box_of(h, HIST_FLOW);
    for (hk_run run = hk_runs(h, &box); hk_next_run(&run);)
        for (const hk_profile_cell *cell = run.cells, *end = cell + run.n; cell < end; cell++) {
            double ours = variance_of(*cell), theirs = variance_of(about_zero(*cell));
            /* Losing a spread is harmless if it is only rounding noise, or is below the mean's
             * precision. */
            bool real = fabs(ours) > 1e-9 * fabs(cell->sumwd2 / cell->sumw) &&
                        fabs(ours) > 1e-26 * cell->pivot * cell->pivot;
            if (real && fabs(theirs - ours) > SPREAD_TOLERANCE * fabs(ours))
                return hk_fail(HIST_ERROR_VALUE,
                               "ROOT's sums of squares lose the spread of values so far from 0, "
                               "%s ± %.2g: subtract an offset before filling, or save it as HDF5",
                               hk_digits(cell->pivot).text, sqrt(fabs(ours)));
        }
    return HIST_OK;
}

/* Categories beside edges are split off, unless ROOT had them on an axis with labels. */
static bool stays_whole(const hist_t *h, const hk_th1 *was) {
    bool all_categories = true, as_it_was = was;
    for (size_t a = 0; a < h->ndim; a++) {
        all_categories &= hk_has_categories(h->axes[a]);
        as_it_was = as_it_was && (!hk_has_categories(h->axes[a]) || was->axes[a].labels);
    }
    return all_categories || as_it_was;
}

hist_status hk_root_plan_for(const hist_t *h, hk_root_plan *plan) {
    *plan = (hk_root_plan){.h = h};
    HK_TRY(hk_root_form_of(h, &plan->form));
    bool whole = stays_whole(h, plan->form.was);
    double parts = 1, cells = 1;
    for (size_t a = 0; a < h->ndim; a++) {
        bool split = !whole && hk_has_categories(h->axes[a]);
        *(split ? &plan->split[plan->n_split++] : &plan->axes[plan->ndim++]) = a;
        *(split ? &parts : &cells) *= (double)h->axes[a]->nbins + (split ? 0 : 2);
        if (!split && !h->axes[a]->nbins)
            return hk_fail(HIST_ERROR_VALUE,
                           "it has an axis with no labels yet, and ROOT needs at least one bin");
    }
    if (plan->ndim > 3)
        return hk_fail(HIST_ERROR_VALUE,
                       "ROOT's histograms have at most 3 axes, and this one needs %zu: "
                       "project it, or save it as HDF5",
                       plan->ndim);
    if (cells * (hk_is_profile(h) ? 32 : 16) > HK_LARGEST_OBJECT - (1 << 20))
        return hk_fail(HIST_ERROR_VALUE,
                       "its %.0f bins are past ROOT's limit of 1 GiB: save it as HDF5", cells);
    if (parts > MOST_PARTS)
        return hk_fail(HIST_ERROR_VALUE,
                       "its %.0f combinations of labels would each be a histogram in ROOT, past "
                       "the limit of a million: select some, or save it as HDF5",
                       parts);
    plan->n_parts = (size_t)parts;
    plan->n_filled = plan->n_split ? hk_count_filled_blocks(h->storage) : 1;
    return hk_is_profile(h) ? check_spread(h) : HIST_OK;
}

/* ---- Axes ---- */

static bool same_edges(const hist_axis_t *a, const hist_axis_t *b) {
    bool same = a->edges && b->edges && a->nbins == b->nbins;
    for (size_t i = 0; same && i <= a->nbins; i++)
        same = a->edges[i] == b->edges[i];
    return same;
}

static bool same_labels(const hist_axis_t *a, const hist_axis_t *b) {
    char ours[24], theirs[24];
    bool same = a->nbins == b->nbins;
    for (size_t i = 0; same && i < a->nbins; i++)
        same = strcmp(hk_root_label(a, i, ours), hk_root_label(b, i, theirs)) == 0;
    return same;
}

static hist_status set_edges(hk_taxis *to, const hist_axis_t *axis) {
    size_t n = axis->nbins;
    to->nbins = (int32_t)n;
    to->lo = axis->edges ? axis->edges[0] : 0;
    to->hi = axis->edges ? axis->edges[n] : (double)n;
    to->first = to->last = 0;
    to->object.bits &= ~(uint32_t)HK_AXIS_RANGE;
    /* As ROOT marks an axis whose bins all have labels, so that hadd matches them. */
    to->traits = axis->edges ? 0 : HK_ALPHANUMERIC | HK_CAN_EXTEND;
    hk_root_clear_array(&to->edges);
    if (!axis->edges)
        return HIST_OK;
    hist_axis_t *regular = isfinite(to->hi - to->lo) ? hist_axis_regular(n, to->lo, to->hi) : NULL;
    bool is_regular = regular && same_edges(regular, axis);
    hist_axis_free(regular);
    if (is_regular)
        return HIST_OK;
    HK_TRY(hk_root_set_zeros(&to->edges, n + 1));
    memcpy(to->edges.at, axis->edges, (n + 1) * sizeof *axis->edges);
    return HIST_OK;
}

static hist_status set_labels(hk_taxis *to, const hist_axis_t *axis) {
    hk_root_free(to->labels);
    to->labels = NULL;
    for (size_t i = 0; i < axis->nbins; i++) {
        char room[24];
        const char *label = hk_root_label(axis, i, room);
        if (*label || hk_has_categories(axis))
            HK_TRY(hk_taxis_add_label(to, i + 1, label));
    }
    return HIST_OK;
}

/* If the ROOT axis was loaded, only what differs from `axis` is changed, so that the rest stays
 * exactly as it was. Sets *changed if the bins differ. */
static hist_status set_axis(hk_taxis *to, size_t number, const hist_axis_t *axis, bool loaded,
                            bool *changed) {
    hist_axis_t *was = NULL;
    if (loaded) {
        /* A filled underflow keeps an axis with labels from loading as categories. */
        bool *filled = hk_alloc((size_t)to->nbins + 2, sizeof *filled);
        if (filled)
            *filled = !hk_has_categories(axis);
        was = filled ? hk_taxis_to_axis(to, number, filled) : NULL;
        free(filled);
        if (!was)
            return hist_last_status();
    }
    bool keeps_labels = was && same_labels(was, axis);
    bool keeps_bins = was && (axis->edges ? same_edges(was, axis) : keeps_labels && !was->edges);
    bool keeps_title = was && strcmp(hist_axis_label(was), hist_axis_label(axis)) == 0;
    hist_axis_free(was);
    *changed |= !keeps_bins;
    HK_TRY(keeps_bins ? HIST_OK : set_edges(to, axis));
    HK_TRY(keeps_labels && keeps_bins ? HIST_OK : set_labels(to, axis));
    return keeps_title ? HIST_OK : hk_set_text(&to->object.title, hist_axis_label(axis));
}

hist_status hk_root_shape(hk_root_plan *plan, hk_th1 **shaped) {
    const hist_t *h = plan->h;
    bool loaded = plan->form.was && !plan->n_split, changed = !loaded;
    *shaped = loaded ? plan->form.was
                     : hk_root_new_histogram(hk_root_double_class(plan->ndim, hk_is_profile(h)));
    if (!*shaped)
        return HIST_ERROR_MEMORY;
    if (loaded)
        plan->form.was = NULL;
    for (size_t a = 0; a < plan->ndim; a++)
        HK_TRY(set_axis(&(*shaped)->axes[a], a, h->axes[plan->axes[a]], loaded, &changed));
    plan->same_axes = !changed;
    HK_TRY(hk_th1_count_cells(*shaped));
    return hk_set_text(&(*shaped)->object.title, hk_text(h->title));
}

/* ---- Bins ---- */

static void copy_profile(const hist_t *h, const hk_dense *dense, size_t first, hk_tarray *arrays) {
    for (hk_run run = hk_runs(h, &dense->box); hk_next_run(&run);)
        for (size_t i = 0, at = first + hk_place_of(dense, &run); i < run.n;
             i++, at += dense->stride[run.axis]) {
            hk_profile_cell cell = about_zero(((const hk_profile_cell *)run.cells)[i]);
            arrays[HK_CONTENTS].at[at] = cell.sumwd;
            arrays[HK_SQUARES].at[at] = cell.sumwd2;
            arrays[HK_BIN_WEIGHTS].at[at] = cell.sumw;
            arrays[HK_BIN_SQUARES].at[at] = cell.sumw2;
        }
}

static hist_status copy_bins(const hk_root_plan *plan, const size_t *bins, hk_th1 *part) {
    const hist_t *h = plan->h;
    hk_dense dense = {.box = hk_box_of(h, HIST_FLOW)};
    size_t first = 0;
    for (size_t a = 0; a < plan->ndim; a++) {
        dense.stride[plan->axes[a]] = hk_th1_stride(part, a);
        first += !hk_underflow(h->axes[plan->axes[a]]) * hk_th1_stride(part, a);
    }
    for (size_t i = 0; i < plan->n_split; i++) {
        dense.box.first[plan->split[i]] = bins[i];
        dense.box.stop[plan->split[i]] = bins[i] + 1;
    }
    for (size_t i = 0; i <= hk_th1_weights(part) + 1; i++)
        HK_TRY(hk_root_set_zeros(&part->arrays[i], (size_t)part->n_cells));
    if (hk_is_profile(h))
        copy_profile(h, &dense, first, part->arrays);
    for (size_t i = 0; !hk_is_profile(h) && i < 2; i++)
        hk_read_dense(h, &dense, i ? HK_SUMW2 : HK_COUNTS, part->arrays[i].at + first);
    return HIST_OK;
}

/* Never 0 if a bin is filled, since ROOT takes a histogram with no entries for empty. */
static double effective_entries(const hk_th1 *h) {
    const hk_tarray *weights = &h->arrays[hk_th1_weights(h)], *squares = weights + 1;
    double sumw = 0, sumw2 = 0, filled = 0;
    for (size_t i = 0; i < weights->n; i++) {
        sumw += weights->at[i];
        sumw2 += squares->at[i];
        filled += weights->at[i] != 0;
    }
    double entries = sumw2 != 0 ? sumw * (sumw / sumw2) : fabs(sumw);
    return entries > 0 && isfinite(entries) ? entries : filled;
}

/* Replaces all that described the bins as they were loaded. */
static void describe_new_bins(const hk_root_plan *plan, hk_th1 *part) {
    bool discrete[3] = {0};
    for (size_t a = 0; a < plan->ndim; a++)
        discrete[a] = hk_is_discrete(plan->h->axes[plan->axes[a]]);
    part->object.class = hk_root_double_class(plan->ndim, hk_is_profile(plan->h));
    part->object.bits &= ~(uint32_t)HK_IS_NOT_WEIGHTED;
    part->maximum = part->minimum = HK_NO_LIMIT;
    part->norm = part->buffer_size = 0;
    hk_root_clear_array(&part->buffer);
    hk_root_clear_array(&part->contours);
    hk_root_clear_list(&part->functions);
    /* An axis that had no range was loaded as 0 to 1. */
    for (size_t a = 0; a < plan->ndim; a++)
        if (part->axes[a].lo >= part->axes[a].hi) {
            part->axes[a].lo = 0;
            part->axes[a].hi = 1;
        }
    hk_th1_take_stats(part, discrete);
    part->entries = effective_entries(part);
}

hist_status hk_root_fill_part(const hk_root_plan *plan, const size_t *bins, hk_th1 *part) {
    HK_TRY(copy_bins(plan, bins, part));
    bool unchanged = plan->same_axes && hk_th1_hash_bins(part) == plan->form.hash;
    if (!unchanged)
        describe_new_bins(plan, part);
    else if (!plan->form.had_squares)
        hk_root_clear_array(&part->arrays[hk_th1_weights(part) + 1]);
    /* Our count covers all parts, so a part's count is known only if no other part is filled. */
    hk_entries entries = hk_entries_of(plan->h);
    if (!entries.nfills || entries.nfills == HIST_UNKNOWN ||
        (plan->n_parts > 1 && (plan->n_filled != 1 || part->entries == 0)))
        return hk_th1_set_visible_entries(part, HIST_UNKNOWN);
    part->entries = (double)entries.nfills;
    return hk_th1_set_visible_entries(part, entries.nentries);
}
