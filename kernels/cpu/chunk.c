#include "kernels/cpu/chunk.h"

#include <sys/param.h>

/* Offsets are read this many at a time, which bounds the work wasted past the end of a chunk. */
enum { OFFSETS_AT_ONCE = 128, STARTS_AT_ONCE = 64 };

bool hk_has_event_column(const hk_job *job) {
    for (size_t i = 0; job->offsets.data && i < hk_count_columns(job); i++)
        if (hk_nth_column((hk_job *)job, i)->per_event)
            return true;
    return false;
}

void hk_chunk_start(hk_chunk *chunk, const hk_job *job, const hk_path *path, size_t first) {
    chunk->first = first;
    chunk->n = 0;
    chunk->path = path;
    chunk->by_event = hk_has_event_column(job);
    chunk->first_event = chunk->by_event ? hk_find_event(&job->offsets, 0, job->stop_event,
                                                         job->first_offset + (int64_t)first)
                                         : 0;
    chunk->n_events = 1;
}

/* Where most events are empty, a chunk's columns of events are too long to prefetch during the
 * adds, so they are prefetched here. With 0.3 objects in an event, a fill is 1.7 times as fast. */
static void prefetch_events(const hk_job *job, size_t row) {
    for (size_t i = 0; i < hk_count_columns(job); i++) {
        const hk_column *column = hk_nth_column((hk_job *)job, i);
        if ((column->per_event || column == &job->offsets) && column->stride <= HK_LINE)
            for (ptrdiff_t at = 0; at < OFFSETS_AT_ONCE * column->stride; at += HK_LINE)
                hk_prefetch_to_l2(hk_element(column, row + HK_AHEAD) + at);
    }
}

/* Writes each event's number at its first entry. Of the events that start there, the last is the
 * one that is not empty. A running maximum then spreads the numbers over the other entries, so no
 * branch depends on an event's length. */
static void mark_events(hk_chunk *chunk, const hk_job *job, int64_t start) {
    int64_t room[OFFSETS_AT_ONCE];
    for (size_t event = 1, n = chunk->n;;) {
        size_t row = chunk->first_event + event;
        hk_slice slice =
            hk_rows_of(&job->offsets, row, MIN(OFFSETS_AT_ONCE, job->stop_event + 1 - row));
        if (chunk->n_events > HK_CHUNK)
            prefetch_events(job, row);
        const int64_t *offsets = hk_integers(chunk->path, &slice, room);
        if (event > UINT32_MAX - OFFSETS_AT_ONCE) { /* events are counted in 32 bits */
            chunk->n = MIN(n, (size_t)(offsets[0] - start));
            return;
        }
        if ((size_t)(offsets[slice.n - 1] - start) >= n) {
            for (; (size_t)(*offsets - start) < n; offsets++)
                chunk->events[*offsets - start] = (uint32_t)event++;
            return;
        }
        for (size_t i = 0; i < slice.n; i++)
            chunk->events[offsets[i] - start] = (uint32_t)event++;
    }
}

/* Sets chunk->starts. False if the chunk spans more than HK_CHUNK events. */
static bool find_starts(hk_chunk *chunk, const hk_job *job, int64_t start) {
    int64_t room[STARTS_AT_ONCE];
    chunk->starts[0] = 0;
    for (size_t n = 1; n <= HK_CHUNK; n += STARTS_AT_ONCE) {
        size_t row = chunk->first_event + n;
        hk_slice slice =
            hk_rows_of(&job->offsets, row, MIN(STARTS_AT_ONCE, job->stop_event + 1 - row));
        size_t inside = chunk->path->starts_within(hk_integers(chunk->path, &slice, room), slice.n,
                                                   start, chunk->n, chunk->starts + n);
        if (inside < slice.n) {
            chunk->n_events = n + inside;
            return true;
        }
    }
    return false;
}

static void find_events(hk_chunk *chunk, const hk_job *job) {
    int64_t start = job->first_offset + (int64_t)chunk->first;
    chunk->first_event += chunk->n_events - 1;
    while (hk_integer_at(&job->offsets, chunk->first_event + 1) <= start)
        chunk->first_event++;
    /* If the previous chunk had too many events, this one is assumed to have too many as well. */
    chunk->sparse = chunk->n_events > HK_CHUNK || !find_starts(chunk, job, start);
    if (!chunk->sparse)
        return;
    memset(chunk->events, 0, sizeof chunk->events);
    mark_events(chunk, job, start);
    chunk->path->running_max(chunk->events, chunk->n);
    chunk->n_events = (size_t)chunk->events[chunk->n - 1] + 1;
}

bool hk_chunk_next(hk_chunk *chunk, const hk_job *job, size_t stop) {
    chunk->first += chunk->n;
    chunk->n = MIN(stop - chunk->first, HK_CHUNK);
    if (chunk->n && chunk->by_event)
        find_events(chunk, job);
    return chunk->n > 0;
}

const int64_t *hk_integers(const hk_path *path, const hk_slice *slice, int64_t *room) {
    if (hk_is_array_of(slice, HIST_I64))
        return (const int64_t *)slice->data;
    path->read_integers(slice, room);
    return room;
}

const double *hk_doubles(const hk_path *path, const hk_slice *slice, double *room) {
    if (hk_is_array_of(slice, HIST_F64))
        return (const double *)slice->data;
    path->read_doubles(slice, room);
    return room;
}

static bool is_repeated(const hk_chunk *chunk, const hk_column *column) {
    return column->per_event && !chunk->sparse;
}

static hk_slice rows_to_read(const hk_chunk *chunk, const hk_column *column) {
    return is_repeated(chunk, column) ? hk_rows_of(column, chunk->first_event, chunk->n_events)
                                      : hk_slice_of(chunk, column);
}

const int64_t *hk_chunk_integers(const hk_chunk *chunk, const hk_column *column, int64_t *room) {
    hk_slice slice = rows_to_read(chunk, column);
    if (!is_repeated(chunk, column))
        return hk_integers(chunk->path, &slice, room);
    _Alignas(64) int64_t of_events[HK_CHUNK];
    chunk->path->repeat(hk_integers(chunk->path, &slice, of_events), chunk->starts, slice.n, room);
    return room;
}

const double *hk_chunk_doubles(const hk_chunk *chunk, const hk_column *column, double *room) {
    hk_slice slice = rows_to_read(chunk, column);
    if (!is_repeated(chunk, column))
        return hk_doubles(chunk->path, &slice, room);
    _Alignas(64) double of_events[HK_CHUNK];
    chunk->path->repeat(hk_doubles(chunk->path, &slice, of_events), chunk->starts, slice.n, room);
    return room;
}

const double *hk_padded_doubles(const hk_chunk *chunk, const hk_column *column, double *room) {
    const double *values = hk_chunk_doubles(chunk, column, room);
    if (chunk->n % HK_LANES == 0)
        return values;
    if (values != room)
        memcpy(room, values, chunk->n * sizeof *values);
    memset(room + chunk->n, 0, HK_LANES * sizeof *room);
    return room;
}

hk_slice hk_label_words(const hk_chunk *chunk, const hk_column *column, int64_t *room) {
    hk_slice slice = hk_slice_of(chunk, column);
    if (hk_is_array_of(&slice, HIST_I32) || hk_is_array_of(&slice, HIST_U32))
        return slice;
    const int64_t *values = hk_chunk_integers(chunk, column, room);
    return (hk_slice){(const char *)values, sizeof *values, HIST_I64, .n = slice.n};
}

void hk_chunk_joint_keys(const hk_chunk *chunk, const hk_job *job, int64_t *restrict keys) {
    int64_t room[HK_ROOM];
    uint32_t ranks[HK_CHUNK];
    for (size_t a = 0, n = chunk->n; a < job->n_labels; a++) {
        const hk_job_axis *axis = &job->axes[a];
        chunk->path->rank(&axis->ranks, hk_chunk_integers(chunk, &axis->column, room), n, ranks);
        for (size_t i = 0, base = axis->ranks.n; i < n; i++)
            keys[i] = (a ? keys[i] * (int64_t)base : 0) + ranks[i];
    }
}

static const uint8_t *bytes_of(hk_slice slice, uint8_t *room) {
    if (slice.stride == 1 && !slice.rows)
        return (const uint8_t *)slice.data;
    for (size_t i = 0; i < slice.n; i++)
        room[i] = (uint8_t)*hk_row_in(&slice, i);
    return room;
}

static const uint8_t *truths_of(const hk_chunk *chunk, const hk_column *mask, uint8_t *room) {
    hk_slice slice = rows_to_read(chunk, mask);
    if (!is_repeated(chunk, mask))
        return bytes_of(slice, room);
    _Alignas(64) uint8_t of_events[HK_CHUNK];
    chunk->path->repeat_bytes(bytes_of(slice, of_events), chunk->starts, slice.n, room);
    return room;
}

static void apply_masks(const hk_chunk *chunk, const hk_column *masks, size_t n, uint8_t *kept) {
    memset(kept, 1, chunk->n);
    for (const hk_column *mask = masks; mask < masks + n; mask++) {
        _Alignas(64) uint8_t room[HK_ROOM];
        bool inverted = hk_plain_type(mask->type) == HIST_NOT_BOOL;
        chunk->path->apply_mask(truths_of(chunk, mask, room), inverted, chunk->n, kept);
    }
}

void hk_chunk_kept(const hk_chunk *chunk, const hk_job *job, uint8_t *kept) {
    apply_masks(chunk, job->masks, job->n_masks, kept);
}

void hk_chunk_bits(const hk_chunk *chunk, const hk_column *masks, size_t n, hk_bits *bits) {
    if (!n && chunk->n == HK_CHUNK) {
        memset(bits, 0xff, sizeof *bits);
        return;
    }
    _Alignas(64) uint8_t kept[HK_CHUNK];
    memset(kept + chunk->n, 0, HK_CHUNK - chunk->n);
    apply_masks(chunk, masks, n, kept);
    chunk->path->pack(kept, bits);
}
