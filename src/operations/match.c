#include "src/operations/match.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const KIND_NAMES[] = {"edges", "string categories", "integer categories"};

static double narrower_bin(const hist_axis_t *axis, size_t edge) {
    const double *at = &axis->edges[edge];
    double width =
        fmin(edge > 0 ? at[0] - at[-1] : INFINITY, edge < axis->nbins ? at[1] - at[0] : INFINITY);
    return isfinite(width) ? width : 0;
}

/* The first edge that both have and that differs, or -1. */
static ptrdiff_t first_difference(const hist_axis_t *a, const hist_axis_t *b, double tolerance) {
    size_t n = 1 + (a->nbins < b->nbins ? a->nbins : b->nbins);
    if (a->edges == b->edges || memcmp(a->edges, b->edges, n * sizeof *a->edges) == 0)
        return -1;
    for (size_t i = 0; i < n; i++)
        if (a->edges[i] != b->edges[i] &&
            !(fabs(a->edges[i] - b->edges[i]) <= tolerance * narrower_bin(a, i)))
            return (ptrdiff_t)i;
    return -1;
}

static const char *flow_of(const hist_axis_t *axis) {
    static const char *const NAMES[] = {"no flow bins", "only underflow", "only overflow",
                                        "both flow bins"};
    return NAMES[hk_underflow(axis) + 2 * hk_overflow(axis)];
}

const char *hk_cells_of(const hist_t *h) {
    return hk_is_profile(h) ? "a profile"
           : hk_is_exact(h) ? "an exact histogram"
                            : "a plain histogram";
}

/* The first bin of b whose label differs, or -1. Those of `a` count from `first`. */
static ptrdiff_t first_other_label(const hist_axis_t *a, size_t first, const hist_axis_t *b) {
    for (size_t i = 0; a->bin_labels != b->bin_labels && i < b->nbins; i++)
        if (strcmp(hk_bin_label(a, first + i), hk_bin_label(b, i)) != 0)
            return (ptrdiff_t)i;
    return -1;
}

hist_status hk_check_bin_labels(const hist_axis_t *a, size_t index, size_t first,
                                const hist_axis_t *b) {
    ptrdiff_t bin = first_other_label(a, first, b);
    if (bin >= 0)
        return hk_fail(HIST_ERROR_MISMATCH,
                       "%s differs: bin %zu is labelled \"%.96s\" against \"%.96s\"",
                       hk_axis_tag(a, index).text, first + (size_t)bin,
                       hk_bin_label(a, first + (size_t)bin), hk_bin_label(b, (size_t)bin));
    return HIST_OK;
}

hist_status hk_check_same_axis(const hist_axis_t *a, const hist_axis_t *b, size_t index,
                               double tolerance) {
    if (a->kind != b->kind)
        return hk_fail(HIST_ERROR_MISMATCH, "%s differs: %s against %s", hk_axis_tag(a, index).text,
                       KIND_NAMES[a->kind], KIND_NAMES[b->kind]);
    if (hk_has_categories(a))
        return HIST_OK;
    if (flow_of(a) != flow_of(b))
        return hk_fail(HIST_ERROR_MISMATCH, "%s differs: %s against %s", hk_axis_tag(a, index).text,
                       flow_of(a), flow_of(b));
    ptrdiff_t edge = first_difference(a, b, tolerance);
    if (edge >= 0)
        return hk_fail(HIST_ERROR_MISMATCH,
                       "%s differs: edge %td is %s against %s (%zu bins against %zu)",
                       hk_axis_tag(a, index).text, edge, hk_digits(a->edges[edge]).text,
                       hk_digits(b->edges[edge]).text, a->nbins, b->nbins);
    if (a->nbins != b->nbins)
        return hk_fail(HIST_ERROR_MISMATCH, "%s differs: %zu bins up to %s against %zu up to %s",
                       hk_axis_tag(a, index).text, a->nbins, hk_digits(a->edges[a->nbins]).text,
                       b->nbins, hk_digits(b->edges[b->nbins]).text);
    return a->bin_labels && b->bin_labels ? hk_check_bin_labels(a, index, 0, b) : HIST_OK;
}

static const char *known_name(const hist_t *h, size_t a) {
    return h->axes[a]->name ? h->axes[a]->name : h->merged_names[a];
}

/* Swapped axes with equal edges would otherwise add into the wrong bins. */
static hist_status check_order(const hist_t *a, const hist_t *b) {
    for (size_t i = 0; i < a->ndim; i++) {
        const char *name = known_name(a, i);
        for (size_t j = 0; name && j < b->ndim; j++)
            if (i != j && known_name(b, j) && strcmp(name, known_name(b, j)) == 0)
                return hk_fail(HIST_ERROR_MISMATCH,
                               "the order of the axes differs: \"%s\" is axis %zu against axis %zu",
                               name, i, j);
    }
    return HIST_OK;
}

hist_status hk_check_same_name(size_t axis, const char *ours, const char *theirs) {
    if (ours && theirs && strcmp(ours, theirs) != 0)
        return hk_fail(HIST_ERROR_MISMATCH,
                       "axis %zu is named \"%.96s\" against \"%.96s\": if they are one quantity, "
                       "rename it, with h.axes[%zu].name = ... or hist_rename_axis",
                       axis, ours, theirs, axis);
    return HIST_OK;
}

hist_status hk_check_has_labels(const hist_axis_t *other, const hist_t *h, size_t a,
                                const char *what) {
    const hist_axis_t *axis = h->axes[a];
    for (size_t i = 0; hk_has_categories(axis) && i < axis->nbins; i++)
        if (hk_category_find(other, hk_category_at(axis, i)) < 0)
            return hk_fail(HIST_ERROR_MISMATCH, "the %s has no category %s on %s", what,
                           hk_category_tag(hk_category_at(axis, i)).text,
                           hk_axis_tag(axis, a).text);
    return HIST_OK;
}

static size_t count_missing(const hist_axis_t *axis, const hist_axis_t *other) {
    size_t n = 0;
    for (size_t i = 0; hk_has_categories(axis) && i < other->nbins; i++)
        n += hk_category_find(axis, hk_category_at(other, i)) < 0;
    return n;
}

static hist_status check_union(const hist_t *a, const hist_t *b) {
    size_t extents[HIST_MAX_AXES];
    for (size_t i = 0; i < a->ndim; i++) {
        extents[i] = hk_axis_extent(a->axes[i]) + count_missing(a->axes[i], b->axes[i]);
        if (a->axes[i]->flags & HIST_BOOLEAN && extents[i] > 2)
            return hk_fail(HIST_ERROR_MISMATCH, "%s differs: Boolean against other integers",
                           hk_axis_tag(a->axes[i], i).text);
        if (hk_has_categories(a->axes[i]) && extents[i] > HIST_MAX_CATEGORIES)
            return hk_fail(HIST_ERROR_VALUE, "%s would have %zu categories, past the limit of %d",
                           hk_axis_tag(a->axes[i], i).text, extents[i], HIST_MAX_CATEGORIES);
    }
    return hk_check_extents(a->axes, a->ndim, extents);
}

hist_status hk_check_same_clamping(const hist_t *a, const hist_t *b) {
    if ((a->flags ^ b->flags) & HIST_CLAMP)
        return hk_fail(HIST_ERROR_MISMATCH, "the overflow mode differs: %s",
                       a->flags & HIST_CLAMP ? "clamped against flow bins"
                                             : "flow bins against clamped");
    return HIST_OK;
}

hist_status hk_check_same_bins(const hist_t *a, const hist_t *b, double tolerance) {
    if (a->ndim != b->ndim)
        return hk_fail(HIST_ERROR_MISMATCH, "the number of axes differs: %zu against %zu", a->ndim,
                       b->ndim);
    HK_TRY(hk_check_same_clamping(a, b));
    HK_TRY(check_order(a, b));
    for (size_t i = 0; i < a->ndim; i++)
        HK_TRY(hk_check_same_axis(a->axes[i], b->axes[i], i, tolerance));
    return check_union(a, b);
}

hist_status hk_check_same_axes(const hist_t *a, const hist_t *b, double tolerance) {
    HK_TRY(hk_check_same_bins(a, b, tolerance));
    for (size_t i = 0; i < a->ndim; i++)
        HK_TRY(hk_check_same_name(i, known_name(a, i), known_name(b, i)));
    return HIST_OK;
}

hist_status hk_check_same_cells(const hist_t *a, const hist_t *b) {
    if (hk_cells_of(a) == hk_cells_of(b))
        return HIST_OK;
    return hk_fail(HIST_ERROR_MISMATCH, "%s does not add to %s%s", hk_cells_of(b), hk_cells_of(a),
                   hk_is_profile(a) || hk_is_profile(b) ? "" : ": convert one of them first");
}

bool hk_same_bins(const hist_axis_t *a, const hist_axis_t *b) {
    return a->kind == b->kind && a->nbins == b->nbins && flow_of(a) == flow_of(b) &&
           first_difference(a, b, 0) < 0 && count_missing(a, b) == 0 &&
           !(a->bin_labels && b->bin_labels && first_other_label(a, 0, b) >= 0);
}

hist_status hk_remember_names(hist_t *into, const hist_t *from) {
    for (size_t a = 0; a < into->ndim; a++)
        if (known_name(from, a) && !known_name(into, a))
            HK_TRY(hk_set_text(&into->merged_names[a], known_name(from, a)));
    return HIST_OK;
}
