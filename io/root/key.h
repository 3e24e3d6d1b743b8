/* A record is a key and a payload. The key says what the payload is and where the record lies, and
 * its directory has a copy of it. */
#ifndef HK_ROOT_KEY_H
#define HK_ROOT_KEY_H

#include "io/root/bytes.h"

enum {
    HK_SHORTEST_KEY = 29,
    HK_LARGEST_OBJECT = (1 << 30) - 2, /* ROOT counts an object's bytes in 30 bits */
    HK_LAST_SHORT_SEEK = 2000000000,   /* beyond this, ROOT writes offsets in 64 bits */
    HK_LONG_SEEKS = 1000               /* added to the version of a structure with 64-bit offsets */
};

typedef struct hk_tkey {
    uint64_t seek, directory; /* where the record lies, and its directory's */
    uint32_t size;            /* of the whole record */
    uint32_t plain_size;      /* of the payload, decompressed */
    uint32_t date;
    /* Where the payload starts. Objects refer to each other by offsets from the record's start, so
     * this cannot change once they are encoded. */
    uint16_t length;
    uint16_t cycle;
    const char *class_name, *name, *title; /* one allocation, if the key was read */
} hk_tkey;

/* Leaves the class, name and title in `texts`. Returns false if the bytes cannot be a key. */
bool hk_root_parse_key(hk_cursor *in, hk_tkey *key, hk_span texts[3]);
/* These two give a key that owns its texts, to be freed with hk_root_free_key. */
hist_status hk_root_read_key(hk_cursor *in, hk_tkey *key);
hist_status hk_root_copy_key(const hk_tkey *key, hk_tkey *copy);
void hk_root_free_key(hk_tkey *key);

size_t hk_root_key_length(const hk_tkey *key, bool long_seeks);
/* Appends a key for a directory's list. */
void hk_root_append_key(hk_buffer *out, const hk_tkey *key);
/* Appends a key for the start of a record: exactly key->length bytes. */
void hk_root_append_header(hk_buffer *out, const hk_tkey *key);
/* Appends a whole record, which has no place in a file yet. The key gives its texts and length. */
hist_status hk_root_append_record(hk_buffer *out, hk_tkey key, hk_span plain, int compression);

#endif
