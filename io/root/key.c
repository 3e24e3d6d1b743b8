#include "io/root/key.h"

#include "io/root/compression.h"

enum { KEY_VERSION = 4 };

bool hk_root_parse_key(hk_cursor *in, hk_tkey *key, hk_span texts[3]) {
    *key = (hk_tkey){.size = (uint32_t)hk_next_be(in, 4)};
    size_t seek_size = hk_next_be(in, 2) > HK_LONG_SEEKS ? 8 : 4;
    key->plain_size = (uint32_t)hk_next_be(in, 4);
    key->date = (uint32_t)hk_next_be(in, 4);
    key->length = (uint16_t)hk_next_be(in, 2);
    /* A minus sign only protects the cycle from TDirectory::Purge. */
    key->cycle = (uint16_t)abs((int16_t)hk_next_be(in, 2));
    key->seek = hk_next_be(in, seek_size);
    key->directory = hk_next_be(in, seek_size);
    for (int i = 0; i < 3; i++)
        texts[i] = hk_next_string(in);
    return !in->overrun && key->length >= HK_SHORTEST_KEY && key->length <= key->size &&
           key->size <= INT32_MAX;
}

static hist_status own_texts(hk_tkey *key, const hk_span texts[3]) {
    char *at = NULL;
    key->class_name = NULL;
    HK_TRY(hk_resize(&at, texts[0].n + texts[1].n + texts[2].n + 3, 1));
    const char **fields[] = {&key->class_name, &key->name, &key->title};
    for (int i = 0; i < 3; i++) {
        *fields[i] = at;
        at = mempcpy(at, texts[i].bytes, texts[i].n);
        *at++ = '\0';
    }
    return HIST_OK;
}

hist_status hk_root_read_key(hk_cursor *in, hk_tkey *key) {
    hk_span texts[3];
    if (!hk_root_parse_key(in, key, texts) || !texts[0].n ||
        texts[0].n + texts[1].n + texts[2].n > INT16_MAX)
        return hk_damaged("a list of keys has one that makes no sense");
    return own_texts(key, texts);
}

hist_status hk_root_copy_key(const hk_tkey *key, hk_tkey *copy) {
    *copy = *key;
    return own_texts(copy, (hk_span[]){hk_span_over(key->class_name), hk_span_over(key->name),
                                       hk_span_over(key->title)});
}

void hk_root_free_key(hk_tkey *key) {
    free((char *)key->class_name);
}

size_t hk_root_key_length(const hk_tkey *key, bool long_seeks) {
    const size_t sizes[] = {strlen(key->class_name), strlen(key->name), strlen(key->title)};
    size_t length = HK_SHORTEST_KEY + (long_seeks ? 8 : 0);
    for (int i = 0; i < 3; i++)
        length += sizes[i] + (sizes[i] < HK_LONG_STRING ? 0 : 4);
    return length;
}

static void append(hk_buffer *out, const hk_tkey *key, bool long_seeks) {
    hk_append_be(out, key->size, 4);
    hk_append_be(out, KEY_VERSION + (long_seeks ? HK_LONG_SEEKS : 0), 2);
    hk_append_be(out, key->plain_size, 4);
    hk_append_be(out, key->date, 4);
    hk_append_be(out, key->length, 2);
    hk_append_be(out, key->cycle, 2);
    hk_append_be(out, key->seek, long_seeks ? 8 : 4);
    hk_append_be(out, key->directory, long_seeks ? 8 : 4);
    hk_append_string(out, key->class_name);
    hk_append_string(out, key->name);
    hk_append_string(out, key->title);
}

static bool has_room_for_long_seeks(const hk_tkey *key) {
    return key->length >= hk_root_key_length(key, true);
}

/* A record that was copied beyond 2 GB may have no room for long offsets in its own key. Readers
 * use the directory's copy of the key, so that copy always gets them. */
void hk_root_append_key(hk_buffer *out, const hk_tkey *key) {
    append(out, key,
           has_room_for_long_seeks(key) || key->seek > HK_LAST_SHORT_SEEK ||
               key->directory > HK_LAST_SHORT_SEEK);
}

void hk_root_append_header(hk_buffer *out, const hk_tkey *key) {
    size_t end = out->n + key->length;
    append(out, key, has_room_for_long_seeks(key));
    if (out->n < end)
        hk_append_zeros(out, end - out->n);
    else
        out->n = end;
}

hist_status hk_root_append_record(hk_buffer *out, hk_tkey key, hk_span plain, int compression) {
    if (plain.n > HK_LARGEST_OBJECT)
        return hk_fail(HIST_ERROR_VALUE, "its %zu bytes are past ROOT's limit of 1 GiB", plain.n);
    size_t start = out->n;
    key.plain_size = (uint32_t)plain.n;
    hk_root_append_header(out, &key);
    HK_TRY(hk_root_compress(plain, compression, out));
    hk_store_be(out->bytes + start, out->n - start, 4);
    return HIST_OK;
}
