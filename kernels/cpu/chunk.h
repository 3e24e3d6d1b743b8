/* Columns are read a chunk at a time, so that any type, stride or nesting reaches the hot loops as
 * a short plain array, with no temporary that grows with the input. */
#ifndef HK_CHUNK_H
#define HK_CHUNK_H

#include "kernels/job.h"

enum {
    /* Long enough to hide the calls, short enough that all of a chunk's arrays stay in L1. */
    HK_CHUNK = 512,
    /* Vector loops may run past n by up to this, and every array has room for that. */
    HK_LANES = 16,
    HK_ROOM = HK_CHUNK + HK_LANES
};

/* One for each entry of a chunk. */
typedef struct hk_bits {
    uint64_t words[HK_CHUNK / 64];
} hk_bits;

static inline hk_bits hk_both(const hk_bits *a, const hk_bits *b) {
    hk_bits both;
    for (size_t i = 0; i < HK_CHUNK / 64; i++)
        both.words[i] = a->words[i] & b->words[i];
    return both;
}

/* Where a part of n things starts. Whole chunks keep the vector loops full. */
static inline size_t hk_part_start(size_t n, size_t part, size_t parts) {
    size_t chunks = n / HK_CHUNK;
    return part == parts ? n : (chunks / parts * part + chunks % parts * part / parts) * HK_CHUNK;
}

typedef struct hk_chunk {
    size_t first, n; /* entries */
    const struct hk_path *path;
    bool by_event;      /* some column is per event; if none is, the rest is not kept up */
    size_t first_event; /* that of its first entry */
    size_t n_events;    /* from that one to that of its last entry */
    /* The values of up to HK_CHUNK events are written out event by event, which makes a fill 1.25
     * times as fast. Where there are more, most are empty, and one is read for each entry. */
    bool sparse;
    union {
        _Alignas(64) uint32_t starts[HK_ROOM]; /* each event's first entry, and then n */
        uint32_t events[HK_ROOM];              /* if sparse: each entry's, from first_event */
    };
} hk_chunk;

bool hk_has_event_column(const hk_job *job);
/* Start before `first`, then step until there is nothing left before `stop`. */
void hk_chunk_start(hk_chunk *chunk, const hk_job *job, const struct hk_path *path, size_t first);
bool hk_chunk_next(hk_chunk *chunk, const hk_job *job, size_t stop);

/* Rows of a column: the first n, or the n that `rows` names. */
typedef struct hk_slice {
    const char *data;
    ptrdiff_t stride;
    unsigned type;
    size_t n;
    const uint32_t *rows;
} hk_slice;

static inline hk_slice hk_rows_of(const hk_column *column, size_t first, size_t n) {
    return (hk_slice){hk_element(column, first), column->stride, column->type, n, NULL};
}

/* If the column is per event and the chunk is not sparse, it only tells that this is no array. */
static inline hk_slice hk_slice_of(const hk_chunk *chunk, const hk_column *column) {
    hk_slice slice =
        hk_rows_of(column, column->per_event ? chunk->first_event : chunk->first, chunk->n);
    slice.rows = column->per_event ? chunk->events : NULL;
    return slice;
}

/* Whether the slice can be used in place, as an array of this type. */
static inline bool hk_is_array_of(const hk_slice *slice, unsigned type) {
    size_t size = hk_type_size(type);
    return slice->type == type && !slice->rows && (size_t)slice->stride == size &&
           ((uintptr_t)slice->data & (size - 1)) == 0;
}

/* The slice's values, in place or in `room`. */
const int64_t *hk_integers(const struct hk_path *path, const hk_slice *slice, int64_t *room);
const double *hk_doubles(const struct hk_path *path, const hk_slice *slice, double *room);
/* Likewise for a column's values in the chunk, with room for HK_ROOM. */
const int64_t *hk_chunk_integers(const hk_chunk *chunk, const hk_column *column, int64_t *room);
const double *hk_chunk_doubles(const hk_chunk *chunk, const hk_column *column, double *room);
/* The same, where vectors may read past the last. */
const double *hk_padded_doubles(const hk_chunk *chunk, const hk_column *column, double *room);
/* hk_joint_key of each entry. */
void hk_chunk_joint_keys(const hk_chunk *chunk, const hk_job *job, int64_t *keys);
/* 1 where all the job's masks are true, else 0. */
void hk_chunk_kept(const hk_chunk *chunk, const hk_job *job, uint8_t *kept);
/* The entries where all these n masks are true. */
void hk_chunk_bits(const hk_chunk *chunk, const hk_column *masks, size_t n, hk_bits *bits);

#endif
