/* Version 2 object headers: their chunks, and the messages in them. */
#include "io/hdf5/header.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "io/hdf5/disk.h"

enum {
    /* More than any header of ours has. */
    MAX_CHUNKS = 32,
    MAX_CHUNK_BYTES = 1 << 20,
    FIRST_READ_BYTES = 1000, /* holds most headers whole, and is still a fast allocation */
    CHECKSUM_BYTES = 4,
    POOL_HEADERS = 16 /* more than a reader has open at once */
};

/* A link, with its address as the data, or an attribute. */
typedef struct member {
    hk_bytes name, type, space, data;
} member;

struct hk_header {
    hk_disk *disk; /* NULL while it is free */
    bool is_group;
    size_t n_chunks, n_links, n_attributes;
    member dataset;
    uint8_t *chunks[MAX_CHUNKS]; /* NULL for one that is in the disk's buffer */
    member links[HK_COMPACT_LINKS], attributes[HK_COMPACT_ATTRIBUTES];
};

/* Under the HDF5 lock. They are too large for malloc to be fast. */
static hk_header pool[POOL_HEADERS];

bool hk_has_plain_headers(const hk_h5_file *file) {
    HK_ID creation = H5Fget_create_plist(file->id);
    hsize_t user_block;
    size_t address_bytes, length_bytes;
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && file->disk && !file->disk->writer &&
           H5Pget_userblock(creation, &user_block) >= 0 && user_block == 0 &&
           H5Pget_sizes(creation, &address_bytes, &length_bytes) >= 0 && address_bytes == 8 &&
           length_bytes == 8;
}

/* Up to n bytes, which last as long as the header. */
static hist_status read_chunk(hk_header *header, uint64_t address, size_t n, hk_bytes *chunk) {
    HK_TRY(hk_require(header->n_chunks < MAX_CHUNKS && n <= MAX_CHUNK_BYTES));
    HK_TRY(hk_require(address < header->disk->size && n > 0));
    n = n < header->disk->size - address ? n : header->disk->size - address;
    *chunk = (hk_bytes){hk_disk_view(header->disk, address), n, false};
    if (chunk->at) {
        header->chunks[header->n_chunks++] = NULL;
        return HIST_OK;
    }
    uint8_t *bytes = malloc(n);
    if (!bytes)
        return hk_fail(HIST_ERROR_MEMORY, "out of memory for an object header");
    header->chunks[header->n_chunks++] = bytes;
    *chunk = (hk_bytes){bytes, n, false};
    return hk_require(hk_disk_read(header->disk, address, n, bytes));
}

static inline bool take_signature(hk_bytes *chunk, const char *signature) {
    hk_bytes found = hk_take_bytes(chunk, strlen(signature));
    return !found.overrun && memcmp(found.at, signature, strlen(signature)) == 0;
}

static hist_status add_link(hk_header *header, hk_bytes body) {
    enum { LENGTH_SIZE = 0x03, HAS_ENCODING = 0x10 };
    uint64_t version = hk_take_number(&body, 1), flags = hk_take_number(&body, 1);
    /* Other flags mean a soft or an external link, or a creation order. */
    HK_TRY(hk_require(version == 1 && !(flags & ~(LENGTH_SIZE | HAS_ENCODING)) &&
                      header->n_links < HK_COMPACT_LINKS));
    hk_take_bytes(&body, flags & HAS_ENCODING ? 1 : 0);
    member *link = &header->links[header->n_links++];
    link->name = hk_take_bytes(&body, hk_take_number(&body, 1U << (flags & LENGTH_SIZE)));
    link->data = hk_take_bytes(&body, 8);
    return hk_require(!body.overrun);
}

static hist_status add_attribute(hk_header *header, hk_bytes body) {
    uint64_t version = hk_take_number(&body, 1), flags = hk_take_number(&body, 1);
    size_t name_bytes = hk_take_number(&body, 2), type_bytes = hk_take_number(&body, 2);
    size_t space_bytes = hk_take_number(&body, 2);
    HK_TRY(hk_require(version == 3 && flags == 0 && name_bytes > 0 &&
                      header->n_attributes < HK_COMPACT_ATTRIBUTES));
    hk_take_bytes(&body, 1); /* the name's encoding */
    member *attribute = &header->attributes[header->n_attributes++];
    attribute->name = hk_take_bytes(&body, name_bytes - 1);
    HK_TRY(hk_require(hk_take_number(&body, 1) == 0)); /* its NUL */
    attribute->type = hk_take_bytes(&body, type_bytes);
    attribute->space = hk_take_bytes(&body, space_bytes);
    attribute->data = body;
    return hk_require(!body.overrun);
}

static hist_status add_layout(hk_header *header, hk_bytes body) {
    uint64_t version = hk_take_number(&body, 1), layout = hk_take_number(&body, 1);
    header->dataset.data = hk_take_bytes(&body, hk_take_number(&body, 2));
    return hk_require((version == 3 || version == 4) && layout == H5D_COMPACT && !body.overrun);
}

/* Version 0, no creation order, and no heap: so all the links or attributes are in the header. */
static hist_status check_compact(hk_bytes body) {
    return hk_require(hk_take_number(&body, 2) == 0 && hk_take_number(&body, 8) == UINT64_MAX);
}

static hist_status add_messages(hk_header *header, hk_bytes chunk, size_t start, size_t size);

static hist_status add_continuation(hk_header *header, hk_bytes body) {
    uint64_t address = hk_take_number(&body, 8), size = hk_take_number(&body, 8);
    hk_bytes chunk;
    HK_TRY(read_chunk(header, address, size, &chunk));
    hk_bytes rest = chunk;
    HK_TRY(hk_require(take_signature(&rest, "OCHK")));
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
        return hk_require(type == HK_NOTHING || type == HK_FILL_VALUE || type == HK_GROUP_INFO);
    }
}

/* Of the chunk's `size` bytes, the messages lie between `start` and the checksum. */
static hist_status add_messages(hk_header *header, hk_bytes chunk, size_t start, size_t size) {
    enum { MESSAGE_PREFIX_BYTES = 4, SHARED = 0x02 };
    HK_TRY(hk_require(size >= start + CHECKSUM_BYTES && size <= chunk.left));
    hk_bytes covered = hk_take_bytes(&chunk, size - CHECKSUM_BYTES), messages = covered;
    HK_TRY(hk_require(hk_header_checksum(covered.at, covered.left) ==
                      hk_take_number(&chunk, CHECKSUM_BYTES)));
    hk_take_bytes(&messages, start);
    while (messages.left >= MESSAGE_PREFIX_BYTES) {
        uint64_t type = hk_take_number(&messages, 1), body_bytes = hk_take_number(&messages, 2);
        uint64_t flags = hk_take_number(&messages, 1);
        hk_bytes body = hk_take_bytes(&messages, body_bytes);
        HK_TRY(hk_require(!body.overrun && !(flags & SHARED)));
        HK_TRY(add_message(header, type, body));
    }
    return HIST_OK;
}

/* Only what is read before it is set: the rest is large. */
static void clear(hk_header *header, hk_disk *disk) {
    header->disk = disk;
    header->is_group = false;
    header->n_chunks = header->n_links = header->n_attributes = 0;
    header->dataset.type = header->dataset.space = header->dataset.data = (hk_bytes){0};
}

hist_status hk_read_header(hk_disk *disk, uint64_t address, hk_header **header) {
    enum { LENGTH_SIZE = 0x03, HAS_PHASE_CHANGE = 0x10 };
    for (*header = pool; (*header)->disk && *header < pool + POOL_HEADERS - 1;)
        ++*header;
    if ((*header)->disk) {
        *header = NULL;
        return hk_decline();
    }
    clear(*header, disk);
    hk_bytes chunk;
    HK_TRY(read_chunk(*header, address, FIRST_READ_BYTES, &chunk));
    hk_bytes rest = chunk;
    HK_TRY(hk_require(take_signature(&rest, "OHDR\2")));
    uint64_t flags = hk_take_number(&rest, 1);
    hk_take_bytes(&rest, flags & HAS_PHASE_CHANGE ? 4 : 0);
    uint64_t message_bytes = hk_take_number(&rest, 1U << (flags & LENGTH_SIZE));
    HK_TRY(hk_require(!(flags & ~(LENGTH_SIZE | HAS_PHASE_CHANGE)) && !rest.overrun &&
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

bool hk_is_sound_header(hk_disk *disk, uint64_t address) {
    HK_OBJECT(object);
    if (hk_read_header(disk, address, &object.header) != HIST_OK)
        return true;
    for (size_t i = 0; i < object.header->n_attributes; i++) {
        const member *m = &object.header->attributes[i];
        if (hk_is_short(m->type, m->space, m->data))
            return false;
    }
    return true;
}

/* Names are short and mostly differ at once, so this loop beats strlen and memcmp. */
static bool is_named(const member *m, const char *name) {
    for (size_t i = 0; i < m->name.left; i++)
        if (!name[i] || m->name.at[i] != (uint8_t)name[i])
            return false;
    return !name[m->name.left];
}

static const member *find(const member *members, size_t n, const char *name) {
    for (const member *m = members; m < members + n; m++)
        if (is_named(m, name))
            return m;
    return NULL;
}

hist_status hk_read_header_at(const hk_header *parent, uint64_t address, hk_header **header) {
    return hk_read_header(parent->disk, address, header);
}

hist_status hk_read_child(const hk_header *parent, const char *name, hk_header **header) {
    const member *link = find(parent->links, parent->n_links, name);
    if (!link)
        return hk_decline();
    hk_bytes address = link->data;
    return hk_read_header(parent->disk, hk_take_number(&address, 8), header);
}

bool hk_header_is_group(const hk_header *header) {
    return header->is_group;
}

size_t hk_header_n_links(const hk_header *header) {
    return header->n_links;
}

hk_bytes hk_header_link_name(const hk_header *header, size_t i) {
    return header->links[i].name;
}

bool hk_header_has_link(const hk_header *header, const char *name) {
    return find(header->links, header->n_links, name);
}

bool hk_header_has_attribute(const hk_header *header, const char *name) {
    return find(header->attributes, header->n_attributes, name);
}

const char *hk_header_attribute_name(const hk_header *header, size_t i) {
    return i < header->n_attributes ? (const char *)header->attributes[i].name.at : NULL;
}

hist_status hk_header_attribute(const hk_header *header, const char *name, hk_array *array) {
    const member *m = find(header->attributes, header->n_attributes, name);
    return m ? hk_decode_array(m->type, m->space, m->data, array) : hk_decline();
}

hist_status hk_header_dataset(const hk_header *header, hk_array *array) {
    const member *m = &header->dataset;
    return m->data.at ? hk_decode_array(m->type, m->space, m->data, array) : hk_decline();
}
