/* ROOT files behind the format interface. */
#include "io/root/file.h"

enum { LONGEST_TITLE = 16000 }; /* in a key, which has 32 KiB and only shows it in listings */

const hk_tkey HK_STREAMERS_KEY = {.class_name = "TList", .name = "StreamerInfo", .title = ""};

hist_status hk_root_load_streamers(hk_root_file *file) {
    if (file->streamers)
        return HIST_OK;
    if (!file->container.streamers.seek) {
        file->streamers = hk_root_new(HK_TCLASS(TList));
        return file->streamers ? HIST_OK : HIST_ERROR_MEMORY;
    }
    hk_tkey key;
    hk_tpayload payload = {.class_name = HK_STREAMERS_KEY.class_name};
    hk_tobject *list;
    HK_TRY(
        hk_root_read_unlisted(&file->container, file->container.streamers, &key, &payload.plain));
    payload.key_length = key.length;
    HK_TRY(hk_root_decode(&payload, &list));
    file->streamers = (hk_tlist *)list;
    file->n_stored_streamers = file->streamers->n;
    return HIST_OK;
}

hist_status hk_root_read_object(hk_root_file *file, const hk_tkey *key, const hk_tlist *streamers,
                                hk_tobject **object) {
    hk_span stored;
    hk_tpayload payload = {.key_length = key->length, key->class_name, streamers};
    HK_TRY(hk_root_read_record(&file->container, key, &stored, &payload.plain));
    return hk_root_decode(&payload, object);
}

hist_status hk_root_append_object(hk_buffer *out, hk_tkey key, const hk_tobject *object,
                                  int compression, hk_tused *used) {
    key.class_name = object->class->name;
    key.title = strlen(key.title) > LONGEST_TITLE ? "" : key.title;
    if (key.length < hk_root_key_length(&key, false))
        key.length = (uint16_t)hk_root_key_length(&key, true);
    hk_buffer plain = {0};
    hist_status status = hk_root_encode(object, key.length, &plain, used);
    status = status ? status : hk_root_append_record(out, key, hk_span_of(&plain), compression);
    free(plain.bytes);
    return status;
}

static hist_status open_file(const char *path, int fd, void **handle) {
    (void)path;
    hk_root_file *file = *handle = hk_alloc(1, sizeof *file);
    return file ? hk_root_open(&file->container, fd) : HIST_ERROR_MEMORY;
}

static hist_status create_file(hk_claim *claim, int compression, void **handle) {
    hk_root_file *file = *handle = hk_alloc(1, sizeof *file);
    if (!file)
        return HIST_ERROR_MEMORY;
    file->compression = compression;
    HK_TRY(hk_root_create(&file->container, claim->new, claim->path, compression));
    file->wanted = hist_axis_strings(NULL, 0, 0);
    return file->wanted ? hk_root_load_streamers(file) : HIST_ERROR_MEMORY;
}

static hist_status check_opens(int fd) {
    hk_tfile reopened = {0};
    hist_status status = hk_root_open(&reopened, fd);
    hk_root_close(&reopened);
    return status;
}

static hist_status append_streamers(hk_root_file *file, hk_buffer *record) {
    HK_TRY(hk_root_describe(file->streamers, file->encoded));
    HK_TRY(hk_root_join_wanted(file->streamers, &file->offered, file->wanted));
    if (file->container.streamers.seek && file->streamers->n == file->n_stored_streamers)
        return HIST_OK;
    /* When uproot adds to a file, it gives this key the shortest form and keeps the payload. */
    hk_tkey key = HK_STREAMERS_KEY;
    key.length = (uint16_t)hk_root_key_length(&key, file->container.space.end > HK_LAST_SHORT_SEEK);
    return hk_root_append_object(record, key, &file->streamers->object, file->compression, NULL);
}

static hist_status finish_file(void *handle) {
    hk_root_file *file = handle;
    hk_buffer record = {0};
    hist_status status = append_streamers(file, &record);
    status = status ? status : hk_root_finish(&file->container, hk_span_of(&record));
    free(record.bytes);
    return status ? status : check_opens(file->container.fd);
}

static void close_file(void *handle) {
    hk_root_file *file = handle;
    if (!file)
        return;
    hk_root_close(&file->container);
    hk_root_free(file->streamers);
    hk_root_free(file->list);
    hk_root_clear_list(&file->offered);
    hist_axis_free(file->wanted);
    free(file);
}

const hk_format hk_root_format = {.name = "ROOT",
                                  .recognises = hk_root_recognises,
                                  .open = open_file,
                                  .create = create_file,
                                  .finish = finish_file,
                                  .close = close_file,
                                  .list = hk_root_list,
                                  .find = hk_root_find,
                                  .read = hk_root_read,
                                  .write = hk_root_write,
                                  .own_form = &hk_root_own_form};
