#include "src/operations/regroup.h"

hist_axis_t *hk_grouped(const hist_axis_t *axis, size_t start, size_t stop, size_t factor) {
    if (stop - start == axis->nbins && factor == 1)
        return hk_axis_copy(axis);
    if (hk_has_categories(axis))
        return hk_picked(axis, NULL, start, stop - start);
    hist_axis_t *grouped = hk_axis_alloc((stop - start) / factor);
    for (size_t i = 0; grouped && i <= grouped->nbins; i++)
        grouped->edges[i] = axis->edges[start + i * factor];
    return grouped;
}

/* Shrinks the plan's box to the kept categories, so that taking a few does not cost a pass over
 * all. */
static void narrow_to_categories(hk_plan *plan, size_t axis, const hist_axis_t *subset) {
    size_t first = SIZE_MAX, stop = 0;
    for (size_t i = 0; i < subset->nbins; i++) {
        size_t bin = (size_t)hk_category_find(plan->h->axes[axis], hk_category_at(subset, i));
        first = bin < first ? bin : first;
        stop = bin >= stop ? bin + 1 : stop;
    }
    plan->box.first[axis] = stop ? first : 0;
    plan->box.stop[axis] = stop;
}

void hk_keep(hk_plan *plan, size_t axis, hist_axis_t *subset) {
    const hist_axis_t *original = plan->h->axes[axis];
    plan->box.first[axis] = 0;
    plan->box.stop[axis] = hk_axis_extent(original);
    if (subset && hk_has_categories(original) && subset->nbins < original->nbins)
        narrow_to_categories(plan, axis, subset);
    if (subset && !hk_has_categories(original) && subset->edges != original->edges) {
        hk_inherit_traits(subset, original);
        if (hk_inherit_bin_labels(subset, original)) {
            hist_axis_free(subset);
            subset = NULL;
        }
    }
    plan->from[plan->n_kept] = axis;
    plan->axes[plan->n_kept++] = hk_axis_named_like(subset, original);
}

/* ---- Moving the cells ---- */

#define DROPPED UINT32_MAX

/* For each index in the plan's box along one old axis, its index on the new one, or DROPPED. NULL
 * stands for the same index. */
typedef uint32_t *axis_map;

static void map_edges(const hist_axis_t *old, const hist_axis_t *subset, axis_map to) {
    size_t passed = 0; /* new edges at or below the bin's lower edge */
    for (size_t i = 0; i < hk_axis_extent(old); i++) {
        size_t bin = i - hk_underflow(old);
        if (bin != SIZE_MAX && passed <= subset->nbins)
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): both axes have edges */
            passed += subset->edges[passed] == old->edges[bin];
        size_t index = passed + hk_underflow(subset) - 1;
        to[i] = index < hk_axis_extent(subset) ? (uint32_t)index : DROPPED;
    }
}

static hist_status map_axis(const hk_plan *plan, size_t k, axis_map *to) {
    size_t a = plan->from[k], first = plan->box.first[a], n = plan->box.stop[a] - first;
    const hist_axis_t *old = plan->h->axes[a], *subset = plan->axes[k];
    if (old->edges && old->edges == subset->edges && old->flags == subset->flags)
        return HIST_OK;
    *to = hk_alloc(n, sizeof **to);
    if (!*to)
        return HIST_ERROR_MEMORY;
    if (!hk_has_categories(old))
        map_edges(old, subset, *to);
    for (size_t i = 0; hk_has_categories(old) && i < n; i++)
        (*to)[i] = (uint32_t)hk_category_find(subset, hk_category_at(old, first + i));
    return HIST_OK;
}

/* Adds a run along a kept axis to the line of cells that starts at `line`. Neighbours that go to
 * one cell, or to neighbours, are added in one call. */
static void add_mapped(const hk_run *run, const uint32_t *to, char *line, size_t stride) {
    const hk_storage *s = run->h->storage;
    for (size_t i = 0, n; i < run->n; i += n) {
        uint32_t step = i + 1 < run->n && to[i + 1] != to[i];
        n = 1;
        while (i + n < run->n && to[i + n] == to[i] + n * step && to[i + n] != DROPPED)
            n++;
        if (to[i] != DROPPED)
            hk_add_cells(s, hk_cell_after(s, line, to[i] * stride), step * stride,
                         hk_cell_after(s, run->cells, i), n);
    }
}

static hist_status move_run(const hk_plan *plan, const axis_map *maps, const hk_run *run,
                            hist_t *result) {
    size_t index[HIST_MAX_AXES] = {0}, stride = 0;
    const uint32_t *along = NULL;
    for (size_t k = 0; k < plan->n_kept; k++) {
        size_t a = plan->from[k];
        if (a == run->axis && hk_stride(result->storage, k)) {
            stride = hk_stride(result->storage, k);
            along = maps[k];
        } else {
            index[k] = maps[k] ? maps[k][run->index[a] - plan->box.first[a]] : run->index[a];
        }
        if (index[k] == DROPPED)
            return HIST_OK;
    }
    char *line = hk_make_cell(result->storage, index);
    if (!line)
        return hist_last_status();
    if (along)
        add_mapped(run, along, line, stride);
    else
        hk_add_cells(result->storage, line, stride, run->cells, run->n);
    return HIST_OK;
}

/* Whether a run has entries in the flow bins of the axes whose bits are set in `axes`. */
static bool has_flow_entries(const hk_run *run, unsigned axes) {
    const hk_storage *s = run->h->storage;
    size_t bytes = hk_kind_of(s)->bytes;
    for (size_t a = 0; axes >> a; a++) {
        const hist_axis_t *axis = run->h->axes[a];
        size_t last = a == run->axis ? run->n - 1 : 0;
        if (!(axes >> a & 1))
            continue;
        if (hk_is_flow(axis, run->index[a]) && !hk_is_zeros(run->cells, (run->n - last) * bytes))
            return true;
        if (last && hk_is_flow(axis, run->index[a] + last) &&
            !hk_is_zeros(hk_cell_after(s, run->cells, last), bytes))
            return true;
    }
    return false;
}

static hist_status move_cells(const hk_plan *plan, hist_t *result) {
    axis_map maps[HIST_MAX_AXES] = {0};
    hist_status status = HIST_OK;
    for (size_t k = 0; !status && k < plan->n_kept; k++)
        status = map_axis(plan, k, &maps[k]);
    unsigned removed = (1U << plan->h->ndim) - 1;
    for (size_t k = 0; k < plan->n_kept; k++)
        removed ^= 1U << plan->from[k];
    for (hk_run run = hk_runs(plan->h, &plan->box); !status && hk_next_run(&run);) {
        status = move_run(plan, maps, &run, result);
        /* Entries in a removed axis's flow bins become visible, and their number is not known. */
        if (!result->nentries_unknown && has_flow_entries(&run, removed))
            hk_set_entries(result, HIST_UNKNOWN, hk_entries_of(result).nfills);
    }
    for (size_t k = 0; k < plan->n_kept; k++)
        free(maps[k]);
    return status;
}

static bool skips_visible_bins(const hk_plan *plan, size_t a) {
    const hist_axis_t *axis = plan->h->axes[a];
    return plan->box.first[a] > hk_underflow(axis) ||
           plan->box.stop[a] < hk_underflow(axis) + axis->nbins;
}

/* Whether the plan cuts off visible bins of any axis with edges. */
static bool cuts_bins_off(const hk_plan *plan) {
    const hist_t *h = plan->h;
    for (size_t a = 0; a < h->ndim; a++)
        if (!hk_has_categories(h->axes[a]) && skips_visible_bins(plan, a))
            return true;
    for (size_t k = 0; k < plan->n_kept; k++) {
        const hist_axis_t *old = h->axes[plan->from[k]], *subset = plan->axes[k];
        if (subset && !hk_has_categories(old) &&
            (subset->edges[0] != old->edges[0] ||
             subset->edges[subset->nbins] != old->edges[old->nbins]))
            return true;
    }
    return false;
}

/* Whether the plan leaves out labels, or visible bins of a removed axis. */
static bool leaves_entries_out(const hk_plan *plan) {
    for (size_t a = 0; a < plan->h->ndim; a++)
        if (skips_visible_bins(plan, a))
            return true;
    for (size_t k = 0; k < plan->n_kept; k++)
        if (hk_has_categories(plan->axes[k]) &&
            plan->axes[k]->nbins < plan->h->axes[plan->from[k]]->nbins)
            return true;
    return false;
}

hist_t *hk_regroup(hk_plan *plan) {
    const hist_t *h = plan->h;
    unsigned flags = cuts_bins_off(plan) ? h->flags & ~(unsigned)HIST_CLAMP : h->flags;
    hist_t *result = hk_adopt_like(h, plan->axes, plan->n_kept, flags);
    if (!result)
        return NULL;
    if (leaves_entries_out(plan))
        hk_set_entries(result, HIST_UNKNOWN, HIST_UNKNOWN);
    return hk_unless_failed(move_cells(plan, result), result);
}

hist_t *hk_with_axis(const hist_t *h, size_t axis, hist_axis_t *subset) {
    if (!subset)
        return NULL;
    hk_plan plan = {.h = h};
    for (size_t a = 0; a < h->ndim; a++)
        hk_keep(&plan, a, a == axis ? subset : hk_axis_copy(h->axes[a]));
    return hk_regroup(&plan);
}
