/* Filling from the columns of an HDF5 file. */
#include <sys/param.h>
#include <unistd.h>

#include "histkit/file.h"
#include "histkit/operations.h"
#include "io/events/column.h"
#include "io/file/format.h"
#include "io/file/path.h"
#include "kernels/column.h"
#include "src/histogram.h"

enum {
    /* Enough to keep threads or a GPU busy; 8 MB for a column of doubles. */
    PIECE_ROWS = 1 << 20,
    MAX_COLUMNS = HIST_MAX_AXES + 1
};

typedef struct source {
    int fd;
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
    const hk_array *first = &s->stored->dataset;
    if (column->dataset.n != first->n)
        return hk_fail(HIST_ERROR_VALUE, "%s has %zu rows, but %s has %zu", name, column->dataset.n,
                       first->name, first->n);
    size_t most = MAX(PIECE_ROWS / column->width, 1);
    s->piece_rows = MIN(s->piece_rows, MIN(most, first->n));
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
    return rows / n_parts * part + MIN(part, rows % n_parts);
}

static hist_status open_source(source *s, const char *path, const hist_events *events) {
    /* libhdf5 would not tell a missing file from a damaged one, and would wait on a pipe. */
    struct stat about;
    HK_TRY(hk_open_regular(path, &s->fd, &about));
    if (about.st_size == 0)
        return hk_fail(HIST_ERROR_FORMAT, "the file is empty");
    if (hk_root_format.recognises(s->fd))
        return hk_fail(HIST_ERROR_FORMAT, "events are read only from HDF5, not from ROOT files: "
                                          "read the tree with uproot, and fill in Python");
    HK_H5_LOCK;
    HK_TRY(hk_open_to_read(path, s->fd, &s->file));
    for (size_t i = 0; i < events->n_coords; i++)
        HK_TRY(open_column(s, events->coords[i]));
    if (events->weight)
        HK_TRY(open_column(s, events->weight));
    s->row = first_row(s->stored->dataset.n, events->part, events->n_parts);
    s->stop = first_row(s->stored->dataset.n, events->part + 1, events->n_parts);
    return make_buffers(s);
}

static void close_source(source *s) {
    HK_H5_LOCK;
    for (size_t i = 0; i < s->n_columns; i++) {
        hk_close_column(&s->stored[i]);
        free(s->buffers[i]);
    }
    hk_close_file(&s->file);
    if (s->fd >= 0)
        close(s->fd);
}

static hist_status read_piece(source *s) {
    HK_H5_LOCK;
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
        HK_TRY(hk_at(path, read_piece(s)));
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

    /* The entries go to an empty copy, so that a read that fails half way leaves h as it was. */
    hk_lock(h);
    hist_t *copy = hk_empty_like(h);
    hk_unlock(h);
    if (!copy)
        return hist_last_status();
    source s = {.fd = -1, .piece_rows = PIECE_ROWS};
    hist_status status = hk_at(file, open_source(&s, file, &wanted));
    if (!status)
        status = fill_pieces(copy, &s, file, options);
    close_source(&s);
    if (!status)
        status = hist_merge(h, copy);
    hist_free(copy);
    return status;
}
