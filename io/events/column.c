#include "io/events/column.h"

#include <stdio.h>

/* ---- Finding the dataset ---- */

/* Opens what is at `place` if it is a dataset, or the data of a pandas object. Leaves the dataset
 * unopened if there is nothing there, or an ordinary group. */
static hist_status open_data(hid_t file, const char *place, const char *path, hk_array *dataset) {
    HK_OBJECT(object);
    object.id = H5Oopen(file, place, hk_h5.access);
    if (object.id < 0)
        return HIST_OK;
    if (!hk_is_group(object))
        return hk_open_dataset((hk_object){.id = file}, place, dataset);
    HK_FREED char *kind = NULL;
    HK_TRY(hk_read_text(object, "pandas_type", &kind));
    if (!kind)
        return HIST_OK;
    if (strcmp(kind, "frame") == 0)
        return hk_fail(HIST_ERROR_FORMAT,
                       "%s is in pandas' fixed format, which does not store columns by name: save "
                       "it with to_hdf(..., format=\"table\")",
                       path);
    return hk_open_dataset(object, strcmp(kind, "series") == 0 ? "values" : "table", dataset);
}

/* *field is the path's last part if that names a field of the dataset, and otherwise NULL. */
static hist_status find_dataset(hid_t file, const char *path, hk_array *dataset,
                                const char **field) {
    HK_TRY(open_data(file, path, path, dataset));
    const char *slash = strrchr(path, '/');
    if (!dataset->id && slash && slash - path < HK_NAME_BYTES) {
        char parent[HK_NAME_BYTES];
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        HK_TRY(open_data(file, parent, path, dataset));
        *field = dataset->id ? slash + 1 : NULL;
    }
    /* This fails, with libhdf5's own explanation. */
    if (!dataset->id)
        HK_TRY(hk_open_dataset((hk_object){.id = file}, path, dataset));
    dataset->name = path;
    return HIST_OK;
}

/* A compressed chunk that libhdf5's cache cannot hold would be decompressed again for every piece.
 * The cache is sized when a dataset is opened, so this opens it again. */
static hist_status cache_a_chunk(hid_t file, hk_array *dataset) {
    HK_ID creation = H5Dget_create_plist(dataset->id);
    hsize_t chunk[H5S_MAX_RANK];
    char path[2 * HK_NAME_BYTES];
    if (H5Pget_nfilters(creation) <= 0 || H5Pget_chunk(creation, H5S_MAX_RANK, chunk) < 1 ||
        (size_t)H5Iget_name(dataset->id, path, sizeof path) >= sizeof path)
        return HIST_OK;
    /* Several columns may read one compound dataset, and a piece may span two chunks. */
    size_t bytes = dataset->item_bytes * (dataset->kind == H5T_COMPOUND ? 2 : 1);
    for (int d = 0; d < dataset->rank; d++)
        bytes *= chunk[d];
    HK_ID access = H5Pcopy(hk_h5.access);
    H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT, bytes, H5D_CHUNK_CACHE_W0_DEFAULT);
    hk_h5_close(&dataset->id);
    dataset->id = H5Dopen2(file, path, access);
    return hk_read_ok(dataset->id, dataset->name);
}

/* ---- The type of a row ---- */

/* Integers stay whole for category axes, and floats stay narrow for the copy to a GPU. */
static hist_status choose_type(hk_file_column *column, hid_t stored, hid_t *in_memory) {
    H5T_class_t kind = H5Tget_class(stored);
    size_t bytes = H5Tget_size(stored);
    bool narrow = bytes <= sizeof(float), positive = H5Tget_sign(stored) == H5T_SGN_NONE;
    if (kind == H5T_FLOAT) {
        column->type = narrow ? HIST_F32 : HIST_F64;
        *in_memory = narrow ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    } else if (kind == H5T_INTEGER || kind == H5T_ENUM) {
        column->type = positive ? HIST_U64 : HIST_I64;
        *in_memory = positive ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64;
    } else if (kind == H5T_BITFIELD && bytes == 1) { /* the Boolean of PyTables and Julia */
        column->type = HIST_U8;
        *in_memory = H5T_NATIVE_B8;
    } else {
        return hk_fail(HIST_ERROR_FORMAT, "%s does not hold plain numbers", column->dataset.name);
    }
    return HIST_OK;
}

static hist_status refuse_compound(const hk_array *dataset, const char *problem) {
    char fields[512] = "";
    for (int i = 0, n = H5Tget_nmembers(dataset->type); i < n; i++) {
        char *name = H5Tget_member_name(dataset->type, (unsigned)i);
        size_t used = strlen(fields);
        snprintf(fields + used, sizeof fields - used, "%s%s", i ? ", " : "", name ? name : "");
        H5free_memory(name);
    }
    return hk_fail(HIST_ERROR_FORMAT, "%s %s: name a column as TABLE/COLUMN; the fields are %s",
                   dataset->name, problem, fields);
}

/* In a `shared` field, which pandas writes, the column is one of several. */
static hist_status describe_field(hk_file_column *column, const char *field, bool shared) {
    const hk_array *dataset = &column->dataset;
    int index = H5Tget_member_index(dataset->type, field);
    if (index < 0)
        return refuse_compound(dataset, "is not in its table");
    HK_ID stored = H5Tget_member_type(dataset->type, (unsigned)index);
    bool is_array = H5Tget_class(stored) == H5T_ARRAY;
    HK_ID item = is_array ? H5Tget_super(stored) : H5Tcopy(stored);
    hid_t number;
    HK_TRY(choose_type(column, item, &number));
    hsize_t shape[H5S_MAX_RANK];
    int rank = is_array ? H5Tget_array_dims2(stored, shape) : 0;
    column->width = H5Tget_size(stored) / H5Tget_size(item);
    if (shared ? column->position >= column->width : column->width != 1)
        return hk_fail(HIST_ERROR_VALUE, "%s has %zu numbers in each row, but a column has 1",
                       dataset->name, column->width);
    HK_ID member = is_array ? H5Tarray_create2(number, (unsigned)rank, shape) : H5Tcopy(number);
    column->row_type = H5Tcreate(H5T_COMPOUND, H5Tget_size(member));
    return hk_read_ok(H5Tinsert(column->row_type, field, 0, member), dataset->name);
}

static hist_status describe_row(hk_file_column *column, const char *field) {
    const hk_array *dataset = &column->dataset;
    if (dataset->kind == H5T_COMPOUND && !field)
        return refuse_compound(dataset, "does not hold plain numbers, but a table");
    if (dataset->kind != H5T_COMPOUND && field)
        return hk_fail(HIST_ERROR_FORMAT,
                       "cannot read %s: the dataset before the last / has no fields",
                       dataset->name);
    if (!field) {
        hid_t number;
        HK_TRY(choose_type(column, dataset->type, &number));
        column->width = 1;
        column->row_type = H5Tcopy(number);
        return hk_read_ok(column->row_type, dataset->name);
    }
    HK_FREED char *shared = NULL;
    HK_TRY(hk_find_pandas_column(dataset, field, &shared, &column->position));
    return describe_field(column, shared ? shared : field, shared != NULL);
}

/* ---- The column ---- */

hist_status hk_open_column(hid_t file, const char *path, hk_file_column *column) {
    hk_array *dataset = &column->dataset;
    const char *field = NULL;
    HK_TRY(find_dataset(file, path, dataset, &field));
    HK_TRY(describe_row(column, field));
    if (dataset->rank != 1 && (dataset->rank != 2 || dataset->shape[1] != 1))
        return hk_fail(HIST_ERROR_VALUE, "%s has %d dimensions, but a column has 1", path,
                       dataset->rank);
    HK_TRY(hk_check_stored(dataset));
    return cache_a_chunk(file, dataset);
}

hist_status hk_read_rows(const hk_file_column *column, size_t first, size_t n, void *rows) {
    return hk_read_hyperslab(&column->dataset, column->row_type, (hsize_t[]){first, 0},
                             (hsize_t[]){n, 1}, H5P_DEFAULT, rows);
}

void hk_close_column(hk_file_column *column) {
    hk_h5_close(&column->row_type);
    hk_close_array(&column->dataset);
}
