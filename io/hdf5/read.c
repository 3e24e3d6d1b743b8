/* Reading datasets and attributes, of whichever type their writer chose. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/hdf5/header.h"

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

hist_status hk_check_numbers(const hk_array *array) {
    if (array->kind == H5T_FLOAT || array->kind == H5T_INTEGER || array->kind == H5T_ENUM)
        return HIST_OK;
    return hk_fail(HIST_ERROR_FORMAT, "%s does not hold plain numbers", array->name);
}

static herr_t read_as(const hk_array *array, hid_t type, const hk_selection *part, void *data) {
    return array->attribute
               ? H5Aread(array->id, type, data)
               : H5Dread(array->id, type, part->in_memory, part->in_file, part->transfer, data);
}

/* An enumeration is read as it is stored, and converted as the integer that it is made of. Where
 * h5py shares our libhdf5, it would do that under Python's lock, which may never come free. */
hist_status hk_read_selection(const hk_array *array, hid_t type, const hk_selection *part,
                              void *data) {
    if (array->kind != H5T_ENUM)
        return hk_read_ok(read_as(array, type, part, data), array->name);
    HK_ID integer = H5Tget_super(array->type);
    if (array->item_bytes > H5Tget_size(type) || array->item_bytes != H5Tget_size(integer))
        return hk_fail(HIST_ERROR_FORMAT, "%s does not hold plain numbers", array->name);
    HK_TRY(hk_read_ok(read_as(array, array->type, part, data), array->name));
    return hk_read_ok(H5Tconvert(integer, type, part->n, data, NULL, H5P_DEFAULT), array->name);
}

static hist_status read_whole(const hk_array *array, hid_t type, void *data) {
    const hk_selection all = {array->n, H5S_ALL, H5S_ALL, H5P_DEFAULT};
    return array->n ? hk_read_selection(array, type, &all, data) : HIST_OK;
}

hist_status hk_read_array(const hk_array *array, hid_t type, void *data) {
    if (array->n == 0)
        return HIST_OK;
    if (array->bytes) {
        if (type != array->type)
            return hk_decline();
        memcpy(data, array->bytes, array->n * array->item_bytes);
        return HIST_OK;
    }
    HK_TRY(read_whole(array, type, data));
    bool has;
    HK_TRY(hk_has_checksum(array, &has));
    return has ? hk_check_checksum(array, hk_checksum(data, array->n * H5Tget_size(type), 0))
               : HIST_OK;
}

hist_status hk_read_doubles(const hk_array *array, double *data) {
    HK_TRY(hk_check_numbers(array));
    return hk_read_array(array, H5T_NATIVE_DOUBLE, data);
}

static hist_status check_width(const hk_array *array, size_t width) {
    if (width > HK_HEADER_BYTES + 1)
        return hk_fail(HIST_ERROR_FORMAT, "%s has text of %zu bytes, past the limit of %d",
                       array->name, width - 1, HK_HEADER_BYTES);
    return HIST_OK;
}

/* n pointers, each to `width` zeroed bytes that follow them in the same block. */
static char **alloc_strings(const hk_array *array, size_t width) {
    if (check_width(array, width))
        return NULL;
    char **strings = hk_alloc(array->n, sizeof *strings + width);
    for (size_t i = 0; strings && i < array->n; i++)
        strings[i] = (char *)(strings + array->n) + i * width;
    return strings;
}

static char **copy_fixed(const hk_array *array, const uint8_t *bytes, bool space_padded) {
    char **strings = alloc_strings(array, array->item_bytes + 1);
    for (size_t i = 0; strings && i < array->n; i++) {
        size_t length = array->item_bytes;
        const uint8_t *text = bytes + i * length;
        while (space_padded && length && text[length - 1] == ' ')
            length--;
        memcpy(strings[i], text, length);
    }
    return strings;
}

/* As they are stored, which is what their checksum covers. */
static char **read_fixed(const hk_array *array, hid_t type) {
    if (check_width(array, array->item_bytes + 1))
        return NULL;
    uint8_t *bytes = hk_alloc(array->n, array->item_bytes);
    char **strings = bytes && !hk_read_array(array, type, bytes)
                         ? copy_fixed(array, bytes, H5Tget_strpad(type) == H5T_STR_SPACEPAD)
                         : NULL;
    free(bytes);
    return strings;
}

/* n pointers, and after them the strings end to end. NULL counts as "". */
static char **copy_variable(const hk_array *array, char *const *theirs) {
    if (check_width(array, hk_longest(theirs, array->n) + 1))
        return NULL;
    size_t bytes = array->n * (sizeof *theirs + 1);
    for (size_t i = 0; i < array->n; i++)
        bytes += theirs[i] ? strlen(theirs[i]) : 0;
    char **strings = hk_alloc(bytes, 1);
    if (!strings)
        return NULL;
    char *end = (char *)(strings + array->n);
    for (size_t i = 0; i < array->n; i++) {
        strings[i] = end;
        end = stpcpy(end, theirs[i] ? theirs[i] : "") + 1;
    }
    return strings;
}

static char **read_variable(const hk_array *array, hid_t type) {
    char **theirs = hk_alloc(array->n, sizeof *theirs), **strings = NULL;
    if (theirs && !read_whole(array, type, theirs)) {
        strings = copy_variable(array, theirs);
        for (size_t i = 0; i < array->n; i++)
            H5free_memory(theirs[i]);
    }
    free(theirs);
    return strings;
}

hist_status hk_read_strings(const hk_array *array, char ***strings) {
    if (array->kind != H5T_STRING)
        return hk_fail(HIST_ERROR_FORMAT, "%s does not hold strings", array->name);
    HK_ID type = array->bytes ? 0 : H5Tcopy(array->type);
    HK_TRY(hk_read_ok(type, array->name));
    if (array->bytes)
        *strings = copy_fixed(array, array->bytes, false);
    else
        *strings = (H5Tis_variable_str(type) > 0 ? read_variable : read_fixed)(array, type);
    return *strings ? HIST_OK : hist_last_status();
}

hist_status hk_read_text(hk_object object, const char *name, char **text) {
    bool has;
    HK_TRY(hk_has_attribute(object, name, &has));
    if (!has)
        return HIST_OK;
    HK_ARRAY(array);
    HK_TRY(hk_open_attribute(object, name, &array));
    if (array.kind != H5T_STRING || array.n != 1)
        return HIST_OK;
    char **strings = NULL;
    hist_status status = hk_read_strings(&array, &strings);
    if (strings)
        status = hk_set_text(text, strings[0]);
    free(strings);
    return status;
}

static hist_status read_truth(const hk_array *array, long double *number) {
    char **strings = NULL;
    hist_status status = hk_read_strings(array, &strings);
    if (!strings)
        return status;
    *number = strcasecmp(strings[0], "true") == 0;
    if (*number == 0 && strcasecmp(strings[0], "false") != 0)
        status = hk_fail(HIST_ERROR_FORMAT, "%s is the text \"%.40s\", not a number or a Boolean",
                         array->name, strings[0]);
    free(strings);
    return status;
}

/* A long double holds every 64-bit integer. */
hist_status hk_read_number(hk_object object, const char *name, long double *number) {
    bool has;
    HK_TRY(hk_has_attribute(object, name, &has));
    if (!has)
        return HIST_OK;
    HK_ARRAY(array);
    HK_TRY(hk_open_attribute(object, name, &array));
    if (array.n != 1)
        return hk_fail(HIST_ERROR_FORMAT, "%s has %zu values, not 1", name, array.n);
    if (array.kind == H5T_STRING)
        return read_truth(&array, number);
    if (array.kind == H5T_BITFIELD) {
        uint8_t bits = 0;
        HK_TRY(hk_read_array(&array, H5T_NATIVE_B8, &bits));
        *number = bits;
        return HIST_OK;
    }
    HK_TRY(hk_check_numbers(&array));
    if (array.kind == H5T_FLOAT) {
        double real = 0;
        HK_TRY(hk_read_doubles(&array, &real));
        *number = real;
        return HIST_OK;
    }
    int64_t integer = 0;
    HK_TRY(hk_read_array(&array, H5T_NATIVE_INT64, &integer));
    /* libhdf5 clips what does not fit. */
    bool clipped = integer == INT64_MAX && array.id && H5Tget_sign(array.type) == H5T_SGN_NONE;
    *number = (long double)integer + clipped;
    return HIST_OK;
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
