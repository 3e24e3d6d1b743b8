#include "kernels/cpu/tile.h"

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

/* Whether the weights are neighbours in the rows of a matrix, and those can be read as they lie. */
static bool lie_in_rows(const source *s) {
    const hk_column *first = &s->weights->column;
    bool in_rows = s->n_weights >= HK_RUN && first->data &&
                   (!first->per_event || s->by_event || s->chunk->sparse);
    for (size_t k = 1; in_rows && k < s->n_weights; k++) {
        const hk_column *column = &s->weights[k].column;
        in_rows = column->data == first->data + k * hk_type_size(first->type) &&
                  column->stride == first->stride && column->type == first->type &&
                  column->per_event == first->per_event;
    }
    return in_rows;
}

static void turn_columns(const source *s, const hk_weight_rows *rows) {
    static const double zeros[HK_CHUNK];
    _Alignas(64) double room[HK_TURNED][HK_ROOM];
    for (size_t k = 0; k < rows->width; k += HK_TURNED) {
        const double *columns[HK_TURNED];
        for (size_t j = 0; j < HK_TURNED; j++)
            columns[j] = k + j < s->n_weights ? values_of(s, &s->weights[k + j], room[j]) : zeros;
        s->chunk->path->turn_columns(columns, k, rows);
    }
}

static void read_rows(const source *s, const hk_weight *factor, size_t width, double *out) {
    _Alignas(64) double room[HK_ROOM];
    const hk_weight_rows rows = {out, s->n_rows, width, values_of(s, factor, room)};
    if (lie_in_rows(s)) {
        hk_slice slice = slice_of(s, &s->weights->column);
        if (s->chunk->path->copy_rows(&slice, s->n_weights, &rows))
            return;
    }
    turn_columns(s, &rows);
}

static void number_rows(const source *s, uint32_t first, uint32_t *row_of) {
    if (!s->by_event) {
        for (uint32_t i = 0; i < HK_CHUNK; i++)
            row_of[i] = first + i;
        return;
    }
    _Alignas(64) uint64_t of_events[HK_CHUNK], of_entries[HK_ROOM];
    for (size_t i = 0; i < s->n_rows; i++)
        of_events[i] = first + i;
    s->chunk->path->repeat(of_events, s->chunk->starts, s->n_rows, of_entries);
    for (size_t i = 0, n = s->chunk->n; i < n; i++)
        row_of[i] = (uint32_t)of_entries[i];
}

bool hk_advance_tile(hk_entry_tile *tile, hk_chunk *chunk, const hk_job *job,
                     const hk_layers *layers, size_t stop) {
    const hk_column *regions = job->regions ? job->regions + layers->first_region : job->masks;
    tile->width = hk_row_width(layers->n_weights);
    size_t c = 0;
    for (size_t row = 0; c < HK_TILE_CHUNKS && hk_chunk_next(chunk, job, stop); c++) {
        tile->chunks[c] = *chunk;
        source s = source_of(chunk, job, layers);
        read_rows(&s, &job->factor, tile->width, tile->rows + row * tile->width);
        number_rows(&s, (uint32_t)row, tile->row_of[c]);
        row += s.n_rows;
        for (size_t r = 0; r < layers->n_regions; r++)
            hk_chunk_bits(chunk, regions + r, job->regions != NULL, &tile->regions[r][c]);
    }
    tile->n_chunks = c;
    return c > 0;
}
