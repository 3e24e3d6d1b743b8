/* Gaining categories, and taking them back. */
#include "src/histogram.h"

hk_growth hk_growth_of(const hist_t *h) {
    hk_growth growth = {.n_blocks = hk_count_blocks(h->storage)};
    for (size_t a = 0; a < h->ndim; a++)
        growth.nbins[a] = h->axes[a]->nbins;
    return growth;
}

void hk_shrink_to(hist_t *h, const hk_growth *growth) {
    hk_truncate_blocks(h->storage, growth->n_blocks);
    for (size_t a = 0; a < h->ndim; a++)
        hk_category_truncate(h->axes[a], growth->nbins[a]);
}

hist_status hk_make_category(hist_t *h, size_t axis, hk_category category, uint32_t *bin) {
    ptrdiff_t found = hk_category_find(h->axes[axis], category);
    *bin = (uint32_t)(found >= 0 ? (size_t)found : h->axes[axis]->nbins);
    if (found >= 0)
        return HIST_OK;
    HK_TRY(hk_category_append(h->axes[axis], category));
    return hk_check_size(h->axes, h->ndim);
}

hist_status hk_make_new_block(hist_t *h, const hk_key *key, size_t i, size_t *block) {
    for (size_t k = 0; k < hk_key_length(h->storage); k++)
        if (key->bins[k] >= h->axes[hk_key_axis(h->storage, k)]->nbins)
            return hk_fail(HIST_ERROR_FORMAT, "block %zu lies outside axis %zu", i,
                           hk_key_axis(h->storage, k));
    HK_TRY(hk_make_block(h->storage, key, block));
    return *block == i ? HIST_OK : hk_fail(HIST_ERROR_FORMAT, "block %zu is listed twice", i);
}
