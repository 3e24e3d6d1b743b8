/* Finding and adding a histogram's categories, and taking them back when a call fails. */
#include "histkit/push.h"
#include "src/histogram.h"

hk_growth hk_growth_of(const hist_t *h) {
    hk_growth growth = {.n_blocks = hk_count_blocks(h->storage)};
    for (size_t a = 0; a < h->ndim; a++) {
        growth.nbins[a] = h->axes[a]->nbins;
        growth.has_merged_name[a] = h->merged_names[a] != NULL;
    }
    return growth;
}

void hk_shrink_to(hist_t *h, const hk_growth *growth) {
    hk_truncate_blocks(h->storage, growth->n_blocks);
    for (size_t a = 0; a < h->ndim; a++) {
        hk_category_truncate(h->axes[a], growth->nbins[a]);
        if (!growth->has_merged_name[a])
            hk_set_text(&h->merged_names[a], "");
    }
}

hist_status hk_make_category(hist_t *h, size_t axis, hk_category category, uint32_t *bin) {
    ptrdiff_t found = hk_category_find(h->axes[axis], category);
    *bin = (uint32_t)(found >= 0 ? (size_t)found : h->axes[axis]->nbins);
    if (found >= 0)
        return HIST_OK;
    HK_TRY(hk_category_append(h->axes[axis], category));
    return hk_check_size(h->axes, h->ndim);
}

hist_status hk_find_category(hist_t *h, size_t a, hk_category category, bool may_add,
                             uint32_t *bin) {
    const hist_axis_t *axis = h->axes[a];
    if (!hk_has_categories(axis) || hk_has_strings(axis) != (category.string != NULL))
        return hk_fail(HIST_ERROR_TYPE, "%s cannot hold the category %s: it has no %s categories",
                       hk_axis_tag(axis, a).text, hk_category_tag(category).text,
                       category.string ? "string" : "integer");
    if (may_add && hk_grows(axis))
        return hk_make_category(h, a, category, bin);
    ptrdiff_t found = hk_category_find(axis, category);
    *bin = (uint32_t)found;
    if (found < 0)
        return hk_fail(HIST_ERROR_NO_NAME, "%s has no category %s%s", hk_axis_tag(axis, a).text,
                       hk_category_tag(category).text, may_add ? ", and does not grow" : "");
    return HIST_OK;
}

static hist_status lock_and_find(hist_t *h, size_t a, hk_category category, bool may_add,
                                 size_t *bin) {
    HK_TRY(hk_check_axis(h, a));
    hk_lock(h);
    const hk_growth before = hk_growth_of(h);
    uint32_t found = 0;
    hist_status status = hk_find_category(h, a, category, may_add, &found);
    if (status)
        hk_shrink_to(h, &before);
    else if (bin)
        *bin = found;
    h->revision += h->axes[a]->nbins > before.nbins[a];
    hk_unlock(h);
    return status;
}

hist_status hist_find_string(const hist_t *h, size_t axis, const char *category, size_t *bin) {
    HK_TRY(hk_given(category));
    HK_TRY(hk_given(bin));
    return lock_and_find((hist_t *)h, axis, (hk_category){.string = category}, false, bin);
}

hist_status hist_find_integer(const hist_t *h, size_t axis, int64_t category, size_t *bin) {
    HK_TRY(hk_given(bin));
    return lock_and_find((hist_t *)h, axis, (hk_category){.integer = category}, false, bin);
}

hist_status hist_add_string(hist_t *h, size_t axis, const char *category, size_t *bin) {
    HK_TRY(hk_given(category));
    return lock_and_find(h, axis, (hk_category){.string = category}, true, bin);
}

hist_status hist_add_integer(hist_t *h, size_t axis, int64_t category, size_t *bin) {
    return lock_and_find(h, axis, (hk_category){.integer = category}, true, bin);
}

hist_status hk_make_new_block(hist_t *h, const hk_key *key, size_t i, size_t *block) {
    for (size_t k = 0; k < hk_key_length(h->storage); k++)
        if (key->bins[k] >= h->axes[hk_key_axis(h->storage, k)]->nbins)
            return hk_fail(HIST_ERROR_FORMAT, "block %zu lies outside axis %zu", i,
                           hk_key_axis(h->storage, k));
    HK_TRY(hk_make_block(h->storage, key, block));
    return *block == i ? HIST_OK : hk_fail(HIST_ERROR_FORMAT, "block %zu is listed twice", i);
}
