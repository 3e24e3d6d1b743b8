/* A histogram for each category of an axis, in one pass over the blocks. */
#include "histkit/operations.h"
#include "src/operations/checks.h"

static hist_t *without_axis(const hist_t *h, size_t axis) {
    hist_axis_t *axes[HIST_MAX_AXES] = {0};
    for (size_t a = 0; a + 1 < h->ndim; a++)
        axes[a] = hk_axis_copy(h->axes[a + (a >= axis)]);
    return hk_adopt_like(h, axes, h->ndim - 1, h->flags);
}

static hist_status deal_blocks(const hist_t *h, size_t axis, hist_t **parts, size_t n) {
    for (size_t i = 0; i < n; i++) {
        parts[i] = without_axis(h, axis);
        if (!parts[i])
            return hist_last_status();
        hk_set_entries(parts[i], HIST_UNKNOWN, HIST_UNKNOWN);
    }
    const hk_storage *s = h->storage;
    for (size_t block = 0; block < hk_count_blocks(s); block++) {
        size_t part = 0, length = 0, made;
        hk_key key = {0};
        for (size_t k = 0; k < hk_key_length(s); k++)
            if (hk_key_axis(s, k) == axis)
                part = hk_block_key(s, block)[k];
            else
                key.bins[length++] = hk_block_key(s, block)[k];
        hk_storage *to = parts[part]->storage;
        HK_TRY(hk_make_block(to, &key, &made));
        memcpy(hk_block_cells(to, made), hk_block_cells(s, block), hk_block_bytes(s));
    }
    return HIST_OK;
}

static hist_status split(const hist_t *h, size_t axis, hist_t **parts, size_t n) {
    HK_TRY(hk_check_n_categories(h, axis, n, "splitting"));
    if (h->ndim == 1)
        return hk_fail(HIST_ERROR_VALUE,
                       "the only axis cannot be split: each part would have none");
    if (n == 0)
        return HIST_OK;
    memset(parts, 0, n * sizeof(hist_t *));
    hist_status status = deal_blocks(h, axis, parts, n);
    for (size_t i = 0; status && i < n; i++) {
        hist_free(parts[i]);
        parts[i] = NULL;
    }
    return status;
}

hist_status hist_split(const hist_t *h, size_t axis, hist_t **parts, size_t n) {
    if (n)
        HK_TRY(hk_given(parts));
    HK_TRY(hk_lock_current(h));
    hist_status status = split(h, axis, parts, n);
    hk_unlock(h);
    return status;
}
