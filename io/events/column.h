/* One column of an event file, wherever its writer put it. Call these with the HDF5 lock. */
#ifndef HK_FILE_COLUMN_H
#define HK_FILE_COLUMN_H

#include "io/hdf5/h5.h"

typedef struct hk_file_column {
    hk_array dataset; /* with one element for each row */
    /* A row is read as `row_type`, which holds `width` numbers of `type`. The column is
     * the one at `position`. */
    hid_t row_type;
    uint32_t type;
    size_t width, position;
} hk_file_column;

/* The column must be zeroed, and closed even if this fails. */
hist_status hk_open_column(hid_t file, const char *path, hk_file_column *column);
hist_status hk_read_rows(const hk_file_column *column, size_t first, size_t n, void *rows);
void hk_close_column(hk_file_column *column);

/* ---- pandas.c ---- */

/* Finds the field of a pandas table that holds the named column, and the column's position in it.
 * *field, which the caller frees, stays NULL if there is none. */
hist_status hk_find_pandas_column(const hk_array *table, const char *name, char **field,
                                  size_t *position);

#endif
