/* Filling from the columns of an HDF5 file. */
#include <stdlib.h>
#include <sys/param.h>

#include "histkit/file.h"
#include "histkit/operations.h"
#include "io/events/column.h"
#include "io/failure.h"
#include "kernels/column.h"
#include "src/histogram.h"

enum {
    /* Enough to keep threads or a GPU busy; 8 MB for a column of doubles. */
    PIECE_ROWS = 1 << 20,
    MAX_COLUMNS = HIST_MAX_AXES + 1
};

typedef struct source {
    hk_h5_file file;
    hk_file_column stored[MAX_COLUMNS];
    char *buffers[MAX_COLUMNS]; /* each for one piece */
    hist_column columns[MAX_COLUMNS];
    size_t n_columns;
    size_t row, stop, piece_rows;
} source;

static hist_status open_column(source *s, const char *name) {
    HK_TRY(hk_given(name));
    hk_file_column *column = &s->stored[s->n_columns++];
    HK_TRY(hk_open_column(s->file.id, name, column));
    if (column->rows != s->stored->rows)
        return hk_fail(HIST_ERROR_VALUE, "%s has %zu rows, but %s has %zu", name, column->rows,
                       s->stored->dataset.name, s->stored->rows);
    size_t most = PIECE_ROWS / column->width + (column->width > 1);
    s->piece_rows = MIN(s->piece_rows, MIN(most, column->rows));
    return HIST_OK;
}

static hist_status make_buffers(source *s) {
    for (size_t i = 0; i < s->n_columns; i++) {
        const hk_file_column *stored = &s->stored[i];
        size_t size = hk_type_size(stored->type);
        s->buffers[i] = hk_alloc(s->piece_rows * stored->width, size);
        if (!s->buffers[i])
            return HIST_ERROR_MEMORY;
        s->columns[i] = (hist_column){.data = s->buffers[i] + stored->position * size,
                                      .stride = (ptrdiff_t)(stored->width * size),
                                      .type = stored->type};
    }
    return HIST_OK;
}

static size_t first_row(size_t rows, size_t part, size_t n_parts) {
    size_t longer = rows % n_parts;
    return rows / n_parts * part + (part < longer ? part : longer);
}

static hist_status open_source(source *s, const char *path, const hist_events *events) {
    HK_TRY(hk_open_to_read(path, &s->file));
    for (size_t i = 0; i < events->n_coords; i++)
        HK_TRY(open_column(s, events->coords[i]));
    if (events->weight)
        HK_TRY(open_column(s, events->weight));
    s->row = first_row(s->stored->rows, events->part, events->n_parts);
    s->stop = first_row(s->stored->rows, events->part + 1, events->n_parts);
    return make_buffers(s);
}

static void close_source(source *s) {
    for (size_t i = 0; i < s->n_columns; i++) {
        hk_close_column(&s->stored[i]);
        free(s->buffers[i]);
    }
    hk_close_file(&s->file);
}

static hist_status read_piece(source *s) {
    size_t rows = MIN(s->stop - s->row, s->piece_rows);
    for (size_t i = 0; rows && i < s->n_columns; i++) {
        HK_TRY(hk_read_rows(&s->stored[i], s->row, rows, s->buffers[i]));
        s->columns[i].length = rows;
    }
    s->row += rows;
    return HIST_OK;
}

static hist_status fill_pieces(hist_t *h, source *s, const char *path,
                               const hist_fill_options *options) {
    hist_input input = {.size = sizeof input,
                        .coords = s->columns,
                        .n_coords = h->ndim,
                        .weights = s->columns + h->ndim,
                        .n_weights = s->n_columns - h->ndim};
    /* At least once, so that a missing GPU is an error even with no rows. */
    do {
        hk_h5_enter();
        hist_status status = read_piece(s);
        hk_h5_leave();
        HK_TRY(hk_at(path, status));
        HK_TRY(hist_fill_columns(h, &input, options));
    } while (s->row < s->stop);
    return HIST_OK;
}

static hist_status check_request(const hist_t *h, const hist_events *events,
                                 const hist_fill_options *options) {
    hist_fill_options known;
    HK_TRY(hk_read_sized(hist_fill_options, &known, options));
    HK_TRY(hk_check_flags(known.flags, 0));
    if (events->n_coords != h->ndim)
        return hk_fail(HIST_ERROR_VALUE, "the histogram has %zu axes, but %zu columns are named",
                       h->ndim, events->n_coords);
    if (events->part >= events->n_parts)
        return hk_fail(HIST_ERROR_VALUE, "there is no part %zu of %zu: parts count from 0",
                       events->part, events->n_parts);
    return hk_given(events->coords);
}

hist_status hist_fill_file(hist_t *h, const char *file, const hist_events *events,
                           const hist_fill_options *options) {
    HK_TRY(hk_given(h));
    HK_TRY(hk_given(file));
    hist_events wanted;
    HK_TRY(hk_read_sized(hist_events, &wanted, events));
    wanted.n_parts += wanted.n_parts == 0;
    HK_TRY(check_request(h, &wanted, options));

    /* The entries go to a twin first, so that a read that fails half way leaves h as it was. */
    hk_lock(h);
    hist_t *twin = hk_empty_like(h);
    hk_unlock(h);
    if (!twin)
        return hist_last_status();
    source s = {.piece_rows = PIECE_ROWS};
    hk_h5_enter();
    hist_status status = hk_at(file, open_source(&s, file, &wanted));
    hk_h5_leave();
    if (!status)
        status = fill_pieces(twin, &s, file, options);
    hk_h5_enter();
    close_source(&s);
    hk_h5_leave();
    if (!status)
        status = hist_merge(h, twin);
    hist_free(twin);
    return status;
}
