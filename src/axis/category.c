/* Category axes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/axis/axis.h"

hk_category hk_category_at(const hist_axis_t *axis, size_t bin) {
    if (axis->kind == HIST_AXIS_STRINGS)
        return (hk_category){.string = axis->strings[bin]};
    return (hk_category){.integer = axis->integers[bin]};
}

hk_tag hk_category_tag(hk_category category) {
    hk_tag tag;
    if (category.string)
        snprintf(tag.text, sizeof tag.text, "\"%.120s\"", category.string);
    else
        snprintf(tag.text, sizeof tag.text, "%" PRId64, category.integer);
    return tag;
}

static int compare(hk_category a, hk_category b) {
    if (a.string && b.string)
        return strcmp(a.string, b.string);
    return (a.integer > b.integer) - (a.integer < b.integer);
}

static int compare_bins(const void *a, const void *b, void *axis) {
    return compare(hk_category_at(axis, *(const uint32_t *)a),
                   hk_category_at(axis, *(const uint32_t *)b));
}

ptrdiff_t hk_category_find(const hist_axis_t *axis, hk_category category) {
    size_t first = 0, stop = axis->nbins;
    while (first < stop) {
        size_t middle = (first + stop) / 2;
        int order = compare(category, hk_category_at(axis, axis->sorted[middle]));
        if (order == 0)
            return axis->sorted[middle];
        if (order < 0)
            stop = middle;
        else
            first = middle + 1;
    }
    return -1;
}

static hist_axis_t *alloc_categories(hist_axis_kind kind, size_t n, unsigned flags) {
    hist_axis_t *axis = hk_check_flags(flags, HIST_GROW) ? NULL : hk_axis_alloc(kind, n);
    if (!axis)
        return NULL;
    axis->flags = flags;
    for (size_t i = 0; i <= n; i++)
        axis->edges[i] = (double)i;
    axis->sorted = hk_alloc(n, sizeof *axis->sorted);
    if (kind == HIST_AXIS_STRINGS)
        axis->strings = hk_alloc(n, sizeof *axis->strings);
    else
        axis->integers = hk_alloc(n, sizeof *axis->integers);
    if (axis->sorted && (axis->strings || axis->integers))
        return axis;
    hist_axis_free(axis);
    return NULL;
}

static hist_status store(hist_axis_t *axis, size_t bin, hk_category category) {
    axis->sorted[bin] = (uint32_t)bin;
    if (axis->integers) {
        axis->integers[bin] = category.integer;
        return HIST_OK;
    }
    if (!category.string)
        return hk_fail(HIST_ERROR_VALUE, "category %zu is NULL", bin);
    axis->strings[bin] = hk_strdup(category.string);
    return axis->strings[bin] ? HIST_OK : HIST_ERROR_MEMORY;
}

static hist_status sort(hist_axis_t *axis) {
    qsort_r(axis->sorted, axis->nbins, sizeof *axis->sorted, compare_bins, axis);
    for (size_t i = 1; i < axis->nbins; i++)
        if (compare_bins(&axis->sorted[i - 1], &axis->sorted[i], axis) == 0)
            return hk_fail(HIST_ERROR_VALUE, "the category %s is given twice",
                           hk_category_tag(hk_category_at(axis, axis->sorted[i])).text);
    return HIST_OK;
}

/* Ends a construction whose stores gave `status`. */
static hist_axis_t *finish(hist_axis_t *axis, hist_status status) {
    if (axis && !status && !sort(axis))
        return axis;
    hist_axis_free(axis);
    return NULL;
}

hist_axis_t *hist_axis_strings(const char *const *categories, size_t n, unsigned flags) {
    hist_status status = n ? hk_given(categories) : HIST_OK;
    hist_axis_t *axis = status ? NULL : alloc_categories(HIST_AXIS_STRINGS, n, flags);
    for (size_t i = 0; axis && !status && i < n; i++)
        status = store(axis, i, (hk_category){.string = categories[i]});
    return finish(axis, status);
}

hist_axis_t *hist_axis_integers(const int64_t *categories, size_t n, unsigned flags) {
    hist_status status = n ? hk_given(categories) : HIST_OK;
    hist_axis_t *axis = status ? NULL : alloc_categories(HIST_AXIS_INTEGERS, n, flags);
    for (size_t i = 0; axis && !status && i < n; i++)
        status = store(axis, i, (hk_category){.integer = categories[i]});
    return finish(axis, status);
}

hist_axis_t *hk_category_append(const hist_axis_t *axis, const hk_category *more, size_t n) {
    hist_axis_t *longer = alloc_categories(axis->kind, axis->nbins + n, axis->flags);
    hist_status status = HIST_OK;
    for (size_t i = 0; longer && !status && i < axis->nbins; i++)
        status = store(longer, i, hk_category_at(axis, i));
    for (size_t i = 0; longer && !status && i < n; i++)
        status = store(longer, axis->nbins + i, more[i]);
    return hk_axis_named_like(finish(longer, status), axis);
}

static hist_status check_copy(const hist_axis_t *axis, hist_axis_kind kind, const void *categories,
                              size_t n) {
    HK_TRY(hk_given(axis));
    if (axis->kind != kind)
        return hk_fail(HIST_ERROR_TYPE, "the axis has no %s categories",
                       kind == HIST_AXIS_STRINGS ? "string" : "integer");
    if (n != axis->nbins)
        return hk_fail(HIST_ERROR_VALUE, "the axis has %zu categories, not %zu", axis->nbins, n);
    return n ? hk_given(categories) : HIST_OK;
}

hist_status hist_axis_get_strings(const hist_axis_t *axis, const char **categories, size_t n) {
    HK_TRY(check_copy(axis, HIST_AXIS_STRINGS, categories, n));
    for (size_t i = 0; i < n; i++)
        categories[i] = axis->strings[i];
    return HIST_OK;
}

hist_status hist_axis_get_integers(const hist_axis_t *axis, int64_t *categories, size_t n) {
    HK_TRY(check_copy(axis, HIST_AXIS_INTEGERS, categories, n));
    for (size_t i = 0; i < n; i++)
        categories[i] = axis->integers[i];
    return HIST_OK;
}
