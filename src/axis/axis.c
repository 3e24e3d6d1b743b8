/* What all axes share: life cycle, names and getters. */
#include "src/axis/axis.h"

#include <stdio.h>

#include "kernels/lookup/lookup.h"
#include "src/refcount.h"

hist_axis_t *hk_axis_alloc(size_t nbins) {
    if (nbins > HIST_MAX_BINS - 2) {
        hk_record(HIST_ERROR_VALUE, "an axis of %zu bins is past the limit of %d", nbins,
                  HIST_MAX_BINS - 2);
        return NULL;
    }
    hist_axis_t *axis = hk_alloc(1, sizeof *axis);
    double *edges = axis ? hk_alloc_counted((nbins + 1) * sizeof *edges) : NULL;
    if (!edges) {
        free(axis);
        return NULL;
    }
    *axis = (hist_axis_t){.kind = HIST_AXIS_EDGES, .nbins = nbins, .edges = edges};
    return axis;
}

void hist_axis_free(hist_axis_t *axis) {
    if (!axis)
        return;
    hk_release_categories(axis);
    hk_release(axis->edges);
    hk_release(axis->bin_labels);
    free(axis->name);
    free(axis->label);
    free(axis);
}

static hist_status check_edges(const double *edges, size_t n) {
    /* Edges that rise can be infinite only at the ends, so this quick pass settles most axes. */
    size_t rising = 0;
    for (size_t i = 1; i < n; i++)
        rising += edges[i] > edges[i - 1];
    for (size_t i = 0; rising + 1 < n && i < n; i++) {
        if (!isfinite(edges[i]) && !(isinf(edges[i]) && i == (edges[i] < 0 ? 0 : n - 1)))
            return hk_fail(HIST_ERROR_VALUE,
                           "edges must be finite, but edge %zu is %s (only the first may be -inf, "
                           "and the last inf)",
                           i, hk_digits(edges[i]).text);
        if (i > 0 && edges[i] <= edges[i - 1])
            return hk_fail(HIST_ERROR_VALUE, "edges must rise, but edge %zu (%s) %s edge %zu (%s)",
                           i, hk_digits(edges[i]).text,
                           edges[i] == edges[i - 1] ? "repeats" : "is below", i - 1,
                           hk_digits(edges[i - 1]).text);
    }
    return HIST_OK;
}

hist_axis_t *hk_axis_checked(hist_axis_t *axis) {
    if (check_edges(axis->edges, axis->nbins + 1) == HIST_OK)
        return axis;
    hist_axis_free(axis);
    return NULL;
}

hist_axis_t *hist_axis_variable(const double *edges, size_t n_edges) {
    if (n_edges < 2) {
        hk_record(HIST_ERROR_VALUE, "an axis needs at least 2 edges, not %zu", n_edges);
        return NULL;
    }
    hist_axis_t *axis = hk_given(edges) ? NULL : hk_axis_alloc(n_edges - 1);
    if (!axis)
        return NULL;
    memcpy(axis->edges, edges, n_edges * sizeof *edges);
    return hk_axis_checked(axis);
}

hist_axis_t *hk_axis_named_like(hist_axis_t *axis, const hist_axis_t *like) {
    if (axis && !hk_set_text(&axis->name, hist_axis_name(like)) &&
        !hk_set_text(&axis->label, hist_axis_label(like)))
        return axis;
    hist_axis_free(axis);
    return NULL;
}

hist_axis_t *hk_axis_copy(const hist_axis_t *axis) {
    hist_axis_t *copy = hk_alloc(1, sizeof *copy);
    if (!copy)
        return NULL;
    *copy = *axis;
    copy->name = copy->label = NULL;
    hk_retain(axis->edges);
    hk_retain(axis->bin_labels);
    hk_retain(axis->sharers);
    return hk_axis_named_like(copy, axis);
}

hist_status hk_set_text(char **slot, const char *text) {
    char *copy = *text ? hk_strdup(text) : NULL;
    if (*text && !copy)
        return HIST_ERROR_MEMORY;
    free(*slot);
    *slot = copy;
    return HIST_OK;
}

hist_status hist_axis_set_name(hist_axis_t *axis, const char *name) {
    HK_TRY(hk_given(axis));
    HK_TRY(hk_given(name));
    return hk_set_text(&axis->name, name);
}

hist_status hist_axis_set_label(hist_axis_t *axis, const char *label) {
    HK_TRY(hk_given(axis));
    HK_TRY(hk_given(label));
    return hk_set_text(&axis->label, label);
}

const char *hist_axis_name(const hist_axis_t *axis) {
    return axis && axis->name ? axis->name : "";
}

const char *hist_axis_label(const hist_axis_t *axis) {
    return axis && axis->label ? axis->label : "";
}

hist_axis_kind hist_axis_kind_of(const hist_axis_t *axis) {
    return axis ? axis->kind : HIST_AXIS_EDGES;
}

unsigned hist_axis_flags(const hist_axis_t *axis) {
    return axis ? axis->flags : 0;
}

size_t hist_axis_nbins(const hist_axis_t *axis) {
    return axis ? axis->nbins : 0;
}

hist_status hist_axis_get_edges(const hist_axis_t *axis, double *edges, size_t n_edges) {
    HK_TRY(hk_given(axis));
    HK_TRY(hk_given(edges));
    if (n_edges != axis->nbins + 1)
        return hk_fail(HIST_ERROR_VALUE, "the axis has %zu edges, not %zu", axis->nbins + 1,
                       n_edges);
    for (size_t i = 0; i < n_edges; i++)
        edges[i] = axis->edges ? axis->edges[i] : (double)i;
    return HIST_OK;
}

hist_status hist_axis_find(const hist_axis_t *axis, double x, ptrdiff_t *bin) {
    HK_TRY(hk_given(axis));
    HK_TRY(hk_given(bin));
    if (axis->kind != HIST_AXIS_EDGES)
        return hk_fail(HIST_ERROR_TYPE, "the axis has categories, not edges");
    *bin = (ptrdiff_t)hk_search_edges(axis->edges, axis->nbins, x) - 1;
    return HIST_OK;
}

hk_tag hk_axis_tag(const hist_axis_t *axis, size_t index) {
    hk_tag tag;
    if (axis->name)
        snprintf(tag.text, sizeof tag.text, "axis %zu (%.96s)", index, axis->name);
    else
        snprintf(tag.text, sizeof tag.text, "axis %zu", index);
    return tag;
}
