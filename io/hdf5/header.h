/* A shortcut for merges: small histograms, read straight from their HDF5 object headers.
 *
 * Idea: libhdf5 spends tens of microseconds to open a dataset, however small, and that is nearly
 * all the time of a merge. But the small datasets that we write lie inside their object headers,
 * which take one read and one checksum each.
 *
 * Why it is safe: it knows only the plainest form of each header message and declines all else,
 * as it does a wrong checksum. The caller then starts over with libhdf5, which has the last word.
 * The encodings are those of the HDF5 File Format Specification, version 3.0, part IV. */
#ifndef HK_HEADER_H
#define HK_HEADER_H

#include <string.h>

#include "io/hdf5/h5.h"

/* Whether the shortcut applies to this file. */
bool hk_has_plain_headers(const hk_h5_file *file);

/* Sets *header, which the caller frees even on failure. */
hist_status hk_read_header(hk_disk *disk, uint64_t address, hk_header **header);
void hk_free_header(hk_header *header);
/* The same for another object of the parent's file. */
hist_status hk_read_header_at(const hk_header *parent, uint64_t address, hk_header **header);
hist_status hk_read_child(const hk_header *parent, const char *name, hk_header **header);

bool hk_header_is_group(const hk_header *header);
size_t hk_header_n_links(const hk_header *header);
bool hk_header_has_link(const hk_header *header, const char *name);
bool hk_header_has_attribute(const hk_header *header, const char *name);
/* NULL after the last. */
const char *hk_header_attribute_name(const hk_header *header, size_t i);
/* These describe an array whose bytes stay in the header. */
hist_status hk_header_attribute(const hk_header *header, const char *name, hk_array *array);
hist_status hk_header_dataset(const hk_header *header, hk_array *array);

#define hk_decline() hk_fail(HIST_ERROR_FORMAT, "not a plain object header")

static inline hist_status hk_require(bool condition) {
    return condition ? HIST_OK : hk_decline();
}

/* ---- For the files that parse and encode headers ---- */

typedef enum hk_message_type {
    HK_NOTHING = 0x00,
    HK_DATASPACE = 0x01,
    HK_LINK_INFO = 0x02,
    HK_DATATYPE = 0x03,
    HK_FILL_VALUE = 0x05,
    HK_LINK = 0x06,
    HK_LAYOUT = 0x08,
    HK_GROUP_INFO = 0x0a,
    HK_ATTRIBUTE = 0x0c,
    HK_CONTINUATION = 0x10,
    HK_ATTRIBUTE_INFO = 0x15,
    HK_REFERENCE_COUNT = 0x16
} hk_message_type;

#define HK_TWO_BYTES(number) (uint8_t)(number), (uint8_t)((number) >> 8)

/* Bytes being parsed. A read past their end gives zeros and sets `overrun`. */
typedef struct hk_bytes {
    const uint8_t *at;
    size_t left;
    bool overrun;
} hk_bytes;

static inline hk_bytes hk_take_bytes(hk_bytes *from, size_t n) {
    from->overrun |= n > from->left;
    if (from->overrun)
        return (hk_bytes){from->at, 0, true};
    from->at += n;
    from->left -= n;
    return (hk_bytes){from->at - n, n, false};
}

/* An integer of up to 8 bytes. The shortcut is taken only on little-endian machines. */
static inline uint64_t hk_take_number(hk_bytes *from, size_t n) {
    hk_bytes bytes = hk_take_bytes(from, n);
    uint64_t number = 0;
    if (!bytes.overrun)
        memcpy(&number, bytes.at, n);
    return number;
}

/* Whether a well-formed type and shape ask for more bytes than `data` has. */
bool hk_is_short(hk_bytes type, hk_bytes space, hk_bytes data);
hk_bytes hk_header_link_name(const hk_header *header, size_t i);
hist_status hk_decode_array(hk_bytes type, hk_bytes space, hk_bytes data, hk_array *array);
uint32_t hk_header_checksum(const uint8_t *bytes, size_t n);

#endif
