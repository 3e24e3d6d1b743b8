/* Category axes. */
#include <inttypes.h>
#include <stdio.h>

#include "src/axis/axis.h"
#include "src/refcount.h"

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

static uint64_t hash_of(hk_category category) {
    return category.string ? hk_hash_text(category.string) : hk_mix(0, (uint64_t)category.integer);
}

static uint64_t hash_of_bin(const void *axis, size_t bin) {
    return hash_of(hk_category_at(axis, bin));
}

static bool is_in_bin(const void *axis, size_t bin, const void *wanted) {
    hk_category a = hk_category_at(axis, bin), b = *(const hk_category *)wanted;
    return a.string && b.string ? strcmp(a.string, b.string) == 0 : a.integer == b.integer;
}

ptrdiff_t hk_category_find(const hist_axis_t *axis, hk_category category) {
    return hk_index_find(&axis->index, hash_of(category), is_in_bin, axis, &category);
}

static hist_status check_count(size_t n) {
    if (n > HIST_MAX_CATEGORIES)
        return hk_fail(HIST_ERROR_VALUE, "an axis of %zu categories is past the limit of %d", n,
                       HIST_MAX_CATEGORIES);
    return HIST_OK;
}

void hk_release_categories(hist_axis_t *axis) {
    if (!hk_release(axis->sharers))
        return;
    for (size_t i = 0; axis->strings && i < axis->nbins; i++)
        free(axis->strings[i]);
    free(axis->strings);
    free(axis->integers);
    free(axis->index.slots);
}

hist_axis_t *hk_picked(const hist_axis_t *axis, const size_t *bins, size_t start, size_t n) {
    hist_axis_t *picked = hk_alloc(1, sizeof *picked);
    if (picked)
        *picked = (hist_axis_t){.kind = axis->kind, .flags = axis->flags & HIST_GROW};
    for (size_t i = 0; picked && i < n; i++)
        if (hk_category_append(picked, hk_category_at(axis, bins ? bins[i] : start + i))) {
            hist_axis_free(picked);
            return NULL;
        }
    return picked;
}

static hist_status stop_sharing(hist_axis_t *axis) {
    hist_axis_t *own = hk_picked(axis, NULL, 0, axis->nbins);
    if (!own)
        return hist_last_status();
    hk_release_categories(axis);
    axis->strings = own->strings;
    axis->integers = own->integers;
    axis->capacity = own->capacity;
    axis->index = own->index;
    axis->sharers = own->sharers;
    free(own);
    return HIST_OK;
}

static hist_status make_room(hist_axis_t *axis) {
    HK_TRY(check_count(axis->nbins + 1));
    if (axis->sharers && *hk_references(axis->sharers) > 1)
        HK_TRY(stop_sharing(axis));
    if (!axis->sharers)
        axis->sharers = hk_alloc_counted(0);
    if (!axis->sharers)
        return HIST_ERROR_MEMORY;
    if (axis->nbins < axis->capacity)
        return HIST_OK;
    size_t capacity = axis->capacity ? 2 * axis->capacity : 16;
    HK_TRY(hk_has_strings(axis) ? hk_resize(&axis->strings, capacity, sizeof *axis->strings)
                                : hk_resize(&axis->integers, capacity, sizeof *axis->integers));
    HK_TRY(hk_index_reserve(&axis->index, capacity, hash_of_bin, axis, axis->nbins));
    axis->capacity = capacity;
    return HIST_OK;
}

hist_status hk_category_append(hist_axis_t *axis, hk_category category) {
    if (hk_has_strings(axis) && !category.string)
        return hk_fail(HIST_ERROR_VALUE, "category %zu is NULL", axis->nbins);
    uint64_t hash = hash_of(category);
    if (hk_index_find(&axis->index, hash, is_in_bin, axis, &category) >= 0)
        return hk_fail(HIST_ERROR_VALUE, "the category %s is given twice",
                       hk_category_tag(category).text);
    HK_TRY(make_room(axis));
    if (hk_has_strings(axis)) {
        axis->strings[axis->nbins] = hk_strdup(category.string);
        if (!axis->strings[axis->nbins])
            return HIST_ERROR_MEMORY;
    } else {
        axis->integers[axis->nbins] = category.integer;
    }
    hk_index_add(&axis->index, hash, axis->nbins++);
    return HIST_OK;
}

void hk_category_truncate(hist_axis_t *axis, size_t n) {
    while (axis->nbins > n) {
        size_t last = --axis->nbins;
        hk_index_remove_last(&axis->index, hash_of_bin(axis, last), last);
        if (hk_has_strings(axis))
            free(axis->strings[last]);
    }
}

/* `given` is a temporary axis that points at the caller's categories. */
static hist_axis_t *with_categories(const hist_axis_t *given, const void *categories) {
    if ((given->nbins && hk_given(categories)) || hk_check_flags(given->flags, HIST_GROW) ||
        check_count(given->nbins))
        return NULL;
    return hk_picked(given, NULL, 0, given->nbins);
}

hist_axis_t *hist_axis_strings(const char *const *categories, size_t n, unsigned flags) {
    const hist_axis_t given = {HIST_AXIS_STRINGS, flags, n, .strings = (char **)categories};
    return with_categories(&given, categories);
}

hist_axis_t *hist_axis_integers(const int64_t *categories, size_t n, unsigned flags) {
    const hist_axis_t given = {HIST_AXIS_INTEGERS, flags, n, .integers = (int64_t *)categories};
    return with_categories(&given, categories);
}

hist_axis_t *hist_axis_boolean(void) {
    hist_axis_t *axis = hist_axis_integers((const int64_t[]){0, 1}, 2, 0);
    if (axis)
        axis->flags = HIST_BOOLEAN;
    return axis;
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
