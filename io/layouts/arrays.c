#include "io/layouts/arrays.h"

#include <sys/param.h>

#include "io/layouts/description.h"

/* Other programs need memory and time for every chunk, even an empty one, so there are not many. */
enum { MOST_CHUNKS = 1 << 15, LEAST_CHUNK_ITEMS = 1 << 9 };

/* The histogram's axis for a dimension of the array. */
static size_t axis_of(const hist_t *h, const hk_cover *cover, size_t dimension) {
    return cover->reversed ? h->ndim - 1 - dimension : dimension;
}

static void shape_of(const hist_t *h, const hk_cover *cover, hsize_t *shape) {
    for (size_t d = 0; d < h->ndim; d++)
        shape[d] = cover->box.stop[axis_of(h, cover, d)] - cover->box.first[axis_of(h, cover, d)];
}

static hk_dense dense_of(const hk_transfer *t, const hk_tile *tile) {
    hk_box box = {0};
    for (size_t d = 0; d < t->h->ndim; d++) {
        size_t a = axis_of(t->h, t->cover, d);
        box.first[a] = t->cover->box.first[a] + tile->start[d];
        box.stop[a] = box.first[a] + tile->count[d];
    }
    return hk_dense_over(t->h, &box, t->cover->reversed);
}

/* ---- Reading ---- */

hist_status hk_refuse_category_flow(void) {
    return hk_fail(HIST_ERROR_FORMAT, "a category axis has entries in its flow bin, and histkit's "
                                      "have none: slice them off, or fill an axis that grows");
}

/* A file may have a flow bin on a category axis, where a histogram has none. This takes such bins
 * off the box, and returns whether they hold only zeros. */
static bool cut_to_axes(const hist_t *h, hk_dense *dense, const hk_tile *tile) {
    bool only_zeros = true;
    for (size_t a = 0; a < h->ndim; a++) {
        size_t first = dense->box.first[a], length = dense->box.stop[a] - first;
        size_t kept = MAX(hk_axis_extent(h->axes[a]), first) - first;
        for (size_t i = 0; kept < length && i < tile->n; i++)
            if (((const double *)tile->numbers)[i] != 0 && i / dense->stride[a] % length >= kept)
                only_zeros = false;
        dense->box.stop[a] = first + MIN(length, kept);
    }
    return only_zeros;
}

hist_status hk_take_tile(void *context, const hk_tile *tile) {
    const hk_transfer *t = context;
    bool is_sum = !hk_follows_weights(t->member);
    if (is_sum && hk_is_zeros(tile->numbers, tile->n * sizeof(double)))
        return HIST_OK;
    hk_dense dense = dense_of(t, tile);
    if (!cut_to_axes(t->h, &dense, tile) && is_sum)
        return hk_refuse_category_flow();
    if (is_sum)
        HK_TRY(hk_make_room_for(t->h, &dense, t->member, tile->numbers));
    hk_write_dense(t->h, &dense, t->member, tile->numbers);
    return HIST_OK;
}

hist_status hk_read_covered(const hk_array *array, hist_t *h, const hk_cover *cover,
                            hk_member member) {
    hsize_t shape[HIST_MAX_AXES];
    shape_of(h, cover, shape);
    HK_TRY(hk_check_shape(array, (int)h->ndim, shape));
    /* A tiny file can declare an array that would take days to read. */
    if (!hk_fits_dense(h))
        return hk_fail(HIST_ERROR_FORMAT, "%s has %zu bins, past the limit of %d for a dense array",
                       array->name, array->n, HIST_MAX_BINS);
    return hk_read_tiles(array, H5T_NATIVE_DOUBLE, hk_take_tile, &(hk_transfer){h, cover, member});
}

/* ---- Writing ---- */

bool hk_is_sparse(const hist_t *h) {
    hk_box all = hk_box_of(h, HIST_FLOW);
    return hk_key_length(h->storage) &&
           2 * hk_count_filled_blocks(h->storage) * hk_cells_per_block(h->storage) <
               hk_box_size(h, &all);
}

/* A large block is cut along its longest sides, so that a tile has long runs of cells both in the
 * file's order and in memory. */
static void cut_blocks(hk_tiling *tiling) {
    size_t pieces[HIST_MAX_AXES] = {1, 1, 1, 1, 1, 1, 1, 1};
    while (hk_tile_items(tiling) > HK_TILE_ITEMS) {
        int longest = 0;
        for (int d = 1; d < tiling->rank; d++)
            longest = tiling->tile[d] > tiling->tile[longest] ? d : longest;
        pieces[longest]++;
        tiling->tile[longest] = (tiling->shape[longest] + pieces[longest] - 1) / pieces[longest];
    }
}

/* Small blocks share a chunk, up to about `items`. Returns whether any do. */
static bool join_blocks(const hist_t *h, const hk_cover *cover, hk_tiling *tiling, size_t items) {
    size_t before = hk_tile_items(tiling);
    for (size_t d = h->ndim; d-- > 0;) {
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a tile is never empty */
        size_t room = MAX(items / hk_tile_items(tiling), 1), length = tiling->shape[d];
        size_t pieces = (length + room - 1) / room;
        if (hk_has_categories(h->axes[axis_of(h, cover, d)]))
            tiling->tile[d] = (length + pieces - 1) / pieces;
    }
    return hk_tile_items(tiling) > before;
}

/* Chunks follow the blocks, so that an empty block takes no room. Where a chunk must hold several
 * blocks, compression saves that room instead. */
static hk_tiling tiling_for(const hist_t *h, const hk_cover *cover) {
    hk_tiling tiling = {.rank = (int)h->ndim};
    shape_of(h, cover, tiling.shape);
    size_t n = hk_box_size(h, &cover->box);
    if (n * sizeof(double) <= HK_HEADER_BYTES)
        return tiling;
    for (size_t d = 0; d < h->ndim; d++)
        tiling.tile[d] = hk_has_categories(h->axes[axis_of(h, cover, d)]) ? 1 : tiling.shape[d];
    cut_blocks(&tiling);
    bool sparse = hk_is_sparse(h);
    size_t items = sparse ? MAX(n / MOST_CHUNKS, LEAST_CHUNK_ITEMS) : HK_TILE_ITEMS;
    tiling.compressed = join_blocks(h, cover, &tiling, items) && sparse;
    return tiling;
}

static hist_status make_tile(void *context, const hk_tile *tile) {
    const hk_transfer *t = context;
    hk_dense dense = dense_of(t, tile);
    hk_read_dense(t->h, &dense, t->member, tile->numbers);
    return HIST_OK;
}

hist_status hk_write_covered(hid_t group, const char *name, const hist_t *h, const hk_cover *cover,
                             hk_member member) {
    hk_tiling tiling = tiling_for(h, cover);
    return hk_write_tiles(group, name, H5T_NATIVE_DOUBLE, &tiling, make_tile,
                          &(hk_transfer){(hist_t *)h, cover, member});
}
