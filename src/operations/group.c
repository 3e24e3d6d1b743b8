/* Grouping and sorting categories. Both move whole blocks. */
#include "histkit/operations.h"
#include "src/operations/regroup.h"

static hist_status move_blocks(const hist_t *h, size_t axis, const size_t *bins, hist_t *result) {
    const hk_storage *s = h->storage;
    const uint32_t *order = hk_sorted_blocks(s);
    /* With as many categories as before, as in sorting, expect as many blocks. */
    if (result->axes[axis]->nbins == h->axes[axis]->nbins)
        HK_TRY(hk_reserve_blocks(result->storage, hk_count_blocks(s)));
    for (size_t i = 0; i < hk_count_blocks(s); i++) {
        const uint32_t *old = hk_block_key(s, order[i]);
        hk_key key = {0};
        for (size_t k = 0; k < hk_key_length(s); k++)
            key.bins[k] = hk_key_axis(s, k) == axis ? (uint32_t)bins[old[k]] : old[k];
        size_t block;
        HK_TRY(hk_make_block(result->storage, &key, &block));
        hk_add_cells(s, hk_block_cells(result->storage, block), 1, hk_block_cells(s, order[i]),
                     hk_cells_per_block(s));
    }
    return HIST_OK;
}

/* Takes over `groups`, which is NULL after a failure. */
static hist_t *regrouped(const hist_t *h, size_t axis, hist_axis_t *groups, const size_t *bins) {
    hist_axis_t *axes[HIST_MAX_AXES] = {0};
    for (size_t a = 0; a < h->ndim; a++)
        axes[a] = a == axis ? hk_axis_named_like(groups, h->axes[a]) : hk_axis_copy(h->axes[a]);
    hist_t *result = hk_adopt_like(h, axes, h->ndim, h->flags);
    return result ? hk_unless_failed(move_blocks(h, axis, bins, result), result) : NULL;
}

static hist_status check_groups(const hist_t *h, size_t axis, const hist_axis_t *groups,
                                const size_t *bins, size_t n) {
    HK_TRY(hk_check_n_categories(h, axis, n, "grouping"));
    if (!hk_has_categories(groups))
        return hk_fail(HIST_ERROR_TYPE, "the groups must be categories, not edges");
    for (size_t i = 0; i < n; i++)
        if (bins[i] >= groups->nbins)
            return hk_fail(HIST_ERROR_VALUE, "there is no group %zu: there are %zu", bins[i],
                           groups->nbins);
    return HIST_OK;
}

hist_t *hist_group(const hist_t *h, size_t axis, const hist_axis_t *groups, const size_t *bins,
                   size_t n) {
    if (hk_given(groups) || (n && hk_given(bins)) || hk_lock_current(h))
        return NULL;
    hist_t *result = check_groups(h, axis, groups, bins, n)
                         ? NULL
                         : regrouped(h, axis, hk_axis_copy(groups), bins);
    hk_unlock(h);
    return result;
}

static int compare_categories(const void *first, const void *second, void *axis) {
    hk_category a = hk_category_at(axis, *(const size_t *)first);
    hk_category b = hk_category_at(axis, *(const size_t *)second);
    return a.string ? strcmp(a.string, b.string)
                    : (a.integer > b.integer) - (a.integer < b.integer);
}

static hist_t *sorted(const hist_t *h, size_t axis) {
    hist_axis_t *old = h->axes[axis];
    size_t n = old->nbins, *order = hk_alloc(2 * n, sizeof *order);
    if (!order)
        return NULL;
    size_t *bins = order + n;
    for (size_t i = 0; i < n; i++)
        order[i] = i;
    qsort_r(order, n, sizeof *order, compare_categories, old);
    for (size_t i = 0; i < n; i++)
        bins[order[i]] = i;
    hist_axis_t *rising = hk_picked(old, order, 0, n);
    if (rising)
        rising->flags = old->flags;
    hist_t *result = regrouped(h, axis, rising, bins);
    free(order);
    return result;
}

hist_t *hist_sort(const hist_t *h, size_t axis) {
    if (hk_lock_current(h))
        return NULL;
    hist_t *result = hk_check_categories(h, axis, "sorting") ? NULL : sorted(h, axis);
    hk_unlock(h);
    return result;
}
