/* What the jobs of a group share for a few chunks of entries: their weights, as rows of doubles,
 * and their regions, as bits. */
#ifndef HK_TILE_H
#define HK_TILE_H

#include "kernels/cpu/chunk.h"

enum {
    /* Long enough to repay fetching each job's bins again, and short enough that the rows stay in
     * L2. */
    HK_TILE_CHUNKS = (1 << HK_ROW_BITS) / HK_CHUNK,
    HK_TILE_REGIONS = 64
};

/* Some of a job's regions and weights. */
typedef struct hk_layers {
    size_t first_region, n_regions;
    size_t first_weight, n_weights;
} hk_layers;

typedef struct hk_entry_tile {
    hk_chunk chunks[HK_TILE_CHUNKS];
    /* Each entry's row. It points into one of the two arrays that follow. The objects of an event
     * share a row, unless some weight is per object. */
    const uint32_t *row_of[HK_TILE_CHUNKS];
    uint32_t in_order[HK_TILE_CHUNKS * HK_CHUNK + HK_LANES], by_event[HK_TILE_CHUNKS][HK_ROOM];
    hk_bits regions[HK_TILE_REGIONS][HK_TILE_CHUNKS];
    size_t most_chunks, n_chunks;
    bool shared;   /* by several jobs or regions */
    size_t width;  /* of a row: its weights times the factor, and then padding */
    hk_slice rows; /* in `room`, or in the caller's matrix */
    _Alignas(64) double room[HK_WIDEST_ROW << HK_ROW_BITS];
} hk_entry_tile;

void hk_start_tile(hk_entry_tile *tile, size_t most_chunks, bool shared);
/* Advances the chunk through the next tile. False if no entry is left before `stop`. */
bool hk_advance_tile(hk_entry_tile *tile, hk_chunk *chunk, const hk_job *job,
                     const hk_layers *layers, size_t stop);

/* Adds to `ahead` the rows of a column that this tile has or, roughly, that the next will have. */
void hk_will_read_column(hk_upcoming *ahead, const hk_entry_tile *tile, const hk_column *column,
                         bool of_next);
/* Likewise for the next tile's weights and factor. */
void hk_will_read_weights(hk_upcoming *ahead, const hk_entry_tile *tile, const hk_job *job,
                          const hk_layers *layers);

#endif
