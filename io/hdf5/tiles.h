/* Large arrays of 8-byte numbers, written and read a tile at a time so that no copy of the whole is
 * ever held. A tile is a box of the array, in C order. */
#ifndef HK_TILES_H
#define HK_TILES_H

#include "io/hdf5/h5.h"

/* Numbers in a tile: 1 MiB, which HDF5's default chunk cache holds. */
enum { HK_TILE_ITEMS = 1 << 17 };

typedef struct hk_tile {
    int rank;
    hsize_t start[HIST_MAX_AXES], count[HIST_MAX_AXES];
    size_t n;
    void *numbers;
} hk_tile;

/* Makes or takes the numbers of one tile. */
typedef hist_status hk_tile_handler(void *context, const hk_tile *tile);

typedef struct hk_tiling {
    int rank;
    hsize_t shape[HIST_MAX_AXES];
    hsize_t tile[HIST_MAX_AXES]; /* also the chunk, if the array is too large for a header */
    bool compressed;
} hk_tiling;

/* The numbers in a tile that the edge of the array does not cut. */
size_t hk_tile_items(const hk_tiling *tiling);
/* Tiles of whole rows, or of equal parts of one. */
hk_tiling hk_row_tiling(int rank, const hsize_t *shape);

/* Tiles come in C order. One that holds only zeros takes no room in the file. */
hist_status hk_write_tiles(hid_t group, const char *name, hid_t type, const hk_tiling *tiling,
                           hk_tile_handler *make, void *context);
/* The array's rank is at most HIST_MAX_AXES. Its checksum is checked after the last tile. */
hist_status hk_read_tiles(const hk_array *array, hid_t type, hk_tile_handler *take, void *context);

/* For reading several arrays side by side: reads one tile, and adds it to a running checksum. The
 * caller must end with hk_check_checksum, which stands in for the checksums of the chunks. */
hist_status hk_read_tile(const hk_array *array, hid_t type, const hk_tile *tile,
                         uint64_t *checksum);

#endif
