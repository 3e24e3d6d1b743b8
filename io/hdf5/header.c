/* Version 2 object headers: their chunks, and the messages in them. */
#include "io/hdf5/header.h"

#include <sys/param.h>

#include "io/hdf5/disk.h"

enum {
    MAX_CHUNK_BYTES = 1 << 20, /* more than any header of ours has */
    FIRST_READ_BYTES = 1000,   /* holds most headers whole, and is still a fast allocation */
    CHECKSUM_BYTES = 4,
    POOL_HEADERS = 16 /* more than a reader has open at once */
};

/* Allocating each of these would slow a merge by a fifth. The HDF5 lock guards them. */
static hk_header pool[POOL_HEADERS];

/* Up to n bytes, which last as long as the header. */
static hist_status read_chunk(hk_header *header, uint64_t address, size_t n, hk_bytes *chunk) {
    HK_TRY(hk_decline_unless(header->n_chunks < HK_HEADER_CHUNKS && n <= MAX_CHUNK_BYTES));
    HK_TRY(hk_decline_unless(address < header->disk->size && n > 0));
    n = MIN(n, header->disk->size - address);
    *chunk = (hk_bytes){hk_disk_view(header->disk, address), n, false};
    uint8_t **copy = &header->chunks[header->n_chunks++];
    *copy = NULL;
    if (chunk->at)
        return HIST_OK;
    HK_TRY(hk_resize(copy, n, 1));
    chunk->at = *copy;
    return hk_decline_unless(hk_disk_read(header->disk, address, n, *copy));
}

static inline bool take_signature(hk_bytes *chunk, const char *signature) {
    hk_bytes found = hk_take_bytes(chunk, strlen(signature));
    return !found.overrun && memcmp(found.at, signature, strlen(signature)) == 0;
}

static hist_status add_link(hk_header *header, hk_bytes body) {
    enum { LENGTH_SIZE = 0x03, HAS_ENCODING = 0x10 };
    uint64_t version = hk_take_number(&body, 1), flags = hk_take_number(&body, 1);
    /* Other flags mean a soft or an external link, or a creation order. */
    HK_TRY(hk_decline_unless(version == 1 && !(flags & ~(LENGTH_SIZE | HAS_ENCODING)) &&
                             header->n_links < HK_COMPACT_LINKS));
    hk_take_bytes(&body, flags & HAS_ENCODING ? 1 : 0);
    hk_header_entry *link = &header->links[header->n_links++];
    link->name = hk_take_bytes(&body, hk_take_number(&body, 1U << (flags & LENGTH_SIZE)));
    link->data = hk_take_bytes(&body, 8);
    return hk_decline_unless(!body.overrun);
}

static hist_status add_attribute(hk_header *header, hk_bytes body) {
    uint64_t version = hk_take_number(&body, 1), flags = hk_take_number(&body, 1);
    size_t name_bytes = hk_take_number(&body, 2), type_bytes = hk_take_number(&body, 2);
    size_t space_bytes = hk_take_number(&body, 2);
    HK_TRY(hk_decline_unless(version == 3 && flags == 0 && name_bytes > 0 &&
                             header->n_attributes < HK_COMPACT_ATTRIBUTES));
    hk_take_bytes(&body, 1); /* the name's encoding */
    hk_header_entry *attribute = &header->attributes[header->n_attributes++];
    attribute->name = hk_take_bytes(&body, name_bytes - 1);
    HK_TRY(hk_decline_unless(hk_take_number(&body, 1) == 0)); /* its NUL */
    attribute->type = hk_take_bytes(&body, type_bytes);
    attribute->space = hk_take_bytes(&body, space_bytes);
    attribute->data = body;
    return hk_decline_unless(!body.overrun);
}

static hist_status add_layout(hk_header *header, hk_bytes body) {
    uint64_t version = hk_take_number(&body, 1), layout = hk_take_number(&body, 1);
    header->dataset.data = hk_take_bytes(&body, hk_take_number(&body, 2));
    return hk_decline_unless((version == 3 || version == 4) && layout == H5D_COMPACT &&
                             !body.overrun);
}

/* Version 0, no creation order, and no heap: so all the links or attributes are in the header. */
static hist_status check_compact(hk_bytes body) {
    return hk_decline_unless(hk_take_number(&body, 2) == 0 &&
                             hk_take_number(&body, 8) == UINT64_MAX);
}

static hist_status add_messages(hk_header *header, hk_bytes chunk, size_t start, size_t size);

static hist_status add_continuation(hk_header *header, hk_bytes body) {
    uint64_t address = hk_take_number(&body, 8), size = hk_take_number(&body, 8);
    hk_bytes chunk;
    HK_TRY(read_chunk(header, address, size, &chunk));
    hk_bytes rest = chunk;
    HK_TRY(hk_decline_unless(take_signature(&rest, "OCHK")));
    return add_messages(header, chunk, chunk.left - rest.left, size);
}

static hist_status add_message(hk_header *header, uint64_t type, hk_bytes body) {
    switch (type) {
    case HK_DATASPACE:
        header->dataset.space = body;
        return HIST_OK;
    case HK_DATATYPE:
        header->dataset.type = body;
        return HIST_OK;
    case HK_LAYOUT:
        return add_layout(header, body);
    case HK_LINK:
        return add_link(header, body);
    case HK_ATTRIBUTE:
        return add_attribute(header, body);
    case HK_LINK_INFO:
        header->is_group = true;
        return check_compact(body);
    case HK_ATTRIBUTE_INFO:
        return check_compact(body);
    case HK_CONTINUATION:
        return add_continuation(header, body);
    default:
        return hk_decline_unless(type == HK_NOTHING || type == HK_FILL_VALUE ||
                                 type == HK_GROUP_INFO);
    }
}

/* Of the chunk's `size` bytes, the messages lie between `start` and the checksum. */
static hist_status add_messages(hk_header *header, hk_bytes chunk, size_t start, size_t size) {
    enum { MESSAGE_PREFIX_BYTES = 4, SHARED = 0x02 };
    HK_TRY(hk_decline_unless(size >= start + CHECKSUM_BYTES && size <= chunk.left));
    hk_bytes covered = hk_take_bytes(&chunk, size - CHECKSUM_BYTES), messages = covered;
    HK_TRY(hk_decline_unless(hk_header_checksum(covered.at, covered.left) ==
                             hk_take_number(&chunk, CHECKSUM_BYTES)));
    hk_take_bytes(&messages, start);
    while (messages.left >= MESSAGE_PREFIX_BYTES) {
        uint64_t type = hk_take_number(&messages, 1), body_bytes = hk_take_number(&messages, 2);
        uint64_t flags = hk_take_number(&messages, 1);
        hk_bytes body = hk_take_bytes(&messages, body_bytes);
        HK_TRY(hk_decline_unless(!body.overrun && !(flags & SHARED)));
        HK_TRY(add_message(header, type, body));
    }
    return HIST_OK;
}

/* Clears only the counts and the dataset, since the struct is large. */
static void clear(hk_header *header, hk_disk *disk) {
    header->disk = disk;
    header->is_group = false;
    header->n_chunks = header->n_links = header->n_attributes = 0;
    header->dataset.type = header->dataset.space = header->dataset.data = (hk_bytes){0};
}

hist_status hk_read_header(hk_disk *disk, uint64_t address, hk_header **header) {
    enum { LENGTH_SIZE = 0x03, HAS_PHASE_CHANGE = 0x10 };
    size_t unused = 0;
    while (unused < POOL_HEADERS && pool[unused].disk)
        unused++;
    HK_TRY(hk_decline_unless(unused < POOL_HEADERS));
    *header = &pool[unused];
    clear(*header, disk);
    hk_bytes chunk;
    HK_TRY(read_chunk(*header, address, FIRST_READ_BYTES, &chunk));
    hk_bytes rest = chunk;
    HK_TRY(hk_decline_unless(take_signature(&rest, "OHDR\2")));
    uint64_t flags = hk_take_number(&rest, 1);
    hk_take_bytes(&rest, flags & HAS_PHASE_CHANGE ? 4 : 0);
    uint64_t message_bytes = hk_take_number(&rest, 1U << (flags & LENGTH_SIZE));
    HK_TRY(hk_decline_unless(!(flags & ~(LENGTH_SIZE | HAS_PHASE_CHANGE)) && !rest.overrun &&
                             message_bytes <= MAX_CHUNK_BYTES));
    size_t start = chunk.left - rest.left, size = start + message_bytes + CHECKSUM_BYTES;
    if (size > chunk.left)
        HK_TRY(read_chunk(*header, address, size, &chunk));
    return add_messages(*header, chunk, start, size);
}

void hk_free_header(hk_header *header) {
    for (size_t i = 0; header && i < header->n_chunks; i++)
        free(header->chunks[i]);
    if (header)
        header->disk = NULL;
}

/* Names are short and mostly differ at once, so this loop beats strlen and memcmp. */
static bool is_named(const hk_header_entry *entry, const char *name) {
    for (size_t i = 0; i < entry->name.left; i++)
        if (!name[i] || entry->name.at[i] != (uint8_t)name[i])
            return false;
    return !name[entry->name.left];
}

static const hk_header_entry *find(const hk_header_entry *entries, size_t n, const char *name) {
    for (const hk_header_entry *entry = entries; entry < entries + n; entry++)
        if (is_named(entry, name))
            return entry;
    return NULL;
}

const hk_header_entry *hk_find_link(const hk_header *header, const char *name) {
    return find(header->links, header->n_links, name);
}

const hk_header_entry *hk_find_attribute(const hk_header *header, const char *name) {
    return find(header->attributes, header->n_attributes, name);
}

hist_status hk_read_child(const hk_header *parent, const char *name, hk_header **header) {
    const hk_header_entry *link = hk_find_link(parent, name);
    if (!link)
        return hk_decline();
    hk_bytes address = link->data;
    return hk_read_header(parent->disk, hk_take_number(&address, 8), header);
}
