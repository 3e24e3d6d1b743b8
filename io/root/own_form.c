/* Merging ROOT files into a ROOT file, with no conversion. What passes to `put` is whole records,
 * then the classes that they use, and last the size of the records. */
#include <xxhash.h>

#include "io/root/file.h"

enum { CACHE_LINE = 64, MOST_PREFETCHED = 2048 };

typedef struct sum {
    hk_item_kind kind;
    hk_tobject *object; /* a histogram, a number, a list, or the streamers */
    hk_tkey key;        /* of the first input */
    hk_buffer records;
    hk_tused used;
    XXH128_hash_t *seen; /* of the notes, or of the inputs' streamer records */
    size_t n_seen;
} sum;

/* ---- Copying ---- */

/* Notes the classes of the objects that a payload points to, and tells if there are any. */
static bool note_classes(hk_span plain, hk_tused *used) {
    size_t before = used->named.n;
    const uint8_t *end = plain.bytes + plain.n;
    for (const uint8_t *at = plain.bytes;
         (at = memmem(at, (size_t)(end - at), "\xff\xff\xff\xff", 4)); at++) {
        const char *name =
            hk_root_class_at(&(hk_tpayload){.plain = plain}, (size_t)(at - plain.bytes));
        if (name && at - plain.bytes >= 4 && at[-4] >> 6 == 1)
            hk_append_bytes(&used->named, name, strlen(name) + 1);
    }
    return used->named.n > before;
}

/* A payload with no pointers can follow a key of any length, which gets room for long offsets. */
static hist_status append_copy(const hk_root_file *file, hk_tkey key, hk_span stored, hk_span plain,
                               const hk_rules *rules, sum *s) {
    if (!note_classes(plain, &s->used))
        key.length = (uint16_t)hk_root_key_length(&key, true);
    if (file->container.compression != rules->compression)
        return hk_root_append_record(&s->records, key, plain, rules->compression);
    key.size = (uint32_t)(key.length + stored.n);
    hk_root_append_header(&s->records, &key);
    hk_append_bytes(&s->records, stored.bytes, stored.n);
    return hk_buffer_status(&s->records);
}

/* ---- Adding ---- */

/* Remembers the bytes by their hash. */
static hist_status see(sum *s, hk_span bytes, bool *is_new) {
    XXH128_hash_t hash = XXH3_128bits(bytes.bytes, bytes.n);
    *is_new = false;
    for (size_t i = 0; i < s->n_seen; i++)
        if (s->seen[i].low64 == hash.low64 && s->seen[i].high64 == hash.high64)
            return HIST_OK;
    HK_TRY(hk_root_make_room(&s->seen, s->n_seen, sizeof hash));
    s->seen[s->n_seen++] = hash;
    *is_new = true;
    return HIST_OK;
}

/* Every cycle, the oldest first, unless one just like it is there. */
static hist_status add_notes(hk_root_file *file, const hk_tentry *entry, const hk_rules *rules,
                             sum *s) {
    for (const hk_tkey *key = entry->keys + entry->n_keys; key-- > entry->keys;) {
        if (hk_root_kind_of(key->class_name) != HK_NOTE)
            continue;
        hk_span stored, plain;
        HK_TRY(hk_root_read_record(&file->container, key, &stored, &plain));
        bool is_new;
        HK_TRY(see(s, plain, &is_new));
        if (is_new)
            HK_TRY(append_copy(file, *key, stored, plain, rules, s));
    }
    return HIST_OK;
}

/* Jobs mostly have the very same record after its key, which is then read only once. */
static hist_status add_streamers(hk_root_file *file, sum *s) {
    hk_span record, texts[3];
    bool is_new;
    HK_TRY(hk_root_read_bytes(&file->container, file->container.streamers, &record));
    hk_cursor in = hk_cursor_over(record);
    hk_root_parse_key(&in, &(hk_tkey){0}, texts);
    HK_TRY(see(s, hk_next_bytes(&in, hk_bytes_left(&in)), &is_new));
    if (!is_new)
        return HIST_OK;
    HK_TRY(hk_root_load_streamers(file));
    s->object = s->object ? s->object : hk_root_new(HK_TCLASS(TList));
    if (!s->object)
        return HIST_ERROR_MEMORY;
    hist_status status = hk_root_join_streamers((hk_tlist *)s->object, file->streamers);
    hk_root_free(file->streamers);
    file->streamers = NULL;
    return status;
}

static void prefetch(const void *bytes, size_t n) {
    for (size_t at = 0; at < n && at < MOST_PREFETCHED; at += CACHE_LINE)
        __builtin_prefetch((const char *)bytes + at);
}

/* The sum has left the cache since the last input. It comes back while this one is decoded. */
static hist_status add_object(hk_root_file *file, const hk_tkey *key, const hk_rules *rules,
                              sum *s) {
    const hk_th1 *h = (const hk_th1 *)s->object;
    hk_tpayload payload = {.key_length = key->length, key->class_name};
    hk_span stored;
    hk_tobject *object;
    prefetch(h, h ? sizeof *h : 0);
    HK_TRY(hk_root_read_record(&file->container, key, &stored, &payload.plain));
    for (size_t i = 0; h && h->object.class->kind == HK_THISTOGRAM && i < HK_N_TARRAYS; i++)
        prefetch(h->arrays[i].at, h->arrays[i].n * sizeof(double));
    HK_TRY(hk_root_decode(&payload, &object));
    hist_status status = hk_root_admit(object, rules);
    if (!s->object) {
        s->object = object;
        return status;
    }
    status = status ? status : hk_root_add(s->object, object, rules);
    hk_root_free(object);
    return status;
}

static hist_status start_sum(const hk_item *item, void **handle) {
    sum *s = *handle = hk_alloc(1, sizeof *s);
    if (!s)
        return HIST_ERROR_MEMORY;
    s->kind = item->kind;
    return hk_root_copy_key(
        item->kind == HK_SCHEMA ? &HK_STREAMERS_KEY : hk_root_entry_of(item)->keys, &s->key);
}

static hist_status add(void *file, const hk_item *item, const hk_rules *rules, void **handle) {
    if (!*handle)
        HK_TRY(start_sum(item, handle));
    sum *s = *handle;
    if (s->kind != item->kind)
        return hk_fail(HIST_ERROR_MISMATCH, "a %s does not add to a %s", item->type,
                       s->key.class_name);
    switch (item->kind) {
    case HK_SCHEMA:
        return add_streamers(file, s);
    case HK_DIRECTORY:
        return HIST_OK;
    case HK_NOTE:
        return add_notes(file, hk_root_entry_of(item), rules, s);
    default:
        return add_object(file, hk_root_entry_of(item)->keys, rules, s);
    }
}

static size_t memory(const void *handle) {
    const sum *s = handle;
    return sizeof *s + s->key.length + s->records.capacity + hk_root_memory(s->object);
}

static hist_status encode_object(sum *s, int compression) {
    hk_tkey key = {.name = s->key.name, .title = s->key.title};
    hist_status status = hk_root_append_object(&s->records, key, s->object, compression, &s->used);
    /* A part that cannot move may still be where it was, after a key of the old length. */
    if (status == HIST_ERROR_TYPE)
        status = hk_root_append_object(&s->records, s->key, s->object, compression, &s->used);
    return status;
}

static hist_status encode(void *handle, const hk_rules *rules, void **bytes, size_t *n) {
    sum *s = handle;
    hk_buffer *out = &s->records;
    if (s->object)
        HK_TRY(encode_object(s, s->kind == HK_SCHEMA ? 0 : rules->compression));
    if (s->kind == HK_DIRECTORY) { /* only its name and title count */
        s->key.length = (uint16_t)hk_root_key_length(&s->key, false);
        HK_TRY(hk_root_append_record(out, s->key, hk_span_over(""), 0));
    }
    size_t size = out->n;
    hk_append_be(out, s->used.encoded, sizeof s->used.encoded);
    hk_append_bytes(out, s->used.named.bytes, s->used.named.n);
    hk_append_be(out, size, sizeof size);
    HK_TRY(hk_buffer_status(&s->used.named));
    HK_TRY(hk_buffer_status(out));
    HK_TRY(hk_resize(&out->bytes, out->n, 1));
    *bytes = out->bytes;
    *n = out->n;
    *out = (hk_buffer){0};
    return HIST_OK;
}

static void free_sum(void *handle) {
    sum *s = handle;
    if (!s)
        return;
    hk_root_free(s->object);
    hk_root_free_key(&s->key);
    free(s->records.bytes);
    free(s->used.named.bytes);
    free(s->seen);
    free(s);
}

/* The record is decompressed even so, as a check. */
static hist_status add_copy(void *handle, const hk_item *item, const hk_rules *rules, void **s) {
    hk_root_file *file = handle;
    const hk_tkey *key = hk_root_entry_of(item)->keys;
    hk_span stored, plain;
    HK_TRY(start_sum(item, s));
    HK_TRY(hk_root_read_record(&file->container, key, &stored, &plain));
    return append_copy(file, *key, stored, plain, rules, *s);
}

/* Only a list is decoded, to see that it holds nothing that must be refused or left out. */
static bool can_copy(hk_root_file *file, const hk_item *item) {
    if (item->kind != HK_HISTOGRAM && item->kind != HK_NUMBER)
        return false;
    if (hk_root_find_class(item->type)->kind != HK_TLIST)
        return true;
    hk_tobject *list = NULL;
    bool whole = !hk_root_read_object(file, hk_root_entry_of(item)->keys, NULL, &list) &&
                 !hk_root_admit(list, &(hk_rules){0});
    hk_root_free(list);
    return whole;
}

static hist_status copy(void *file, const hk_item *item, const hk_rules *rules, void **bytes,
                        size_t *n) {
    void *s = NULL;
    hist_status status = (can_copy(file, item) ? add_copy : add)(file, item, rules, &s);
    status = status ? status : encode(s, rules, bytes, n);
    free_sum(s);
    return status;
}

/* ---- Putting ---- */

static hist_status put_streamers(hk_root_file *file, const hk_tkey *key, hk_cursor records) {
    hk_next_bytes(&records, key->length);
    hk_tpayload payload = {
        {records.at, hk_bytes_left(&records)}, key->length, key->class_name, NULL};
    hk_tobject *list;
    HK_TRY(hk_root_decode(&payload, &list));
    hist_status status = hk_root_join_streamers(&file->offered, (hk_tlist *)list);
    hk_root_free(list);
    return status;
}

static hist_status put_records(hk_root_file *file, const char *name, const hk_tkey *key,
                               hk_cursor records) {
    const char *slash = strrchr(name, '/');
    hk_tdirectory *directory;
    HK_TRY(hk_root_make_path(file, name, slash ? (size_t)(slash - name) : 0, &directory));
    hk_tentry *taken = hk_root_find_name(directory, key->name);
    if (taken && hk_root_is_directory(taken->keys))
        return hk_root_is_directory(key) ? HIST_OK
                                         : hk_fail(HIST_ERROR_EXISTS, "it is a directory there");
    if (taken)
        HK_TRY(hk_root_remove(&file->container, taken));
    if (hk_root_is_directory(key))
        return hk_root_add_directory(&file->container, directory, key->name, key->title,
                                     &directory);
    while (hk_bytes_left(&records))
        HK_TRY(hk_root_add_record(&file->container, directory, &records));
    const hk_tentry *added = hk_root_find_name(directory, key->name);
    for (size_t i = 0; added && i < added->n_keys; i++)
        HK_TRY(hk_root_want(file->wanted, added->keys[i].class_name));
    return HIST_OK;
}

static hist_status put_classes(hk_root_file *file, hk_cursor used) {
    file->encoded |= hk_next_be(&used, sizeof file->encoded);
    for (const char *name = (const char *)used.at; name < (const char *)used.end;
         name += strlen(name) + 1)
        HK_TRY(hk_root_want(file->wanted, name));
    return HIST_OK;
}

static hist_status put(void *handle, const char *name, const void *bytes, size_t n) {
    hk_root_file *file = handle;
    HK_TRY(hk_root_check_intact(&file->container));
    const uint8_t *start = bytes, *end = start + n - sizeof n;
    hk_cursor records = hk_cursor_over((hk_span){start, hk_load_be(end, sizeof n)});
    hk_cursor used = {records.end, end, false};
    if (*name)
        HK_TRY(put_classes(file, used));
    hk_tkey key;
    HK_TRY(hk_root_read_key(&(hk_cursor){records.at, records.end, false}, &key));
    hist_status status =
        *name ? put_records(file, name, &key, records) : put_streamers(file, &key, records);
    hk_root_free_key(&key);
    file->container.broken |= status != HIST_OK;
    return status;
}

const hk_own_form hk_root_own_form = {copy, add, memory, encode, free_sum, put};
