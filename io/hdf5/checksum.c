/* A checksum of a chunked dataset's contents, kept in an attribute.
 *
 * A chunk's own Fletcher-32 cannot see that it was zeroed, since that of zeros is zero, nor that it
 * holds another chunk's bytes. This one lies in the dataset's header, whose checksum protects it.
 * It is a sum over the words, so pieces can be taken in any order, and zeros can be skipped. */
#include "io/hdf5/h5.h"

static const char ATTRIBUTE[] = "histkit_checksum";

/* The shifts bring high bits down, since the low bits of a whole number's double are all zero. */
static uint64_t term(uint64_t word, uint64_t position) {
    word = (word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return (word ^ word >> 32) * (2 * position + 1);
}

uint64_t hk_checksum(const void *bytes, size_t n, uint64_t first) {
    uint64_t sum = 0, word;
    size_t whole = n / sizeof word;
    for (size_t i = 0; i < whole; i++) {
        memcpy(&word, (const char *)bytes + i * sizeof word, sizeof word);
        sum += term(word, first + i);
    }
    word = 0;
    memcpy(&word, (const char *)bytes + whole * sizeof word, n % sizeof word);
    return sum + term(word, first + whole);
}

hist_status hk_write_checksum(hid_t dataset, uint64_t checksum) {
    return hk_write_attribute(dataset, ATTRIBUTE, H5T_NATIVE_UINT64, 0, NULL, &checksum);
}

hist_status hk_has_checksum(const hk_array *array, bool *has) {
    *has = false;
    if (!array->id || array->attribute || H5Tis_variable_str(array->type) > 0)
        return HIST_OK;
    return hk_has_attribute((hk_object){.id = array->id}, ATTRIBUTE, has);
}

hist_status hk_check_checksum(const hk_array *array, uint64_t checksum) {
    bool has;
    HK_TRY(hk_has_checksum(array, &has));
    if (!has)
        return HIST_OK;
    HK_ARRAY(attribute);
    HK_TRY(hk_open_attribute((hk_object){.id = array->id}, ATTRIBUTE, &attribute));
    uint64_t stored = ~checksum;
    if (attribute.n == 1)
        HK_TRY(hk_read_array(&attribute, H5T_NATIVE_UINT64, &stored));
    if (stored == checksum)
        return HIST_OK;
    return hk_fail(HIST_ERROR_FORMAT,
                   "%s is damaged: it does not match its checksum (if you changed it on purpose, "
                   "delete its attribute %s)",
                   array->name, ATTRIBUTE);
}
