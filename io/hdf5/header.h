/* A shortcut for loads and merges: small histograms, read straight from their HDF5 object headers.
 *
 * Idea: libhdf5 spends tens of microseconds to open a dataset, however small, and that is nearly
 * all the time of a merge. But the small datasets that we write lie inside their object headers,
 * which take one read and one checksum each.
 *
 * Why it is safe: it knows only the plainest form of each header message, and declines any other
 * form and a wrong checksum. The caller then starts over with libhdf5, which reports any damage.
 * The encodings are those of the HDF5 File Format Specification, version 3.0, part IV. */
#ifndef HK_HEADER_H
#define HK_HEADER_H

#include "io/hdf5/h5.h"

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

/* What a file holds for a text of variable length. */
enum { HK_HEAP_ID_BYTES = 16 };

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

/* A link, whose data is an address; an attribute; or the array of a dataset. */
typedef struct hk_header_entry {
    hk_bytes name, type, space, data;
} hk_header_entry;

enum { HK_HEADER_CHUNKS = 32 /* more than any header of ours has */ };

struct hk_header {
    hk_disk *disk; /* NULL while it is not in use */
    bool is_group;
    size_t n_chunks, n_links, n_attributes;
    hk_header_entry dataset;
    uint8_t *chunks[HK_HEADER_CHUNKS]; /* NULL for one that is in the disk's buffer */
    hk_header_entry links[HK_COMPACT_LINKS], attributes[HK_COMPACT_ATTRIBUTES];
};

/* Both set *header, which the caller frees even on failure. */
hist_status hk_read_header(hk_disk *disk, uint64_t address, hk_header **header);
hist_status hk_read_child(const hk_header *parent, const char *name, hk_header **header);
void hk_free_header(hk_header *header);

/* NULL if there is none. */
const hk_header_entry *hk_find_link(const hk_header *header, const char *name);
const hk_header_entry *hk_find_attribute(const hk_header *header, const char *name);
/* Describes an array whose bytes stay in the header. */
hist_status hk_decode_array(const hk_header_entry *entry, hk_array *array);

/* False if the object header there has an attribute with less data than its shape needs, for which
 * libhdf5 1.10 would take the bytes that follow. */
bool hk_is_sound_header(hk_disk *disk, uint64_t address);

uint32_t hk_header_checksum(const uint8_t *bytes, size_t n);

#endif
