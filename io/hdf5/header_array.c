/* The types and shapes of arrays in object headers. */
#include "io/hdf5/header.h"

/* A datatype message after its first byte, which holds the class and a version. */
#define DOUBLE "\x20\x3f\0\x08\0\0\0\0\0\x40\0\x34\x0b\0\x34\xff\x03\0\0"
#define INT64 "\x08\0\0\x08\0\0\0\0\0\x40\0"
#define INT8 "\x08\0\0\x01\0\0\0\0\0\x08\0"
#define BITS8 "\0\0\0\x01\0\0\0\0\0\x08\0"
#define TWO_NAMES_IN_A_BYTE "\x02\0\0\x01\0\0\0"
#define OBJECT_REFERENCE "\0\0\0\x08\0\0\0"

/* Inline, so that each comparison has a known length. */
static inline __attribute__((always_inline)) bool take_type(hk_bytes *type, H5T_class_t kind,
                                                            const char *rest, size_t n) {
    hk_bytes after = *type;
    uint64_t first = hk_take_number(&after, 1);
    hk_bytes found = hk_take_bytes(&after, n);
    if (after.overrun || first >> 4 > 3 || (H5T_class_t)(first & 0xf) != kind ||
        memcmp(found.at, rest, n) != 0)
        return false;
    *type = after;
    return true;
}
#define TAKE_TYPE(type, kind, rest) take_type(type, kind, rest, sizeof(rest) - 1)

static bool set_type(hk_array *array, H5T_class_t kind, hid_t type, size_t item_bytes) {
    array->kind = kind;
    array->type = type;
    array->item_bytes = item_bytes;
    return item_bytes > 0;
}

static bool decode_type(hk_bytes type, hk_bytes data, hk_array *array) {
    if (TAKE_TYPE(&type, H5T_FLOAT, DOUBLE))
        return set_type(array, H5T_FLOAT, H5T_NATIVE_DOUBLE, 8);
    if (TAKE_TYPE(&type, H5T_INTEGER, INT64))
        return set_type(array, H5T_INTEGER, H5T_NATIVE_INT64, 8);
    if (TAKE_TYPE(&type, H5T_BITFIELD, BITS8))
        return set_type(array, H5T_BITFIELD, H5T_NATIVE_B8, 1);
    if (TAKE_TYPE(&type, H5T_REFERENCE, OBJECT_REFERENCE))
        return set_type(array, H5T_REFERENCE, H5T_STD_REF_OBJ, 8);
    /* h5py's Boolean, whose 0 or 1 reads the same as bits. */
    if (TAKE_TYPE(&type, H5T_ENUM, TWO_NAMES_IN_A_BYTE))
        return TAKE_TYPE(&type, H5T_INTEGER, INT8) && hk_take_number(&data, 1) <= 1 &&
               set_type(array, H5T_BITFIELD, H5T_NATIVE_B8, 1);
    uint64_t kind = hk_take_number(&type, 1) & 0xf, padding = hk_take_number(&type, 3) & 0xf;
    return kind == H5T_STRING && padding <= H5T_STR_NULLPAD &&
           set_type(array, H5T_STRING, 0, hk_take_number(&type, 4));
}

static bool decode_space(hk_bytes space, hk_array *array) {
    uint64_t version = hk_take_number(&space, 1), rank = hk_take_number(&space, 1);
    hk_take_bytes(&space, 1); /* whether largest sizes follow the sizes */
    uint64_t kind = hk_take_number(&space, 1);
    if (version != 2 || rank > HIST_MAX_AXES || kind != (rank ? H5S_SIMPLE : H5S_SCALAR))
        return false;
    array->rank = (int)rank;
    array->n = 1;
    for (size_t i = 0; i < rank; i++) {
        array->shape[i] = hk_take_number(&space, 8);
        if (__builtin_mul_overflow(array->n, array->shape[i], &array->n))
            return false;
    }
    return !space.overrun;
}

hist_status hk_decode_array(const hk_header_entry *entry, hk_array *array) {
    array->bytes = entry->data.at;
    return hk_decline_unless(array->bytes && decode_type(entry->type, entry->data, array) &&
                             decode_space(entry->space, array) &&
                             array->n <= entry->data.left / array->item_bytes);
}

/* Whatever its type is, and only if its shape is well formed. */
static bool is_short(hk_header_entry entry) {
    hk_array array;
    hk_take_bytes(&entry.type, 4); /* its class and flags */
    uint64_t item_bytes = hk_take_number(&entry.type, 4);
    return item_bytes && decode_space(entry.space, &array) &&
           array.n > entry.data.left / item_bytes;
}

bool hk_is_sound_header(hk_disk *disk, uint64_t address) {
    HK_OBJECT(object);
    if (hk_read_header(disk, address, &object.header) != HIST_OK)
        return true;
    for (size_t i = 0; i < object.header->n_attributes; i++)
        if (is_short(object.header->attributes[i]))
            return false;
    return true;
}
