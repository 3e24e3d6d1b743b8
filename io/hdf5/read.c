/* Reading arrays and numbers, of whichever type their writer chose. */
#include <stdio.h>
#include <strings.h>

#include "io/hdf5/h5.h"

static hk_tag shape_tag(int rank, const hsize_t *shape) {
    hk_tag tag = {""};
    for (size_t i = 0, used = 0; i < (size_t)rank && used < sizeof tag.text; i++)
        used += (size_t)snprintf(tag.text + used, sizeof tag.text - used, "%s%llu", i ? ", " : "",
                                 (unsigned long long)shape[i]);
    return tag;
}

hist_status hk_check_shape(const hk_array *array, int rank, const hsize_t *shape) {
    if (array->rank == rank &&
        (!rank || memcmp(array->shape, shape, (size_t)rank * sizeof *shape) == 0))
        return HIST_OK;
    return hk_fail(HIST_ERROR_FORMAT, "%s has the shape (%s), but must have (%s)", array->name,
                   shape_tag(array->rank, array->shape).text, shape_tag(rank, shape).text);
}

hist_status hk_check_list(const hk_array *array, size_t limit) {
    if (array->rank != 1)
        return hk_fail(HIST_ERROR_FORMAT, "%s has %d dimensions, not 1", array->name, array->rank);
    if (array->n > limit)
        return hk_fail(HIST_ERROR_FORMAT, "%s has %zu elements, past the limit of %zu", array->name,
                       array->n, limit);
    return HIST_OK;
}

hist_status hk_check_stored(const hk_array *array) {
    if (array->n && array->id && H5Dget_storage_size(array->id) == 0)
        return hk_fail(HIST_ERROR_FORMAT, "%s was never written", array->name);
    return HIST_OK;
}

hist_status hk_check_numbers(const hk_array *array) {
    if (array->kind == H5T_FLOAT || array->kind == H5T_INTEGER || array->kind == H5T_ENUM)
        return HIST_OK;
    return hk_fail(HIST_ERROR_FORMAT, "%s does not hold plain numbers", array->name);
}

/* The n elements that one call is to read. */
typedef struct selection {
    size_t n;
    hid_t in_memory, in_file, transfer;
} selection;

static hist_status read_as(const hk_array *array, hid_t type, selection part, void *data) {
    herr_t result = array->attribute ? H5Aread(array->id, type, data)
                                     : H5Dread(array->id, type, part.in_memory, part.in_file,
                                               part.transfer, data);
    return hk_read_ok(result, array->name);
}

/* An enumeration is read as it is stored, and converted as the integer that it is made of. Where
 * h5py shares our libhdf5, it converts enumerations under Python's GIL, which can deadlock. */
static hist_status read_selection(const hk_array *array, hid_t type, selection part, void *data) {
    if (array->kind != H5T_ENUM)
        return read_as(array, type, part, data);
    HK_ID integer = H5Tget_super(array->type);
    if (array->item_bytes > H5Tget_size(type) || array->item_bytes != H5Tget_size(integer))
        return hk_fail(HIST_ERROR_FORMAT, "%s does not hold plain numbers", array->name);
    HK_TRY(read_as(array, array->type, part, data));
    return hk_read_ok(H5Tconvert(integer, type, part.n, data, NULL, H5P_DEFAULT), array->name);
}

hist_status hk_read_hyperslab(const hk_array *array, hid_t type, const hsize_t *start,
                              const hsize_t *count, hid_t transfer, void *data) {
    size_t n = 1;
    for (int d = 0; d < array->rank; d++)
        n *= count[d];
    /* libhdf5 writes nothing where a chunk is missing and the dataset has no fill value. */
    memset(data, 0, n * H5Tget_size(type));
    HK_ID in_memory = H5Screate_simple(array->rank, count, NULL);
    HK_ID in_file = H5Dget_space(array->id);
    HK_TRY(hk_read_ok(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL),
                      array->name));
    return read_selection(array, type, (selection){n, in_memory, in_file, transfer}, data);
}

hist_status hk_read_array(const hk_array *array, hid_t type, void *data) {
    if (array->n == 0)
        return HIST_OK;
    if (array->bytes) {
        HK_TRY(hk_decline_unless(type == array->type));
        memcpy(data, array->bytes, array->n * array->item_bytes);
        return HIST_OK;
    }
    HK_TRY(read_selection(array, type, (selection){array->n, H5S_ALL, H5S_ALL, H5P_DEFAULT}, data));
    bool has;
    HK_TRY(hk_has_checksum(array, &has));
    return has ? hk_check_checksum(array, hk_checksum(data, array->n * H5Tget_size(type), 0))
               : HIST_OK;
}

hist_status hk_read_doubles(const hk_array *array, double *data) {
    HK_TRY(hk_check_numbers(array));
    return hk_read_array(array, H5T_NATIVE_DOUBLE, data);
}

static hist_status read_true_or_false(const hk_array *array, long double *number) {
    HK_FREED char **strings = NULL;
    HK_TRY(hk_read_strings(array, &strings));
    *number = strcasecmp(strings[0], "true") == 0;
    if (*number == 0 && strcasecmp(strings[0], "false") != 0)
        return hk_fail(HIST_ERROR_FORMAT, "%s is the text \"%.40s\", not a number or a Boolean",
                       array->name, strings[0]);
    return HIST_OK;
}

hist_status hk_read_scalar(const hk_array *array, long double *number) {
    if (array->n != 1)
        return hk_fail(HIST_ERROR_FORMAT, "%s has %zu values, not 1", array->name, array->n);
    if (array->kind == H5T_STRING)
        return read_true_or_false(array, number);
    if (array->kind == H5T_BITFIELD) {
        uint8_t bits = 0;
        HK_TRY(hk_read_array(array, H5T_NATIVE_B8, &bits));
        *number = bits;
        return HIST_OK;
    }
    if (array->kind == H5T_FLOAT) {
        double real = 0;
        HK_TRY(hk_read_doubles(array, &real));
        *number = real;
        return HIST_OK;
    }
    int64_t integer = 0;
    HK_TRY(hk_check_numbers(array));
    HK_TRY(hk_read_array(array, H5T_NATIVE_INT64, &integer));
    /* libhdf5 clips a larger unsigned number to INT64_MAX. Callers must see that it is too large.
     */
    bool clipped = integer == INT64_MAX && array->id && H5Tget_sign(array->type) == H5T_SGN_NONE;
    *number = (long double)integer + clipped;
    return HIST_OK;
}

hist_status hk_read_number(hk_object object, const char *name, long double *number) {
    bool has;
    HK_TRY(hk_has_attribute(object, name, &has));
    if (!has)
        return HIST_OK;
    HK_ARRAY(array);
    HK_TRY(hk_open_attribute(object, name, &array));
    return hk_read_scalar(&array, number);
}

hist_status hk_read_count(hk_object object, const char *name, uint64_t *count) {
    long double number = *count;
    HK_TRY(hk_read_number(object, name, &number));
    if (!(number >= 0 && number <= INT64_MAX) || number != (uint64_t)number)
        return hk_fail(HIST_ERROR_FORMAT, "%s is %s, not a whole number from 0 to 2^63 - 1", name,
                       hk_digits((double)number).text);
    *count = (uint64_t)number;
    return HIST_OK;
}

hist_status hk_read_flag(hk_object object, const char *name, bool *flag) {
    long double number = *flag;
    HK_TRY(hk_read_number(object, name, &number));
    if (number != 0 && number != 1)
        return hk_fail(HIST_ERROR_FORMAT, "%s is %s, not a Boolean", name,
                       hk_digits((double)number).text);
    *flag = number == 1;
    return HIST_OK;
}
