/* Objects to and from the records of an open file, and the streamer records that describe them. */
#include <sys/param.h>
#include <xxhash.h>

#include "io/root/file.h"

enum { LONGEST_TITLE = 16000 }; /* in a key, which has 32 KiB and only shows it in listings */

hist_status hk_root_read_object(hk_root_file *file, const hk_tkey *key, const hk_tlist *streamers,
                                hk_tobject **object) {
    hk_trecord record;
    HK_TRY(hk_root_read_record(&file->container, key, &record));
    return hk_root_decode(&(hk_tpayload){record.plain, key->length, key->class_name, streamers},
                          object);
}

hist_status hk_root_append_object(hk_root_batch *batch, hk_tkey key, const hk_tobject *object,
                                  int compression) {
    key.class_name = object->class->name;
    key.title = strlen(key.title) > LONGEST_TITLE ? "" : key.title;
    if (key.length < hk_root_key_length(&key, false))
        key.length = (uint16_t)hk_root_key_length(&key, true);
    hk_append_name(&batch->classes, key.class_name);
    hk_buffer plain = {0};
    hist_status status = hk_root_encode(object, key.length, &plain, &batch->classes);
    if (!status)
        status = hk_root_append_record(&batch->records, key, hk_span_of(&plain), compression);
    free(plain.bytes);
    return status ? status : hk_buffer_status(&batch->classes);
}

void hk_root_free_batch(hk_root_batch *batch) {
    free(batch->records.bytes);
    free(batch->classes.bytes);
}

hist_status hk_root_add_batch(hk_root_file *file, hk_tdirectory *directory, hk_span records,
                              hk_span classes) {
    for (hk_cursor in = hk_cursor_over(records); hk_bytes_left(&in);)
        HK_TRY(hk_root_add_record(&file->container, directory, &in));
    const char *names = (const char *)classes.bytes;
    for (size_t at = 0; at < classes.n; at += strlen(names + at) + 1)
        HK_TRY(hk_root_want(file->wanted, names + at));
    return HIST_OK;
}

/* ---- Streamer records. A file keeps them all in one record, as a list. ---- */

static hist_status decode_streamers(const hk_trecord *record, hk_tlist **streamers) {
    hk_tobject *list;
    HK_TRY(hk_root_decode(&(hk_tpayload){record->plain, record->key.length, "TList", NULL}, &list));
    *streamers = (hk_tlist *)list;
    return HIST_OK;
}

hist_status hk_root_load_streamers(hk_root_file *file) {
    if (file->streamers)
        return HIST_OK;
    if (!file->container.streamers.seek) {
        file->streamers = hk_root_new(HK_TCLASS(TList));
        return file->streamers ? HIST_OK : HIST_ERROR_MEMORY;
    }
    hk_trecord record;
    HK_TRY(hk_root_read_unlisted(&file->container, file->container.streamers, &record));
    return decode_streamers(&record, &file->streamers);
}

hist_status hk_root_copy_streamers(hk_root_file *file, hk_buffer *out) {
    if (!file->container.streamers.seek)
        return HIST_OK;
    hk_span bytes;
    HK_TRY(hk_root_load_streamers(file));
    HK_TRY(hk_root_read_bytes(&file->container, file->container.streamers, &bytes));
    /* By the size that it starts with, since uproot leaves spare room after it. */
    hk_append_bytes(out, bytes.bytes, MIN(hk_load_be(bytes.bytes, 4), bytes.n));
    return hk_buffer_status(out);
}

hist_status hk_root_offer_streamers(hk_root_file *file, hk_span copies) {
    uint64_t hash = XXH3_64bits(copies.bytes, copies.n);
    if (!copies.n || hash == file->last_offer)
        return HIST_OK;
    for (hk_cursor in = hk_cursor_over(copies); hk_bytes_left(&in);) {
        hk_trecord record;
        hk_tlist *streamers;
        HK_TRY(hk_root_unpack_record(&file->container, hk_rest_of(&in), NULL, &record));
        HK_TRY(decode_streamers(&record, &streamers));
        hist_status status = hk_root_join_streamers(&file->offered, streamers);
        hk_root_free(streamers);
        HK_TRY(status);
        hk_next_bytes(&in, record.key.size);
    }
    file->last_offer = hash;
    return HIST_OK;
}

hist_status hk_root_append_streamers(hk_root_file *file, hk_root_batch *batch) {
    size_t n_stored = file->streamers->n;
    HK_TRY(hk_root_describe(file->streamers, &file->offered, file->wanted));
    if (file->container.streamers.seek && file->streamers->n == n_stored)
        return HIST_OK;
    /* When uproot adds to a file, it rewrites this key in its shortest form and keeps the payload,
     * whose offsets would be wrong after a key of any other length. */
    hk_tkey key = {.class_name = "TList", .name = "StreamerInfo", .title = ""};
    key.length = (uint16_t)hk_root_key_length(&key, file->container.space.end > HK_LAST_SHORT_SEEK);
    return hk_root_append_object(batch, key, &file->streamers->object, file->compression);
}
