/* Text in datasets and attributes.
 *
 * Strings of one fixed length are covered by HDF5's checksums, but all take the room of the
 * longest. Where that is mostly padding they get variable lengths, and a checksum of our own. */
#include <sys/param.h>

#include "io/hdf5/draft.h"

static const char CHECKSUM[] = "histkit_text_checksum";

static uint64_t checksum_of(const char *const *strings, size_t n) {
    uint64_t sum = 0;
    for (size_t i = 0, word = 0; i < n; word += strlen(strings[i++]) / sizeof sum + 1)
        sum += hk_checksum(strings[i], strlen(strings[i]), word);
    return sum & INT64_MAX;
}

/* ---- Reading ---- */

static hist_status check_length(const hk_array *array, size_t length) {
    if (length > HK_HEADER_BYTES)
        return hk_fail(HIST_ERROR_FORMAT, "%s has text of %zu bytes, past the limit of %d",
                       array->name, length, HK_HEADER_BYTES);
    return HIST_OK;
}

static hist_status read_fixed(const hk_array *array, char ***strings) {
    size_t width = array->item_bytes;
    HK_TRY(check_length(array, width));
    HK_FREED char *table = hk_alloc(array->n, width);
    *strings = table ? hk_alloc(array->n, sizeof **strings + width + 1) : NULL;
    if (!*strings)
        return HIST_ERROR_MEMORY;
    /* Unconverted, since their checksum covers them as they are stored. */
    HK_TRY(hk_read_array(array, array->type, table));
    bool space_padded = array->id && H5Tget_strpad(array->type) == H5T_STR_SPACEPAD;
    for (size_t i = 0; i < array->n; i++) {
        size_t length = width;
        while (space_padded && length && table[i * width + length - 1] == ' ')
            length--;
        char *copy = (char *)(*strings + array->n) + i * (width + 1);
        (*strings)[i] = memcpy(copy, table + i * width, length);
    }
    return HIST_OK;
}

/* From libhdf5's separate allocations, among which NULL stands for "". */
static hist_status copy_variable(const hk_array *array, char *const *theirs, char ***strings) {
    size_t bytes = array->n * (sizeof *theirs + 1);
    for (size_t i = 0; i < array->n; i++) {
        size_t length = theirs[i] ? strlen(theirs[i]) : 0;
        HK_TRY(check_length(array, length));
        bytes += length;
    }
    *strings = hk_alloc(bytes, 1);
    if (!*strings)
        return HIST_ERROR_MEMORY;
    char *end = (char *)(*strings + array->n);
    for (size_t i = 0; i < array->n; i++) {
        (*strings)[i] = end;
        end = stpcpy(end, theirs[i] ? theirs[i] : "") + 1;
    }
    return HIST_OK;
}

static hist_status read_variable(const hk_array *array, char ***strings) {
    HK_FREED char **theirs = hk_alloc(array->n, sizeof *theirs);
    if (!theirs)
        return HIST_ERROR_MEMORY;
    HK_TRY(hk_read_array(array, array->type, theirs));
    hist_status status = copy_variable(array, theirs, strings);
    for (size_t i = 0; i < array->n; i++)
        H5free_memory(theirs[i]);
    if (status || array->attribute)
        return status;
    uint64_t found = checksum_of((const char *const *)*strings, array->n), stored = found;
    HK_TRY(hk_read_count((hk_object){.id = array->id}, CHECKSUM, &stored));
    if (stored != found)
        return hk_fail(HIST_ERROR_FORMAT, "%s is damaged: it does not match its attribute %s",
                       array->name, CHECKSUM);
    return HIST_OK;
}

hist_status hk_read_strings(const hk_array *array, char ***strings) {
    if (array->kind != H5T_STRING)
        return hk_fail(HIST_ERROR_FORMAT, "%s does not hold strings", array->name);
    return array->id && H5Tis_variable_str(array->type) > 0 ? read_variable(array, strings)
                                                            : read_fixed(array, strings);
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
    HK_FREED char **strings = NULL;
    HK_TRY(hk_read_strings(&array, &strings));
    return hk_set_text(text, strings[0]);
}

/* ---- Writing ---- */

static hid_t fixed_type(size_t width, H5T_str_t padding) {
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, width);
    H5Tset_cset(type, H5T_CSET_UTF8);
    H5Tset_strpad(type, padding);
    return type;
}

hist_status hk_write_text(hid_t object, const char *name, const char *text) {
    if (!text)
        return HIST_OK;
    /* As FHist.jl writes text: the type says that a NUL ends it, but has no room for one. */
    HK_ID type = *text ? fixed_type(strlen(text), H5T_STR_NULLTERM) : H5Tcopy(H5T_C_S1);
    return hk_write_attribute(object, name, type, 0, NULL, text);
}

hist_status hk_write_word(hid_t object, const char *name, const char *word) {
    return hk_is_draft(object)
               ? hk_draft_word(object, name, word)
               : hk_write_attribute(object, name, hk_h5.variable_text, 0, NULL, &word);
}

static hist_status write_fixed(hid_t group, const char *name, const char *const *strings, size_t n,
                               size_t width) {
    HK_FREED char *table = hk_alloc(n, width);
    if (!table)
        return HIST_ERROR_MEMORY;
    for (size_t i = 0; i < n; i++)
        strncpy(table + i * width, strings[i], width);
    HK_ID type = fixed_type(width, H5T_STR_NULLPAD);
    return hk_write_dataset(group, name, type, 1, &(hsize_t){n}, table);
}

static hist_status write_variable(hid_t group, const char *name, const char *const *strings,
                                  size_t n) {
    hid_t type = hk_h5.variable_text;
    HK_ID creation = H5Pcopy(hk_h5.compact);
    H5Pset_layout(creation, H5D_CONTIGUOUS);
    HK_ID dataset = 0;
    HK_TRY(hk_create_dataset(group, name, type, 1, &(hsize_t){n}, creation, &dataset));
    HK_TRY(hk_write_ok(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, strings), name));
    HK_TRY(hk_write_count(dataset, CHECKSUM, checksum_of(strings, n)));
    return hk_write_ok(H5Dflush(dataset), name);
}

hist_status hk_write_strings(hid_t group, const char *name, const char *const *strings, size_t n) {
    enum { VARIABLE_OVERHEAD = 40 /* a string's reference, and its header in the heap */ };
    size_t width = 1, unpadded = n * VARIABLE_OVERHEAD;
    for (size_t i = 0; i < n; i++) {
        width = MAX(width, strlen(strings[i]));
        unpadded += strlen(strings[i]);
    }
    bool mostly_padding = n * width > HK_HEADER_BYTES && n * width > 2 * unpadded;
    return mostly_padding ? write_variable(group, name, strings, n)
                          : write_fixed(group, name, strings, n, width);
}
