/* Merging ROOT files into a ROOT file, with no conversion: the format's hk_own_form.
 *
 * The bytes that pass from `encode` to `put` are a batch's records and classes, then the classes
 * that were left out, and last the sizes of the first two. */
#include <xxhash.h>

#include "io/root/file.h"

enum { CACHE_LINE = 64, MOST_PREFETCHED = 2048 };

/* What the inputs so far have under one name. */
typedef struct sum {
    hk_tobject *object;  /* of what adds up: a histogram, an efficiency, a number or a list */
    hk_tkey key;         /* the object's, in the first input */
    hk_root_batch batch; /* of what is copied instead */
    XXH128_hash_t *seen; /* the hashes of the payloads in the batch */
    size_t n_seen;
    hk_buffer left_out; /* as in hk_root_admit */
} sum;

typedef struct part_sizes {
    size_t records, classes;
} part_sizes;

/* ---- Copying ---- */

/* Lists the classes that a payload points to, without decoding it. Returns whether there are any.
 */
static bool find_classes(hk_span plain, hk_buffer *classes) {
    size_t before = classes->n;
    const uint8_t *end = plain.bytes + plain.n;
    for (const uint8_t *at = plain.bytes;
         (at = memmem(at, (size_t)(end - at), "\xff\xff\xff\xff", 4)); at++) { /* HK_NEW_CLASS */
        const char *name =
            hk_root_class_at(&(hk_tpayload){.plain = plain}, (size_t)(at - plain.bytes));
        if (name && at - plain.bytes >= 4 && at[-4] >> 6 == 1) /* after a count of bytes */
            hk_append_name(classes, name);
    }
    return classes->n > before;
}

/* Pointers count from the start of the key, so only a payload that has none can be given a longer
 * key, with room for long offsets. */
static hist_status append_copy(const hk_root_file *file, hk_tkey key, const hk_trecord *record,
                               const hk_rules *rules, hk_root_batch *batch) {
    hk_append_name(&batch->classes, key.class_name);
    if (!find_classes(record->plain, &batch->classes))
        key.length = (uint16_t)hk_root_key_length(&key, true);
    if (file->container.compression != rules->compression)
        return hk_root_append_record(&batch->records, key, record->plain, rules->compression);
    key.size = (uint32_t)(key.length + record->stored.n);
    hk_root_append_header(&batch->records, &key);
    hk_append_bytes(&batch->records, record->stored.bytes, record->stored.n);
    return hk_buffer_status(&batch->records);
}

/* Remembers a payload by its hash. */
static hist_status see(sum *s, hk_span payload, bool *is_new) {
    XXH128_hash_t hash = XXH3_128bits(payload.bytes, payload.n);
    *is_new = false;
    for (size_t i = 0; i < s->n_seen; i++)
        if (s->seen[i].low64 == hash.low64 && s->seen[i].high64 == hash.high64)
            return HIST_OK;
    HK_TRY(hk_root_make_room(&s->seen, s->n_seen, sizeof hash));
    s->seen[s->n_seen++] = hash;
    *is_new = true;
    return HIST_OK;
}

/* Copies every cycle, the oldest first, unless an identical one is there. */
static hist_status add_notes(hk_root_file *file, const hk_tentry *entry, const hk_rules *rules,
                             sum *s) {
    for (const hk_tkey *key = entry->keys + entry->n_keys; key-- > entry->keys;) {
        if (hk_root_kind_of(key->class_name) != HK_NOTE)
            continue;
        hk_trecord record;
        bool is_new;
        HK_TRY(hk_root_read_record(&file->container, key, &record));
        HK_TRY(see(s, record.plain, &is_new));
        if (is_new)
            HK_TRY(append_copy(file, *key, &record, rules, &s->batch));
    }
    return HIST_OK;
}

/* The jobs of one program store identical streamer records, which are then decoded only once. */
static hist_status add_streamers(hk_root_file *file, sum *s) {
    hk_span record, texts[3];
    bool is_new;
    HK_TRY(hk_root_read_bytes(&file->container, file->container.streamers, &record));
    hk_cursor in = hk_cursor_over(record);
    hk_root_parse_key(&in, &(hk_tkey){0}, texts); /* which differs by its date and place */
    HK_TRY(see(s, hk_rest_of(&in), &is_new));
    return is_new ? hk_root_copy_streamers(file, &s->batch.records) : HIST_OK;
}

/* A key with no payload carries the name and the title from the first input. */
static hist_status add_directory(hk_tkey key, sum *s) {
    if (s->batch.records.n)
        return HIST_OK;
    key.length = (uint16_t)hk_root_key_length(&key, false);
    return hk_root_append_record(&s->batch.records, key, hk_span_over(""), 0);
}

/* ---- Adding ---- */

static void prefetch(const void *bytes, size_t n) {
    for (size_t at = 0; at < n && at < MOST_PREFETCHED; at += CACHE_LINE)
        __builtin_prefetch((const char *)bytes + at);
}

/* Since the last input, the sum has left the CPU's cache. It is fetched back while this input's
 * record is decompressed and decoded. */
static hist_status add_object(hk_root_file *file, const hk_tkey *key, const hk_rules *rules,
                              sum *s) {
    const hk_th1 *h = (const hk_th1 *)s->object;
    hk_trecord record;
    hk_tobject *object;
    prefetch(h, h ? sizeof *h : 0);
    HK_TRY(hk_root_read_record(&file->container, key, &record));
    for (size_t i = 0; h && h->object.class->kind == HK_THISTOGRAM && i < HK_N_TARRAYS; i++)
        prefetch(h->arrays[i].at, h->arrays[i].n * sizeof(double));
    HK_TRY(
        hk_root_decode(&(hk_tpayload){record.plain, key->length, key->class_name, NULL}, &object));
    hist_status status = hk_root_admit(object, rules, &s->left_out);
    if (!s->object) {
        s->object = object;
        return status ? status : hk_root_copy_key(key, &s->key);
    }
    status = status ? status : hk_root_add(s->object, object, rules);
    hk_root_free(object);
    return status;
}

static hist_status add(void *file, const hk_item *item, const hk_rules *rules, void **handle) {
    sum *s = *handle = *handle ? *handle : hk_alloc(1, sizeof *s);
    if (!s)
        return HIST_ERROR_MEMORY;
    switch (item->kind) {
    case HK_SCHEMA:
        return add_streamers(file, s);
    case HK_DIRECTORY:
        return add_directory(*hk_root_entry_of(item)->keys, s);
    case HK_NOTE:
        return add_notes(file, hk_root_entry_of(item), rules, s);
    default:
        return add_object(file, hk_root_entry_of(item)->keys, rules, s);
    }
}

static size_t memory(const void *handle) {
    const sum *s = handle;
    return sizeof *s + s->key.length + s->batch.records.capacity + hk_root_memory(s->object);
}

static hist_status encode_object(sum *s, int compression) {
    HK_TRY(hk_root_finish_sum(s->object));
    hk_tkey key = {.name = s->key.name, .title = s->key.title};
    hist_status status = hk_root_append_object(&s->batch, key, s->object, compression);
    /* An opaque part that cannot move may still be at its old offset if the key keeps its length.
     */
    if (status == HIST_ERROR_TYPE)
        status = hk_root_append_object(&s->batch, s->key, s->object, compression);
    return status;
}

static hist_status encode(void *handle, const hk_rules *rules, void **bytes, size_t *n) {
    sum *s = handle;
    hk_buffer *out = &s->batch.records, *classes = &s->batch.classes;
    if (s->object)
        HK_TRY(encode_object(s, rules->compression));
    part_sizes sizes = {out->n, classes->n};
    hk_append_bytes(out, classes->bytes, classes->n);
    hk_append_bytes(out, s->left_out.bytes, s->left_out.n);
    hk_append_bytes(out, &sizes, sizeof sizes);
    HK_TRY(hk_buffer_status(classes));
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
    hk_root_free_batch(&s->batch);
    free(s->seen);
    free(s->left_out.bytes);
    free(s);
}

/* Even a record that keeps its compression is decompressed, to find any damage. */
static hist_status add_copy(hk_root_file *file, const hk_tkey *key, const hk_rules *rules, sum *s) {
    hk_trecord record;
    HK_TRY(hk_root_read_record(&file->container, key, &record));
    return append_copy(file, *key, &record, rules, &s->batch);
}

/* Only a list is decoded, to see that it holds nothing that must be refused or left out. */
static bool can_copy(hk_root_file *file, const hk_item *item) {
    if (item->kind != HK_HISTOGRAM && item->kind != HK_NUMBER)
        return false;
    if (hk_root_find_class(item->type)->kind != HK_TLIST)
        return true;
    hk_tobject *list = NULL;
    bool whole = !hk_root_read_object(file, hk_root_entry_of(item)->keys, NULL, &list) &&
                 !hk_root_admit(list, &(hk_rules){0}, NULL);
    hk_root_free(list);
    return whole;
}

static hist_status copy(void *file, const hk_item *item, const hk_rules *rules, void **bytes,
                        size_t *n) {
    void *s = hk_alloc(1, sizeof(sum));
    if (!s)
        return HIST_ERROR_MEMORY;
    hist_status status = can_copy(file, item)
                             ? add_copy(file, hk_root_entry_of(item)->keys, rules, s)
                             : add(file, item, rules, &s);
    status = status ? status : encode(s, rules, bytes, n);
    free_sum(s);
    return status;
}

/* ---- Putting ---- */

/* `key` is that of the first record. */
static hist_status put_batch(hk_root_file *file, const char *name, const hk_tkey *key,
                             hk_span records, hk_span classes) {
    const char *slash = strrchr(name, '/');
    hk_tdirectory *directory;
    HK_TRY(hk_root_follow(file, name, slash ? (size_t)(slash - name) : 0, true, &directory));
    hk_tentry *taken = hk_root_find_name(directory, key->name);
    if (taken && hk_root_is_directory(taken->keys))
        return hk_root_is_directory(key) ? HIST_OK
                                         : hk_fail(HIST_ERROR_EXISTS, "it is a directory there");
    /* A batch of notes has every cycle, but a sum stands only for the latest. */
    if (taken && taken->n_keys > 1 && hk_root_kind_of(taken->keys->class_name) != HK_NOTE)
        HK_TRY(hk_root_remove_latest(&file->container, taken));
    else if (taken)
        HK_TRY(hk_root_remove(&file->container, taken));
    if (hk_root_is_directory(key))
        return hk_root_add_directory(&file->container, directory, key->name, key->title,
                                     &directory);
    return hk_root_add_batch(file, directory, records, classes);
}

static hist_status put(void *handle, const char *name, const void *bytes, size_t n,
                       hk_names *left_out) {
    hk_root_file *file = handle;
    HK_TRY(hk_root_check_intact(&file->container));
    part_sizes sizes;
    hk_cursor in = hk_cursor_over((hk_span){bytes, n - sizeof sizes});
    memcpy(&sizes, in.end, sizeof sizes);
    hk_span records = hk_next_bytes(&in, sizes.records);
    hk_span classes = hk_next_bytes(&in, sizes.classes);
    *left_out = (hk_names){(const char *)in.at, (const char *)in.end};
    if (!*name) /* HK_SCHEMA */
        return hk_root_offer_streamers(file, records);
    hk_tkey key;
    HK_TRY(hk_root_read_key(&(hk_cursor){bytes, in.at, false}, &key));
    hist_status status = put_batch(file, name, &key, records, classes);
    hk_root_free_key(&key);
    file->container.broken |= status != HIST_OK;
    return status;
}

const hk_own_form hk_root_own_form = {copy, add, memory, encode, free_sum, put};
