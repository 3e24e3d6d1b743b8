/* Texts of one fixed length have HDF5's checksums, but all take the room of the longest. Where that
 * is mostly padding they get variable lengths, and a checksum of our own. */
#include "io/layouts/texts.h"

#include "io/hdf5/draft.h"
#include "io/hdf5/header.h"

static const char CHECKSUM[] = "histkit_text_checksum";
enum { BYTES_BESIDE_TEXT = 40 /* of variable length: its reference and its header in the heap */ };

static uint64_t checksum_of(const char *const *texts, size_t n) {
    uint64_t sum = 0;
    for (size_t i = 0, word = 0; i < n; word += strlen(texts[i++]) / sizeof sum + 1)
        sum += hk_checksum(texts[i], strlen(texts[i]), word);
    return sum & INT64_MAX;
}

hist_status hk_write_texts(hid_t group, const char *name, const char *const *texts, size_t n) {
    size_t padded = n * hk_longest((char *const *)texts, n), unpadded = n * BYTES_BESIDE_TEXT;
    for (size_t i = 0; i < n; i++)
        unpadded += strlen(texts[i]);
    if (padded <= HK_HEADER_BYTES || padded <= 2 * unpadded)
        return hk_write_strings(group, name, (char *const *)texts, n);
    HK_TRY(hk_require(!hk_is_draft(group)));
    HK_ID type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    HK_ID creation = H5Pcopy(hk_lists.compact);
    H5Pset_layout(creation, H5D_CONTIGUOUS);
    HK_ID space = H5Screate_simple(1, &(hsize_t){n}, NULL);
    HK_ID dataset = H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    HK_TRY(hk_write_ok(dataset, name));
    HK_TRY(hk_write_ok(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, texts), name));
    HK_TRY(hk_write_count(dataset, CHECKSUM, checksum_of(texts, n)));
    return hk_write_ok(H5Dflush(dataset), name);
}

hist_status hk_read_texts(const hk_array *array, char ***texts) {
    HK_TRY(hk_read_strings(array, texts));
    if (!array->id)
        return HIST_OK;
    uint64_t found = checksum_of((const char *const *)*texts, array->n), stored = found;
    HK_TRY(hk_read_count((hk_object){.id = array->id}, CHECKSUM, &stored));
    if (stored != found)
        return hk_fail(HIST_ERROR_FORMAT, "%s is damaged: it does not match its attribute %s",
                       array->name, CHECKSUM);
    return HIST_OK;
}
