#include "src/operations/regroup.h"

#include <stdlib.h>

hist_axis_t *hk_picked(const hist_axis_t *axis, const size_t *bins, size_t start, size_t n) {
    hk_category *categories = hk_alloc(n, sizeof *categories);
    if (!categories)
        return NULL;
    for (size_t i = 0; i < n; i++)
        categories[i] = hk_category_at(axis, bins ? bins[i] : start + i);
    hist_axis_t none = {.kind = axis->kind, .flags = axis->flags};
    hist_axis_t *picked = hk_category_append(&none, categories, n);
    free(categories);
    return picked;
}

hist_axis_t *hk_grouped(const hist_axis_t *axis, size_t start, size_t stop, size_t factor) {
    if (axis->kind != HIST_AXIS_EDGES)
        return hk_picked(axis, NULL, start, stop - start);
    hist_axis_t *grouped = hk_axis_alloc(HIST_AXIS_EDGES, (stop - start) / factor);
    for (size_t i = 0; grouped && i <= grouped->nbins; i++)
        grouped->edges[i] = axis->edges[start + i * factor];
    return grouped;
}

void hk_keep(hk_plan *plan, size_t axis, hist_axis_t *subset) {
    const hist_axis_t *original = plan->box.h->axes[axis];
    hk_box_limit(&plan->box, axis, 0, hk_axis_extent(original));
    plan->from[plan->n_kept] = axis;
    plan->axes[plan->n_kept++] = hk_axis_named_like(subset, original);
}

/* Writes where each index of the old axis goes on the new one, or -1. */
static void map_axis(const hist_axis_t *old, const hist_axis_t *subset, ptrdiff_t *to) {
    size_t passed = 0; /* new edges at or below the bin's lower edge */
    for (size_t i = 0; i < hk_axis_extent(old); i++) {
        if (old->kind != HIST_AXIS_EDGES) {
            to[i] = hk_category_find(subset, hk_category_at(old, i));
            continue;
        }
        passed += i > 0 && passed <= subset->nbins && subset->edges[passed] == old->edges[i - 1];
        to[i] = (ptrdiff_t)passed;
    }
}

static hist_status move_cells(const hk_plan *plan, hist_t *result) {
    const hist_t *h = plan->box.h;
    size_t n = 0, start[HIST_MAX_AXES];
    for (size_t k = 0; k < plan->n_kept; k++) {
        start[k] = n;
        n += hk_axis_extent(h->axes[plan->from[k]]);
    }
    ptrdiff_t *to = hk_alloc(n, sizeof *to);
    if (!to)
        return HIST_ERROR_MEMORY;
    for (size_t k = 0; k < plan->n_kept; k++)
        map_axis(h->axes[plan->from[k]], result->axes[k], to + start[k]);

    hk_box target = hk_box_of(result, HIST_FLOW);
    for (hk_box box = plan->box; box.cell; hk_step(&box)) {
        size_t at = 0;
        bool kept = true;
        for (size_t k = 0; k < plan->n_kept; k++) {
            ptrdiff_t index = to[start[k] + box.index[plan->from[k]]];
            kept &= index >= 0;
            at += (size_t)index * target.stride[k];
        }
        if (kept)
            hk_add(&result->cells[at], *box.cell);
    }
    free(to);
    return HIST_OK;
}

static bool cuts_bins_off(const hk_plan *plan) {
    const hist_t *h = plan->box.h;
    for (size_t a = 0; a < h->ndim; a++)
        if (hk_axis_flow(h->axes[a]) &&
            (plan->box.first[a] > 1 || plan->box.stop[a] <= h->axes[a]->nbins))
            return true;
    for (size_t k = 0; k < plan->n_kept; k++) {
        const hist_axis_t *old = h->axes[plan->from[k]], *subset = plan->axes[k];
        if (subset && hk_axis_flow(old) &&
            (subset->edges[0] != old->edges[0] ||
             subset->edges[subset->nbins] != old->edges[old->nbins]))
            return true;
    }
    return false;
}

hist_t *hk_regroup(hk_plan *plan) {
    const hist_t *h = plan->box.h;
    unsigned flags = cuts_bins_off(plan) ? h->flags & ~(unsigned)HIST_CLAMP : h->flags;
    hist_t *result = hk_adopt(plan->axes, plan->n_kept, flags);
    if (!result || (h->title && hk_set_text(&result->title, h->title)) ||
        move_cells(plan, result)) {
        hist_free(result);
        return NULL;
    }
    result->nentries = h->nentries;
    result->nfills = h->nfills;
    return result;
}

hist_t *hk_with_axis(const hist_t *h, size_t axis, hist_axis_t *subset) {
    if (!subset)
        return NULL;
    hk_plan plan = {.box = hk_box_of(h, HIST_FLOW)};
    for (size_t a = 0; a < h->ndim; a++)
        hk_keep(&plan, a, a == axis ? subset : hk_axis_copy(h->axes[a]));
    return hk_regroup(&plan);
}
