#include "kernels/cpu/tile.h"

#include <sys/param.h>

/* Where a chunk's rows come from. */
typedef struct source {
    const hk_chunk *chunk;
    const hk_weight *weights;
    size_t n_weights;
    bool by_event;
    size_t n_rows;
} source;

static bool is_per_entry(const hk_weight *weight) {
    return weight->column.data && !weight->column.per_event;
}

static source source_of(const hk_chunk *chunk, const hk_job *job, const hk_layers *layers) {
    source s = {chunk, job->weights + layers->first_weight, layers->n_weights, false, chunk->n};
    s.by_event = chunk->by_event && !chunk->sparse && !is_per_entry(&job->factor);
    for (size_t k = 0; s.by_event && k < s.n_weights; k++)
        s.by_event = !is_per_entry(&s.weights[k]);
    if (s.by_event)
        s.n_rows = chunk->n_events;
    return s;
}

static hk_slice slice_of(const source *s, const hk_column *column) {
    return s->by_event ? hk_rows_of(column, s->chunk->first_event, s->n_rows)
                       : hk_slice_of(s->chunk, column);
}

/* A weight's value in each row, in place or in `room`. */
static const double *values_of(const source *s, const hk_weight *weight, double *room) {
    if (!weight->column.data) {
        const double constant = weight->constant;
        for (size_t i = 0; i < s->n_rows; i++)
            room[i] = constant;
        return room;
    }
    hk_slice slice = slice_of(s, &weight->column);
    return s->by_event ? hk_doubles(s->chunk->path, &slice, room)
                       : hk_chunk_doubles(s->chunk, &weight->column, room);
}

/* Whether the weights are neighbouring columns of a matrix whose rows can be read in order. */
static bool lie_in_rows(const source *s) {
    const hk_column *first = &s->weights->column;
    size_t bytes = s->n_weights * hk_type_size(first->type);
    return s->n_weights > 1 && first->stride >= (ptrdiff_t)bytes &&
           (!first->per_event || s->by_event) && hk_are_in_rows(s->weights, s->n_weights);
}

static void transpose_columns(const source *s, const hk_weight_rows *rows) {
    static const double zeros[HK_CHUNK];
    _Alignas(64) double room[HK_TRANSPOSED][HK_ROOM];
    for (size_t k = 0; k < rows->width; k += HK_TRANSPOSED) {
        const double *columns[HK_TRANSPOSED];
        for (size_t j = 0; j < HK_TRANSPOSED; j++)
            columns[j] = k + j < s->n_weights ? values_of(s, &s->weights[k + j], room[j]) : zeros;
        s->chunk->path->transpose_columns(columns, k, rows);
    }
}

static void read_rows(const source *s, const hk_weight *factor, size_t width, double *out) {
    _Alignas(64) double room[HK_ROOM];
    static const double ones[HK_CHUNK] = {[0 ... HK_CHUNK - 1] = 1};
    const hk_weight_rows rows = {out, s->n_rows, width,
                                 hk_is_one(factor) ? ones : values_of(s, factor, room)};
    if (lie_in_rows(s)) {
        hk_slice slice = slice_of(s, &s->weights->column);
        if (s->chunk->path->copy_rows(&slice, s->n_weights, &rows))
            return;
    }
    transpose_columns(s, &rows);
}

static const uint32_t *number_by_event(const source *s, size_t first, uint32_t *row_of) {
    _Alignas(64) uint64_t of_events[HK_CHUNK], of_entries[HK_ROOM];
    for (size_t i = 0; i < s->n_rows; i++)
        of_events[i] = first + i;
    s->chunk->path->repeat(of_events, s->chunk->starts, s->n_rows, of_entries);
    for (size_t i = 0, n = s->chunk->n; i < n; i++)
        row_of[i] = (uint32_t)of_entries[i];
    return row_of;
}

/* Rows that are added only once are read in place, which is 1.3 to 1.8 times as fast. Vectors read
 * past the end of a row, so the last tile's rows are always copied. */
static bool can_read_in_place(const hk_entry_tile *tile, const source *s, const hk_job *job) {
    const hk_column *first = &s->weights->column;
    return !tile->shared && hk_is_one(&job->factor) && !first->per_event &&
           (first->type == HIST_F64 || first->type == HIST_F32) &&
           tile->chunks->first + tile->most_chunks * HK_CHUNK < job->stop && lie_in_rows(s);
}

/* The doubles from one row to the next. Rows that are added only once need no alignment, so a row's
 * last vector may overlap the next row. 9 or 12 columns then fill 1.15 times as fast. */
static size_t pitch_of(const hk_entry_tile *tile, size_t n_weights) {
    return tile->shared ? tile->width : MIN(tile->width, roundup(n_weights, HK_TRANSPOSED));
}

void hk_start_tile(hk_entry_tile *tile, size_t most_chunks, bool shared) {
    tile->most_chunks = most_chunks;
    tile->shared = shared;
    for (uint32_t i = 0; i < most_chunks * HK_CHUNK + HK_LANES; i++)
        tile->in_order[i] = i;
}

bool hk_advance_tile(hk_entry_tile *tile, hk_chunk *chunk, const hk_job *job,
                     const hk_layers *layers, size_t stop) {
    const hk_column *regions = job->regions ? job->regions + layers->first_region : job->masks;
    tile->width = hk_row_width(layers->n_weights);
    size_t c = 0, pitch = pitch_of(tile, layers->n_weights);
    tile->rows =
        (hk_slice){(const char *)tile->room, (ptrdiff_t)(pitch * sizeof(double)), .type = HIST_F64};
    for (size_t row = 0; c < tile->most_chunks && hk_chunk_next(chunk, job, stop); c++) {
        tile->chunks[c] = *chunk;
        source s = source_of(chunk, job, layers);
        if (can_read_in_place(tile, &s, job))
            tile->rows = hk_slice_of(tile->chunks, &s.weights->column);
        else
            read_rows(&s, &job->factor, pitch, tile->room + row * pitch);
        tile->row_of[c] =
            s.by_event ? number_by_event(&s, row, tile->by_event[c]) : tile->in_order + row;
        row += s.n_rows;
        for (size_t r = 0; r < layers->n_regions; r++)
            hk_chunk_bits(chunk, regions + r, job->regions != NULL, &tile->regions[r][c]);
    }
    tile->n_chunks = c;
    return c > 0;
}

void hk_will_read_column(hk_upcoming *ahead, const hk_entry_tile *tile, const hk_column *column,
                         bool of_next) {
    const hk_chunk *first = tile->chunks, *last = first + tile->n_chunks - 1;
    size_t row = column->per_event ? first->first_event : first->first;
    size_t n =
        (column->per_event ? last->first_event + last->n_events : last->first + last->n) - row;
    if (column->data && column->stride > 0)
        hk_will_read(ahead, hk_element(column, row + of_next * n), n * (size_t)column->stride);
}

void hk_will_read_weights(hk_upcoming *ahead, const hk_entry_tile *tile, const hk_job *job,
                          const hk_layers *layers) {
    const hk_weight *weights = job->weights + layers->first_weight;
    hk_will_read_column(ahead, tile, &job->factor.column, true);
    for (size_t k = 0; k < layers->n_weights; k++) {
        const hk_column *column = &weights[k].column;
        /* Prefetching a matrix's first column covers the others in its rows. */
        if (!k ||
            (uintptr_t)column->data - (uintptr_t)weights->column.data >= (size_t)column->stride)
            hk_will_read_column(ahead, tile, column, true);
    }
}
