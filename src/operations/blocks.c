/* Listing the filled blocks, and copying blocks out and in. */
#include "src/storage/algebra.h"

static size_t numbers_in_block(const hist_t *h) {
    return hk_cells_per_block(h->storage) * hk_stored_members(h).n;
}

static hk_key key_number(const hk_storage *s, const size_t *keys, size_t i) {
    hk_key key = {0};
    for (size_t k = 0; k < hk_key_length(s); k++)
        key.bins[k] = (uint32_t)keys[i * hk_key_length(s) + k];
    return key;
}

static void write_keys(const hk_storage *s, size_t *keys) {
    const uint32_t *order = hk_sorted_blocks(s);
    for (size_t i = 0; i < hk_count_blocks(s); i++)
        for (size_t k = 0, n = hk_is_empty_block(s, order[i]) ? 0 : hk_key_length(s); k < n; k++)
            *keys++ = hk_block_key(s, order[i])[k];
}

hist_status hist_list_blocks(const hist_t *h, size_t *keys, size_t n_blocks, size_t *n_filled) {
    HK_TRY(hk_given(n_filled));
    HK_TRY(hk_lock_current(h));
    *n_filled = hk_count_filled_blocks(h->storage);
    if (keys && n_blocks >= *n_filled)
        write_keys(h->storage, keys);
    hk_unlock(h);
    return HIST_OK;
}

static hist_status check_request(const hist_t *h, const size_t *keys, size_t n_blocks,
                                 const double *numbers, size_t n) {
    const hk_storage *s = h->storage;
    size_t each = numbers_in_block(h);
    if (n % each || n / each != n_blocks)
        return hk_fail(HIST_ERROR_VALUE, "%zu blocks of %zu numbers each are not %zu numbers",
                       n_blocks, each, n);
    if (!n_blocks)
        return HIST_OK;
    HK_TRY(hk_given(numbers));
    if (!hk_key_length(s))
        return HIST_OK;
    HK_TRY(hk_given(keys));
    for (size_t i = 0; i < n_blocks * hk_key_length(s); i++) {
        size_t a = hk_key_axis(s, i % hk_key_length(s));
        if (keys[i] >= h->axes[a]->nbins)
            return hk_fail(HIST_ERROR_VALUE, "key %zu has bin %zu, but %s has %zu categories",
                           i / hk_key_length(s), keys[i], hk_axis_tag(h->axes[a], a).text,
                           h->axes[a]->nbins);
    }
    return HIST_OK;
}

static void read_block(const hist_t *h, hk_key key, double *numbers) {
    const hk_storage *s = h->storage;
    hk_members all = hk_stored_members(h);
    ptrdiff_t block = hk_find_block(s, &key);
    if (block < 0)
        memset(numbers, 0, numbers_in_block(h) * sizeof *numbers);
    for (size_t m = 0; block >= 0 && m < all.n; m++)
        hk_read_cells(s, hk_block_cells(s, (size_t)block), hk_cells_per_block(s),
                      (hk_member)(all.first + m), numbers + m, all.n);
}

hist_status hist_get_blocks(const hist_t *h, const size_t *keys, size_t n_blocks, double *numbers,
                            size_t n) {
    HK_TRY(hk_lock_current(h));
    hist_status status = check_request(h, keys, n_blocks, numbers, n);
    for (size_t i = 0; !status && i < n_blocks; i++)
        read_block(h, key_number(h->storage, keys, i), numbers + i * numbers_in_block(h));
    hk_unlock(h);
    return status;
}

/* The part of writing that can fail. A block of zeros is not made. */
static hist_status make_room(hist_t *h, const size_t *keys, size_t n_blocks,
                             const double *numbers) {
    hk_storage *s = h->storage;
    HK_TRY(hk_widen_for_numbers(h, numbers, n_blocks * hk_cells_per_block(s)));
    for (size_t i = 0, each = numbers_in_block(h), block; i < n_blocks; i++) {
        hk_key key = key_number(s, keys, i);
        if (!hk_is_zeros(numbers + i * each, each * sizeof *numbers))
            HK_TRY(hk_make_block(s, &key, &block));
    }
    return HIST_OK;
}

static void write_block(hist_t *h, hk_key key, const double *numbers) {
    const hk_storage *s = h->storage;
    hk_members all = hk_stored_members(h);
    ptrdiff_t block = hk_find_block(s, &key);
    for (size_t m = 0; block >= 0 && m < all.n; m++)
        hk_write_cells(s, hk_block_cells(s, (size_t)block), hk_cells_per_block(s),
                       (hk_member)(all.first + m), numbers + m, all.n);
}

hist_status hist_set_blocks(hist_t *h, const size_t *keys, size_t n_blocks, const double *numbers,
                            size_t n) {
    HK_TRY(hk_lock_to_change(h));
    hist_status status = check_request(h, keys, n_blocks, numbers, n);
    if (!status && n_blocks)
        status = make_room(h, keys, n_blocks, numbers);
    for (size_t i = 0; !status && i < n_blocks; i++)
        write_block(h, key_number(h->storage, keys, i), numbers + i * numbers_in_block(h));
    return hk_unlock_changed(h, status);
}
