/* Writing datasets and attributes, so that a checksum covers every byte of them. */
#include <stdlib.h>
#include <string.h>

#include "io/hdf5/draft.h"

/* HDF5's default chunk cache holds one of these. */
enum { CHUNK_BYTES = 1 << 20 };

hist_status hk_create_group(hid_t parent, const char *name, hid_t *group) {
    if (hk_is_draft(parent))
        return hk_draft_group(parent, name, group);
    *group = H5Gcreate2(parent, name, hk_lists.link, hk_lists.group, H5P_DEFAULT);
    return hk_write_ok(*group, name);
}

hist_status hk_make_reference(hid_t parent, const char *name, hobj_ref_t *reference) {
    if (hk_is_draft(parent))
        return hk_draft_reference(parent, name, reference);
    return hk_write_ok(H5Rcreate(reference, parent, name, H5R_OBJECT, -1), name);
}

void hk_choose_chunk(size_t item_bytes, int rank, const hsize_t *shape, hsize_t *chunk) {
    hsize_t room = CHUNK_BYTES / item_bytes;
    for (int i = rank; i-- > 0;) {
        hsize_t pieces = (shape[i] + room - 1) / room;
        chunk[i] = pieces ? (shape[i] + pieces - 1) / pieces : 1;
        room /= chunk[i];
    }
}

hid_t hk_chunked(int rank, const hsize_t *chunk, bool compressed) {
    hid_t creation = H5Pcopy(hk_lists.compact);
    H5Pset_chunk(creation, rank, chunk);
    /* Not the compact layout's, or a chunk that is never written would still take its room. */
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_INCR);
    if (compressed) {
        H5Pset_shuffle(creation);
        H5Pset_deflate(creation, 1);
    }
    H5Pset_fletcher32(creation);
    return creation;
}

hist_status hk_finish_chunks(hid_t dataset, const char *name, uint64_t checksum) {
    HK_TRY(hk_write_checksum(dataset, checksum));
    /* Closing would write the last chunk too, but nobody would hear of a failure. */
    return hk_write_ok(H5Dflush(dataset), name);
}

hist_status hk_write_dataset(hid_t group, const char *name, hid_t type, int rank,
                             const hsize_t *shape, const void *data) {
    if (hk_is_draft(group))
        return hk_draft_dataset(group, name, type, rank, shape, data);
    HK_ID space = H5Screate_simple(rank, shape, NULL);
    size_t item_bytes = H5Tget_size(type);
    size_t bytes = item_bytes * (size_t)H5Sget_simple_extent_npoints(space);
    hsize_t chunk[H5S_MAX_RANK];
    hk_choose_chunk(item_bytes, rank, shape, chunk);
    HK_ID large = bytes > HK_HEADER_BYTES ? hk_chunked(rank, chunk, false) : 0;
    HK_ID dataset = H5Dcreate2(group, name, type, space, H5P_DEFAULT,
                               large ? large : hk_lists.compact, H5P_DEFAULT);
    HK_TRY(hk_write_ok(dataset, name));
    if (bytes == 0)
        return HIST_OK;
    HK_TRY(hk_write_ok(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data), name));
    return large ? hk_finish_chunks(dataset, name, hk_checksum(data, bytes, 0)) : HIST_OK;
}

hist_status hk_write_attribute(hid_t object, const char *name, hid_t type, int rank,
                               const hsize_t *shape, const void *data) {
    if (hk_is_draft(object))
        return hk_draft_attribute(object, name, type, rank, shape, data);
    HK_ID space = H5Screate_simple(rank, shape, NULL);
    HK_ID attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    HK_TRY(hk_write_ok(attribute, name));
    return hk_write_ok(H5Awrite(attribute, type, data), name);
}

hist_status hk_write_count(hid_t object, const char *name, uint64_t count) {
    return hk_write_attribute(object, name, H5T_NATIVE_INT64, 0, NULL, &count);
}

hist_status hk_write_flag(hid_t object, const char *name, bool flag) {
    HK_ID type = H5Tenum_create(H5T_NATIVE_INT8);
    H5Tenum_insert(type, "FALSE", &(int8_t){0});
    H5Tenum_insert(type, "TRUE", &(int8_t){1});
    return hk_write_attribute(object, name, type, 0, NULL, &flag);
}

static hid_t string_type(size_t width, H5T_str_t padding) {
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, width);
    H5Tset_cset(type, H5T_CSET_UTF8);
    H5Tset_strpad(type, padding);
    return type;
}

hist_status hk_write_text(hid_t object, const char *name, const char *text) {
    if (!text)
        return HIST_OK;
    /* FHist's own type: it says that a NUL ends the string, and has no room for one. */
    HK_ID type = string_type(strlen(text), H5T_STR_NULLTERM);
    return hk_write_attribute(object, name, type, 0, NULL, text);
}

size_t hk_longest(char *const *strings, size_t n) {
    size_t longest = 1;
    for (size_t i = 0; i < n; i++)
        if (strings[i] && strlen(strings[i]) > longest)
            longest = strlen(strings[i]);
    return longest;
}

hist_status hk_write_strings(hid_t group, const char *name, char *const *strings, size_t n) {
    size_t width = hk_longest(strings, n);
    char *table = hk_alloc(n, width);
    if (!table)
        return HIST_ERROR_MEMORY;
    for (size_t i = 0; i < n; i++)
        strncpy(table + i * width, strings[i], width);
    HK_ID type = string_type(width, H5T_STR_NULLPAD);
    hist_status status = hk_write_dataset(group, name, type, 1, &(hsize_t){n}, table);
    free(table);
    return status;
}
