#include "io/hdf5/tiles.h"

#include <sys/param.h>

#include "src/storage/storage.h"

enum { ITEM_BYTES = 8 };

static size_t product(int rank, const hsize_t *lengths) {
    size_t n = 1;
    for (int d = 0; d < rank; d++)
        n *= lengths[d];
    return n;
}

size_t hk_tile_items(const hk_tiling *tiling) {
    return product(tiling->rank, tiling->tile);
}

static hk_tiling single_tile(int rank, const hsize_t *shape) {
    hk_tiling tiling = {.rank = rank};
    for (int d = 0; d < rank; d++)
        tiling.shape[d] = tiling.tile[d] = shape[d];
    return tiling;
}

hk_tiling hk_row_tiling(int rank, const hsize_t *shape) {
    hk_tiling tiling = single_tile(rank, shape);
    hk_choose_chunk(ITEM_BYTES, rank, shape, tiling.tile);
    return tiling;
}

/* Sets the counts of the tile at tile->start. */
static void clip(const hk_tiling *tiling, hk_tile *tile) {
    for (int d = 0; d < tile->rank; d++)
        tile->count[d] = MIN(tiling->tile[d], tiling->shape[d] - tile->start[d]);
    tile->n = product(tile->rank, tile->count);
}

static bool step(const hk_tiling *tiling, hk_tile *tile) {
    for (int d = tile->rank; d-- > 0; tile->start[d] = 0) {
        tile->start[d] += tiling->tile[d];
        if (tile->start[d] < tiling->shape[d])
            return true;
    }
    return false;
}

/* The array is not empty. */
static hist_status for_each_tile(const hk_tiling *tiling, hk_tile_handler *handle, void *context) {
    hk_tile tile = {.rank = tiling->rank};
    clip(tiling, &tile);
    HK_FREED void *numbers = NULL;
    HK_TRY(hk_resize(&numbers, tile.n, ITEM_BYTES));
    tile.numbers = numbers;
    do {
        clip(tiling, &tile);
        HK_TRY(handle(context, &tile));
    } while (step(tiling, &tile));
    return HIST_OK;
}

/* What the tile adds to the checksum of an array of that shape. */
static uint64_t checksum_of(const hk_tile *tile, const hsize_t *shape) {
    size_t length = tile->count[tile->rank - 1];
    uint64_t sum = 0;
    for (size_t row = 0; row < tile->n / length; row++) {
        uint64_t position = tile->start[tile->rank - 1], stride = shape[tile->rank - 1];
        for (size_t rest = row, d = (size_t)tile->rank - 1; d-- > 0; stride *= shape[d]) {
            position += (tile->start[d] + rest % tile->count[d]) * stride;
            rest /= tile->count[d];
        }
        sum += hk_checksum((const char *)tile->numbers + row * length * ITEM_BYTES,
                           length * ITEM_BYTES, position);
    }
    return sum;
}

/* ---- Writing ---- */

typedef struct writer {
    hid_t group, type, dataset;
    const char *name;
    const hk_tiling *tiling;
    hk_tile_handler *make;
    void *context;
    uint64_t checksum;
} writer;

static hist_status write_whole(void *context, const hk_tile *tile) {
    const writer *w = context;
    HK_TRY(w->make(w->context, tile));
    return hk_write_dataset(w->group, w->name, w->type, tile->rank, tile->count, tile->numbers);
}

static hist_status write_chunk(void *context, const hk_tile *tile) {
    writer *w = context;
    HK_TRY(w->make(w->context, tile));
    if (hk_is_zeros(tile->numbers, tile->n * ITEM_BYTES))
        return HIST_OK;
    w->checksum += checksum_of(tile, w->tiling->shape);
    HK_ID in_memory = H5Screate_simple(tile->rank, tile->count, NULL);
    HK_ID in_file = H5Dget_space(w->dataset);
    HK_TRY(hk_write_ok(
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, tile->start, NULL, tile->count, NULL),
        w->name));
    HK_TRY(hk_write_ok(
        H5Dwrite(w->dataset, w->type, in_memory, in_file, H5P_DEFAULT, tile->numbers), w->name));
    return hk_check_recent_writes();
}

hist_status hk_write_tiles(hid_t group, const char *name, hid_t type, const hk_tiling *tiling,
                           hk_tile_handler *make, void *context) {
    writer w = {group, type, .name = name, .tiling = tiling, .make = make, .context = context};
    size_t n = product(tiling->rank, tiling->shape);
    if (n == 0)
        return hk_write_dataset(group, name, type, tiling->rank, tiling->shape, NULL);
    if (n * ITEM_BYTES <= HK_HEADER_BYTES) {
        hk_tiling whole = single_tile(tiling->rank, tiling->shape);
        return for_each_tile(&whole, write_whole, &w);
    }
    HK_ID creation = hk_chunked(tiling->rank, tiling->tile, tiling->compressed);
    HK_ID dataset = 0;
    HK_TRY(hk_create_dataset(group, name, type, tiling->rank, tiling->shape, creation, &dataset));
    w.dataset = dataset;
    HK_TRY(for_each_tile(tiling, write_chunk, &w));
    return hk_finish_chunks(dataset, name, w.checksum);
}

/* ---- Reading ---- */

/* libhdf5 reads an attribute only whole, and what lies in a header is small. */
static bool is_read_whole(const hk_array *array) {
    return array->attribute || array->bytes;
}

hist_status hk_read_tile(const hk_array *array, hid_t type, const hk_tile *tile,
                         uint64_t *checksum) {
    if (is_read_whole(array))
        return hk_read_array(array, type, tile->numbers);
    /* Our checksum finds all that Fletcher-32 would, so that is skipped: loads take 30% less time.
     */
    bool ours;
    HK_TRY(hk_has_checksum(array, &ours));
    HK_TRY(hk_read_hyperslab(array, type, tile->start, tile->count,
                             ours ? hk_h5.unchecked : H5P_DEFAULT, tile->numbers));
    if (!hk_is_zeros(tile->numbers, tile->n * ITEM_BYTES))
        *checksum += checksum_of(tile, array->shape);
    return HIST_OK;
}

typedef struct reader {
    const hk_array *array;
    hid_t type;
    hk_tile_handler *take;
    void *context;
    uint64_t checksum;
} reader;

static hist_status read_one(void *context, const hk_tile *tile) {
    reader *r = context;
    HK_TRY(hk_read_tile(r->array, r->type, tile, &r->checksum));
    return r->take(r->context, tile);
}

/* Whole chunks, so that none is decompressed twice, and several if they are small. */
static hk_tiling tiling_of(const hk_array *array) {
    hk_tiling tiling = single_tile(array->rank, array->shape);
    if (is_read_whole(array) || array->n <= HK_TILE_ITEMS)
        return tiling;
    HK_ID creation = H5Dget_create_plist(array->id);
    if (H5Pget_layout(creation) != H5D_CHUNKED ||
        H5Pget_chunk(creation, tiling.rank, tiling.tile) != tiling.rank)
        return hk_row_tiling(array->rank, array->shape);
    for (int d = tiling.rank; d-- > 0;)
        while (tiling.tile[d] < tiling.shape[d] && 2 * hk_tile_items(&tiling) <= HK_TILE_ITEMS)
            tiling.tile[d] *= 2;
    return tiling;
}

hist_status hk_read_tiles(const hk_array *array, hid_t type, hk_tile_handler *take, void *context) {
    HK_TRY(hk_check_numbers(array));
    if (array->n == 0)
        return HIST_OK;
    hk_tiling tiling = tiling_of(array);
    reader r = {array, type, take, context, 0};
    HK_TRY(for_each_tile(&tiling, read_one, &r));
    return hk_check_checksum(array, r.checksum);
}
