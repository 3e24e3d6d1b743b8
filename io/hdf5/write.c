/* Writing datasets and attributes, so that a checksum covers every byte of them. */
#include "io/hdf5/draft.h"

/* HDF5's default chunk cache holds one of these. */
enum { CHUNK_BYTES = 1 << 20 };

hist_status hk_create_group(hid_t parent, const char *name, hid_t *group) {
    if (hk_is_draft(parent))
        return hk_draft_group(parent, name, group);
    *group = H5Gcreate2(parent, name, hk_h5.link, hk_h5.group, H5P_DEFAULT);
    return hk_write_ok(*group, name);
}

hist_status hk_make_reference(hid_t object, hobj_ref_t *reference) {
    if (!hk_is_draft(object))
        return hk_write_ok(H5Rcreate(reference, object, ".", H5R_OBJECT, -1), "a reference");
    *reference = hk_draft_reference(object);
    return HIST_OK;
}

hist_status hk_create_dataset(hid_t group, const char *name, hid_t type, int rank,
                              const hsize_t *shape, hid_t creation, hid_t *dataset) {
    HK_TRY(hk_decline_unless(!hk_is_draft(group)));
    HK_ID space = H5Screate_simple(rank, shape, NULL);
    *dataset = H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    return hk_write_ok(*dataset, name);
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
    hid_t creation = H5Pcopy(hk_h5.compact);
    H5Pset_chunk(creation, rank, chunk);
    /* The compact layout allocates early, which would give room to chunks that are never written.
     */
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
    /* Closing the dataset would also write the last chunk, but would not report a failure. */
    return hk_write_ok(H5Dflush(dataset), name);
}

hist_status hk_write_dataset(hid_t group, const char *name, hid_t type, int rank,
                             const hsize_t *shape, const void *data) {
    if (hk_is_draft(group))
        return hk_draft_dataset(group, name, type, rank, shape, data);
    size_t item_bytes = H5Tget_size(type), bytes = item_bytes;
    for (int d = 0; d < rank; d++)
        bytes *= shape[d];
    hsize_t chunk[HIST_MAX_AXES];
    hk_choose_chunk(item_bytes, rank, shape, chunk);
    HK_ID large = bytes > HK_HEADER_BYTES ? hk_chunked(rank, chunk, false) : 0;
    HK_ID dataset = 0;
    HK_TRY(
        hk_create_dataset(group, name, type, rank, shape, large ? large : hk_h5.compact, &dataset));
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
    return hk_write_attribute(object, name, hk_h5.boolean, 0, NULL, &flag);
}
