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
    if (array->rank == rank && memcmp(array->shape, shape, (size_t)rank * sizeof *shape) == 0)
        return HIST_OK;
    return hk_fail(HIST_ERROR_FORMAT, "%s has the shape (%s), but must have (%s)", array->name,
                   shape_tag(array->rank, array->shape).text, shape_tag(rank, shape).text);
}

hist_status hk_check_numbers(const hk_array *array) {
    if (array->kind == H5T_FLOAT || array->kind == H5T_INTEGER || array->kind == H5T_ENUM)
        return HIST_OK;
    return hk_fail(HIST_ERROR_FORMAT, "%s does not hold plain numbers", array->name);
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
    herr_t result = array->attribute
                        ? H5Aread(array->id, type, data)
                        : H5Dread(array->id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
    HK_TRY(hk_read_ok(result, array->name));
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

static char **read_variable(const hk_array *array, hid_t type) {
    char **theirs = hk_alloc(array->n, sizeof *theirs), **strings = NULL;
    if (theirs && !hk_read_array(array, type, theirs)) {
        strings = alloc_strings(array, hk_longest(theirs, array->n) + 1);
        for (size_t i = 0; i < array->n; i++) {
            if (strings && theirs[i])
                memcpy(strings[i], theirs[i], strlen(theirs[i]));
            H5free_memory(theirs[i]);
        }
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
