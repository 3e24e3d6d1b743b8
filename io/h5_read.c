/* Reading datasets and attributes, of whichever type their writer chose. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/h5.h"

void hk_close_array(hk_array *array) {
    hk_h5_close(&array->type);
    hk_h5_close(&array->id);
}

static hist_status describe(hk_array *array) {
    HK_ID space = array->attribute ? H5Aget_space(array->id) : H5Dget_space(array->id);
    HK_TRY(hk_read_ok(space, array->name));
    array->rank = H5Sget_simple_extent_dims(space, array->shape, NULL);
    HK_TRY(hk_read_ok(array->rank, array->name));
    array->n = array->rank > 0 || H5Sget_simple_extent_type(space) == H5S_SCALAR;
    for (int i = 0; i < array->rank; i++)
        if (__builtin_mul_overflow(array->n, array->shape[i], &array->n))
            array->n = SIZE_MAX;
    array->type = array->attribute ? H5Aget_type(array->id) : H5Dget_type(array->id);
    HK_TRY(hk_read_ok(array->type, array->name));
    array->kind = H5Tget_class(array->type);
    return HIST_OK;
}

static hist_status check_filters(hid_t creation, const char *name) {
    for (int i = H5Pget_nfilters(creation); i-- > 0;) {
        char filter[40] = "";
        H5Z_filter_t id =
            H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, sizeof filter, filter, NULL);
        if (id < H5Z_FILTER_DEFLATE || id > H5Z_FILTER_SCALEOFFSET)
            return hk_fail(HIST_ERROR_FORMAT,
                           "%s needs the filter plug-in %d (%s), and plug-ins are not loaded: "
                           "compress it with gzip",
                           name, id, filter);
    }
    return HIST_OK;
}

static hist_status check_storage(hid_t dataset, const char *name) {
    HK_ID creation = H5Dget_create_plist(dataset);
    HK_TRY(hk_read_ok(creation, name));
    if (H5Pget_layout(creation) == H5D_VIRTUAL)
        return hk_fail(HIST_ERROR_FORMAT, "%s is a virtual dataset, and those are not read", name);
    if (H5Pget_external_count(creation) != 0)
        return hk_fail(HIST_ERROR_FORMAT, "%s has external storage, which is not read", name);
    return check_filters(creation, name);
}

hist_status hk_open_dataset(hid_t group, const char *name, hk_array *array) {
    *array = (hk_array){.name = name, .id = H5Dopen2(group, name, hk_lists.access)};
    HK_TRY(hk_read_ok(array->id, name));
    /* First, since even asking for a virtual dataset's shape opens its sources. */
    HK_TRY(check_storage(array->id, name));
    return describe(array);
}

hist_status hk_open_attribute(hid_t object, const char *name, hk_array *array) {
    *array = (hk_array){.name = name, .id = H5Aopen(object, name, H5P_DEFAULT), .attribute = true};
    HK_TRY(hk_read_ok(array->id, name));
    return describe(array);
}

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
    herr_t result = array->attribute
                        ? H5Aread(array->id, type, data)
                        : H5Dread(array->id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
    return hk_read_ok(result, array->name);
}

hist_status hk_read_doubles(const hk_array *array, double *data) {
    HK_TRY(hk_check_numbers(array));
    return hk_read_array(array, H5T_NATIVE_DOUBLE, data);
}

/* n pointers, each to `width` zeroed bytes that follow them in the same block. */
static char **alloc_strings(const hk_array *array, size_t width) {
    if (width > HK_HEADER_BYTES + 1) {
        hk_record(HIST_ERROR_FORMAT, "%s has text of %zu bytes, past the limit of %d", array->name,
                  width - 1, HK_HEADER_BYTES);
        return NULL;
    }
    char **strings = hk_alloc(array->n, sizeof *strings + width);
    for (size_t i = 0; strings && i < array->n; i++)
        strings[i] = (char *)(strings + array->n) + i * width;
    return strings;
}

static char **read_fixed(const hk_array *array, hid_t type) {
    size_t width = H5Tget_size(type) + 1;
    H5Tset_size(type, width);
    H5Tset_strpad(type, H5T_STR_NULLTERM);
    char **strings = alloc_strings(array, width);
    if (strings && !hk_read_array(array, type, strings + array->n))
        return strings;
    free(strings);
    return NULL;
}

static char **read_variable(const hk_array *array, hid_t type) {
    char **theirs = hk_alloc(array->n, sizeof *theirs), **strings = NULL;
    if (theirs && !hk_read_array(array, type, theirs)) {
        size_t longest = 0;
        for (size_t i = 0; i < array->n; i++)
            if (theirs[i] && strlen(theirs[i]) > longest)
                longest = strlen(theirs[i]);
        strings = alloc_strings(array, longest + 1);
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
    HK_ID type = H5Tcopy(array->type);
    HK_TRY(hk_read_ok(type, array->name));
    *strings = H5Tis_variable_str(type) > 0 ? read_variable(array, type) : read_fixed(array, type);
    return *strings ? HIST_OK : hist_last_status();
}

/* Leaves array->id at 0 where there is no such attribute. */
static hist_status open_if_there(hid_t object, const char *name, hk_array *array) {
    bool has;
    HK_TRY(hk_has_attribute(object, name, &has));
    return has ? hk_open_attribute(object, name, array) : HIST_OK;
}

hist_status hk_read_text(hid_t object, const char *name, char **text) {
    HK_ARRAY(array);
    HK_TRY(open_if_there(object, name, &array));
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
hist_status hk_read_number(hid_t object, const char *name, long double *number) {
    HK_ARRAY(array);
    HK_TRY(open_if_there(object, name, &array));
    if (!array.id)
        return HIST_OK;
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
    return hk_read_array(&array, H5T_NATIVE_LDOUBLE, number);
}

hist_status hk_read_count(hid_t object, const char *name, uint64_t *count) {
    long double number = *count;
    HK_TRY(hk_read_number(object, name, &number));
    if (!(number >= 0 && number <= INT64_MAX) || number != (uint64_t)number)
        return hk_fail(HIST_ERROR_FORMAT, "%s is %s, not a whole number from 0 to 2^63 - 1", name,
                       hk_digits((double)number).text);
    *count = (uint64_t)number;
    return HIST_OK;
}

hist_status hk_read_flag(hid_t object, const char *name, bool *flag) {
    long double number = *flag;
    HK_TRY(hk_read_number(object, name, &number));
    if (number != 0 && number != 1)
        return hk_fail(HIST_ERROR_FORMAT, "%s is %s, not a Boolean", name,
                       hk_digits((double)number).text);
    *flag = number == 1;
    return HIST_OK;
}
