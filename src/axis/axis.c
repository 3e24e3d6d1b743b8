/* What all axes share: life cycle, names and getters. */
#include "src/axis/axis.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/lookup/lookup.h"

hist_axis_t *hk_axis_alloc(hist_axis_kind kind, size_t nbins) {
    size_t limit = kind == HIST_AXIS_EDGES ? HIST_MAX_BINS - 2 : HIST_MAX_CATEGORIES;
    if (nbins > limit) {
        hk_record(HIST_ERROR_VALUE, "an axis of %zu %s is past the limit of %zu", nbins,
                  kind == HIST_AXIS_EDGES ? "bins" : "categories", limit);
        return NULL;
    }
    hist_axis_t *axis = hk_alloc(1, sizeof *axis);
    if (!axis)
        return NULL;
    axis->kind = kind;
    axis->nbins = nbins;
    axis->edges = hk_alloc(nbins + 1, sizeof *axis->edges);
    if (axis->edges)
        return axis;
    free(axis);
    return NULL;
}

void hist_axis_free(hist_axis_t *axis) {
    if (!axis)
        return;
    for (size_t i = 0; axis->strings && i < axis->nbins; i++)
        free(axis->strings[i]);
    free(axis->strings);
    free(axis->integers);
    free(axis->sorted);
    free(axis->edges);
    free(axis->name);
    free(axis->label);
    free(axis);
}

static hist_status check_edges(const double *edges, size_t n) {
    for (size_t i = 0; i < n; i++) {
        if (!isfinite(edges[i]))
            return hk_fail(HIST_ERROR_VALUE, "edges must be finite, but edge %zu is %s", i,
                           hk_digits(edges[i]).text);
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
    hist_axis_t *axis = hk_given(edges) ? NULL : hk_axis_alloc(HIST_AXIS_EDGES, n_edges - 1);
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
    if (axis->kind != HIST_AXIS_EDGES)
        return hk_category_append(axis, NULL, 0);
    return hk_axis_named_like(hist_axis_variable(axis->edges, axis->nbins + 1), axis);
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
    memcpy(edges, axis->edges, n_edges * sizeof *edges);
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
