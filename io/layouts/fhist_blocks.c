#include "io/layouts/fhist_blocks.h"

#include "src/storage/algebra.h"

static const char *const MEMBERS[] = {
    [HK_COUNTS] = "block_weights", [HK_SUMW2] = "block_sumw2",
    [HK_WEIGHTS] = "profile_sumw", [HK_SQUARED_WEIGHTS] = "profile_sumw2",
    [HK_PIVOT] = "profile_pivot",  [HK_SUMWD] = "profile_sumwd",
    [HK_SUMWD2] = "profile_sumwd2"};

/* Row i of each array is block blocks[i], or block i where that is NULL. */
typedef struct transfer {
    hist_t *h;
    const uint32_t *blocks;
    hk_member member;
} transfer;

static void *cells_of_row(const transfer *t, const hk_tile *tile, size_t row) {
    const hk_storage *s = t->h->storage;
    size_t i = tile->start[0] + row;
    return hk_cell_after(s, hk_block_cells(s, t->blocks ? t->blocks[i] : i), tile->start[1]);
}

/* ---- Writing ---- */

static hist_status make_keys(void *context, const hk_tile *tile) {
    const transfer *t = context;
    for (size_t i = 0; i < tile->n; i++) {
        size_t block = t->blocks[tile->start[0] + i / tile->count[1]];
        ((int64_t *)tile->numbers)[i] = hk_block_key(t->h->storage, block)[i % tile->count[1]];
    }
    return HIST_OK;
}

static hist_status make_cells(void *context, const hk_tile *tile) {
    const transfer *t = context;
    for (size_t row = 0; row < tile->count[0]; row++)
        hk_read_cells(t->h->storage, cells_of_row(t, tile, row), tile->count[1], t->member,
                      (double *)tile->numbers + row * tile->count[1], 1);
    return HIST_OK;
}

hist_status hk_write_blocks(hid_t group, const hist_t *h) {
    size_t n;
    HK_FREED uint32_t *blocks = hk_list_filled_blocks(h->storage, &n);
    if (!blocks)
        return HIST_ERROR_MEMORY;
    transfer t = {.h = (hist_t *)h, .blocks = blocks};
    hk_tiling keys = hk_row_tiling(2, (hsize_t[]){n, hk_key_length(h->storage)});
    keys.compressed = true;
    HK_TRY(hk_write_tiles(group, "block_keys", H5T_NATIVE_INT64, &keys, make_keys, &t));
    hk_tiling cells = hk_row_tiling(2, (hsize_t[]){n, hk_cells_per_block(h->storage)});
    hk_members all = hk_stored_members(h);
    for (t.member = all.first; t.member < all.first + all.n; t.member++)
        HK_TRY(hk_write_tiles(group, MEMBERS[t.member], H5T_NATIVE_DOUBLE, &cells, make_cells, &t));
    return HIST_OK;
}

/* ---- Reading ---- */

static hist_status take_keys(void *context, const hk_tile *tile) {
    hist_t *h = context;
    if (tile->count[1] != hk_key_length(h->storage))
        return hk_fail(HIST_ERROR_FORMAT, "the chunks of block_keys must hold whole rows");
    const int64_t *bins = tile->numbers;
    for (size_t row = 0, block; row < tile->count[0]; row++) {
        hk_key key = {0};
        for (size_t k = 0; k < tile->count[1]; k++, bins++)
            key.bins[k] = (uint64_t)*bins < UINT32_MAX ? (uint32_t)*bins : UINT32_MAX;
        HK_TRY(hk_make_new_block(h, &key, tile->start[0] + row, &block));
    }
    return HIST_OK;
}

static hist_status take_cells(void *context, const hk_tile *tile) {
    const transfer *t = context;
    for (size_t row = 0; row < tile->count[0]; row++)
        hk_write_cells(t->h->storage, cells_of_row(t, tile, row), tile->count[1], t->member,
                       (const double *)tile->numbers + row * tile->count[1], 1);
    return HIST_OK;
}

static hist_status read_member(hk_object group, hist_t *h, hk_member member, size_t n_blocks) {
    HK_ARRAY(array);
    HK_TRY(hk_open_dataset(group, MEMBERS[member], &array));
    HK_TRY(hk_check_shape(&array, 2, (hsize_t[]){n_blocks, hk_cells_per_block(h->storage)}));
    return hk_read_tiles(&array, H5T_NATIVE_DOUBLE, take_cells, &(transfer){h, .member = member});
}

hist_status hk_read_blocks(hk_object group, hist_t *h) {
    HK_ARRAY(keys);
    HK_TRY(hk_open_dataset(group, "block_keys", &keys));
    HK_TRY(hk_check_shape(&keys, 2, (hsize_t[]){keys.shape[0], hk_key_length(h->storage)}));
    HK_TRY(hk_read_tiles(&keys, H5T_NATIVE_INT64, take_keys, h));
    if (keys.shape[0] > hk_count_blocks(h->storage))
        return hk_fail(HIST_ERROR_FORMAT, "there are several blocks, but no category axis");
    hk_members all = hk_stored_members(h);
    for (hk_member member = all.first; member < all.first + all.n; member++)
        HK_TRY(read_member(group, h, member, keys.shape[0]));
    return HIST_OK;
}
