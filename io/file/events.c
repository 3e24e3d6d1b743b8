/* Filling from the columns of an HDF5 file. */
#include <stdlib.h>

#include "io/failure.h"
#include "io/hdf5/h5.h"
#include "src/histogram.h"

enum {
    /* Enough to keep threads or a GPU busy; 8 MB for a column of doubles. */
    PIECE_ROWS = 1 << 20,
    MAX_COLUMNS = HIST_MAX_AXES + 1
};

typedef struct source {
    hid_t file;
    hk_array arrays[MAX_COLUMNS];
    hist_column columns[MAX_COLUMNS]; /* each owns the buffer for one piece */
    size_t n_columns;
    size_t row, stop;
} source;

/* Integers stay whole for category axes, and floats stay narrow for the copy to a GPU. */
static uint32_t column_type(const hk_array *array) {
    if (array->kind == H5T_FLOAT)
        return array->item_bytes <= sizeof(float) ? HIST_F32 : HIST_F64;
    return H5Tget_sign(array->type) == H5T_SGN_NONE ? HIST_U64 : HIST_I64;
}

static hid_t memory_type(uint32_t type) {
    return type == HIST_F32   ? H5T_NATIVE_FLOAT
           : type == HIST_F64 ? H5T_NATIVE_DOUBLE
           : type == HIST_U64 ? H5T_NATIVE_UINT64
                              : H5T_NATIVE_INT64;
}

static hist_status open_column(source *s, const char *name) {
    HK_TRY(hk_given(name));
    hk_array *array = &s->arrays[s->n_columns];
    hist_column *column = &s->columns[s->n_columns++];
    HK_TRY(hk_open_dataset((hk_object){.id = s->file}, name, array));
    HK_TRY(hk_check_numbers(array));
    if (array->rank != 1)
        return hk_fail(HIST_ERROR_VALUE, "%s has %d dimensions, but a column has 1", name,
                       array->rank);
    if (array->n != s->arrays[0].n)
        return hk_fail(HIST_ERROR_VALUE, "%s has %zu rows, but %s has %zu", name, array->n,
                       s->arrays[0].name, s->arrays[0].n);
    /* It would read as zeros, and a tiny file can declare trillions of those. */
    if (array->n && H5Dget_storage_size(array->id) == 0)
        return hk_fail(HIST_ERROR_FORMAT, "%s was never written", name);
    column->type = column_type(array);
    column->data = hk_alloc(array->n < PIECE_ROWS ? array->n : PIECE_ROWS, sizeof(double));
    return column->data ? HIST_OK : HIST_ERROR_MEMORY;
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
    s->row = first_row(s->arrays[0].n, events->part, events->n_parts);
    s->stop = first_row(s->arrays[0].n, events->part + 1, events->n_parts);
    return HIST_OK;
}

static void close_source(source *s) {
    for (size_t i = 0; i < s->n_columns; i++) {
        hk_close_array(&s->arrays[i]);
        free((void *)s->columns[i].data);
    }
    hk_h5_close(&s->file);
}

static hist_status read_piece(source *s) {
    hsize_t first = s->row, rows = s->stop - s->row < PIECE_ROWS ? s->stop - s->row : PIECE_ROWS;
    HK_ID in_memory = H5Screate_simple(1, &rows, NULL);
    for (size_t i = 0; rows && i < s->n_columns; i++) {
        const hk_array *array = &s->arrays[i];
        hist_column *column = &s->columns[i];
        HK_ID in_file = H5Dget_space(array->id);
        HK_TRY(hk_read_ok(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, NULL, &rows, NULL),
                          array->name));
        HK_TRY(hk_read_ok(H5Dread(array->id, memory_type(column->type), in_memory, in_file,
                                  H5P_DEFAULT, (void *)column->data),
                          array->name));
        column->length = rows;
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
    HK_TRY(hk_read_fill_options(&known, options));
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
    HK_TRY(hk_read_events_struct(&wanted, events));
    wanted.n_parts += wanted.n_parts == 0;
    HK_TRY(check_request(h, &wanted, options));

    /* The entries go to a twin first, so that a read that fails half way leaves h as it was. */
    hk_lock(h);
    hist_t *twin = hk_empty_like(h);
    hk_unlock(h);
    if (!twin)
        return hist_last_status();
    source s = {0};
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
