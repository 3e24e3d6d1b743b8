/* Columns are read a chunk at a time, so that any type, stride or nesting reaches the hot loops as
 * a short plain array, with no temporary that grows with the input. */
#ifndef HK_CHUNK_H
#define HK_CHUNK_H

#include "kernels/cpu/path.h"

/* Where part number `part` starts, when n entries are cut into `parts`. Cutting at whole chunks
 * keeps the vector loops full. */
static inline size_t hk_part_start(size_t n, size_t part, size_t parts) {
    size_t chunks = n / HK_CHUNK;
    return part == parts ? n : (chunks / parts * part + chunks % parts * part / parts) * HK_CHUNK;
}

typedef struct hk_chunk {
    size_t first, n; /* entries */
    const hk_path *path;
    bool by_event;      /* some column is per event; otherwise the fields below are unused */
    size_t first_event; /* the event of the chunk's first entry */
    size_t n_events;    /* from that event to the one of its last entry */
    /* A chunk is sparse if it spans more than HK_CHUNK events, most of them empty. A column of
     * events is then read once for each entry. Otherwise each event's value is repeated for its
     * entries, which makes a fill 1.25 times as fast. */
    bool sparse;
    union {
        _Alignas(64) uint32_t starts[HK_ROOM]; /* each event's first entry, and then n */
        uint32_t events[HK_ROOM]; /* if sparse: each entry's event, counted from first_event */
    };
} hk_chunk;

bool hk_has_event_column(const hk_job *job);
/* Start a chunk at entry `first`, and then call hk_chunk_next before each use. It returns false
 * when no entry is left before `stop`. */
void hk_chunk_start(hk_chunk *chunk, const hk_job *job, const hk_path *path, size_t first);
bool hk_chunk_next(hk_chunk *chunk, const hk_job *job, size_t stop);

/* The column's rows in the chunk. For a column of events, `rows` is valid only if the chunk is
 * sparse; otherwise the result serves only to make hk_is_array_of false. */
static inline hk_slice hk_slice_of(const hk_chunk *chunk, const hk_column *column) {
    hk_slice slice =
        hk_rows_of(column, column->per_event ? chunk->first_event : chunk->first, chunk->n);
    slice.rows = column->per_event ? chunk->events : NULL;
    return slice;
}

/* The slice's values, in place or in `room`. */
const int64_t *hk_integers(const hk_path *path, const hk_slice *slice, int64_t *room);
const double *hk_doubles(const hk_path *path, const hk_slice *slice, double *room);
/* Likewise for a column's values in the chunk, with room for HK_ROOM. */
const int64_t *hk_chunk_integers(const hk_chunk *chunk, const hk_column *column, int64_t *room);
const double *hk_chunk_doubles(const hk_chunk *chunk, const hk_column *column, double *room);
/* The same, padded so that whole vectors can be read. */
const double *hk_padded_doubles(const hk_chunk *chunk, const hk_column *column, double *room);
/* A whole chunk of a column as contiguous integers of 4 or 8 bytes, in place or in `room`. */
hk_slice hk_label_words(const hk_chunk *chunk, const hk_column *column, int64_t *room);
/* hk_joint_key of each entry. */
void hk_chunk_joint_keys(const hk_chunk *chunk, const hk_job *job, int64_t *keys);
/* 1 where all the job's masks are true, else 0. */
void hk_chunk_kept(const hk_chunk *chunk, const hk_job *job, uint8_t *kept);
/* The entries where all these n masks are true. */
void hk_chunk_bits(const hk_chunk *chunk, const hk_column *masks, size_t n, hk_bits *bits);

#endif
