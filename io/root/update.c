/* Writing the container. The file is a temporary copy that nobody reads yet, so the order of the
 * writes does not matter. */
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "io/failure.h"
#include "io/root/container.h"

enum {
    ROOT_VERSION = 62400, /* whose classes we write */
    BEGIN = 100,
    DIRECTORY_VERSION = 5,
    DIRECTORY_SIZE = 60, /* with room for long offsets */
    SHORT_DIRECTORY = 30,
    LONG_DIRECTORY = 42,
    UUID_SIZE = 18,
    GAP_VERSION = 1,
    SHORT_GAP = 10, /* bytes in the list of free space */
    LONG_GAP = 18
};

static uint32_t date_now(void) {
    struct tm now;
    localtime_r(&(time_t){time(NULL)}, &now);
    return (uint32_t)(now.tm_year - 95) << 26 | (uint32_t)(now.tm_mon + 1) << 22 |
           (uint32_t)(now.tm_mday << 17 | now.tm_hour << 12 | now.tm_min << 6 | now.tm_sec);
}

static void append_uuid(hk_buffer *out) {
    uint8_t uuid[UUID_SIZE] = {0, 1};
    if (getentropy(uuid + 2, UUID_SIZE - 2) == 0) { /* marked as a version 4 (random) UUID */
        uuid[8] = (uuid[8] & 0x0f) | 0x40;
        uuid[10] = (uuid[10] & 0x3f) | 0x80;
    }
    hk_append_bytes(out, uuid, sizeof uuid);
}

/* Frees the buffer, even on failure. */
static hist_status write_buffer(hk_tfile *file, uint64_t seek, hk_buffer *buffer) {
    hist_status status = hk_buffer_status(buffer);
    status = status ? status : hk_root_write_bytes(file, seek, hk_span_of(buffer));
    free(buffer->bytes);
    return status;
}

/* Gives the key its size, place and date. */
static hist_status write_record(hk_tfile *file, hk_tkey *key, hk_span payload) {
    key->size = (uint32_t)(key->length + payload.n);
    key->seek = key->seek ? key->seek : hk_root_allocate(&file->space, key->size);
    key->date = file->date;
    hk_buffer header = {0};
    hk_root_append_header(&header, key);
    HK_TRY(write_buffer(file, key->seek, &header));
    return hk_root_write_bytes(file, key->seek + key->length, payload);
}

/* Writes one of the container's own records, which are not compressed, and frees the payload. */
static hist_status write_plain(hk_tfile *file, hk_tkey *key, hk_buffer *payload) {
    key->plain_size = (uint32_t)payload->n;
    hist_status status = hk_buffer_status(payload);
    if (!status && payload->n > HK_LARGEST_OBJECT)
        status = hk_fail(HIST_ERROR_VALUE, "a directory's keys are past ROOT's limit of 1 GiB");
    status = status ? status : write_record(file, key, hk_span_of(payload));
    free(payload->bytes);
    return status;
}

/* Marks an extent as free, but only if the size stored at its start agrees. Otherwise a damaged key
 * or list of gaps could free a neighbouring record. */
static hist_status release(hk_tfile *file, hk_extent extent, bool is_gap) {
    if (extent.seek <= file->begin || extent.size < HK_GAP_MARK || extent.size > INT32_MAX ||
        extent.seek > file->space.end || extent.size > file->space.end - extent.seek)
        return HIST_OK;
    hk_span mark;
    HK_TRY(hk_root_read_bytes(file, (hk_extent){extent.seek, HK_GAP_MARK}, &mark));
    if (hk_load_be(mark.bytes, HK_GAP_MARK) != (uint32_t)(is_gap ? -extent.size : extent.size))
        return HIST_OK;
    return hk_root_release(&file->space, extent);
}

static hist_status read_gaps(hk_tfile *file) {
    hk_trecord stored;
    hk_buffer list = {0}; /* a copy, since each gap is checked by a read */
    HK_TRY(hk_root_read_unlisted(file, file->free_list, &stored));
    hk_append_bytes(&list, stored.plain.bytes, stored.plain.n);
    hist_status status = hk_buffer_status(&list);
    hk_extent gap;
    for (hk_cursor in = hk_cursor_over(hk_span_of(&list));
         !status && hk_root_next_gap(file, &in, &gap);)
        status = release(file, gap, true);
    free(list.bytes);
    hk_root_join_gaps(&file->space);
    return status;
}

/* Writes a directory's record, as zeros for write_directory to fill in. Only the top directory has
 * a `payload` before those: its name and title once more. */
static hist_status start_directory(hk_tfile *file, hk_tdirectory *directory, hk_tkey *key,
                                   hk_buffer *payload) {
    directory->name_size = (uint32_t)(key->length + payload->n);
    hk_append_zeros(payload, DIRECTORY_SIZE);
    HK_TRY(write_plain(file, key, payload));
    directory->record = (hk_extent){key->seek + directory->name_size, DIRECTORY_SIZE};
    directory->seek = key->seek;
    directory->parent_seek = key->directory;
    directory->created = file->date;
    directory->changed = true;
    return HIST_OK;
}

static hist_status start_file(hk_tfile *file, const char *path, int compression) {
    const char *slash = strrchr(path, '/');
    hk_tkey key = {
        .cycle = 1, .class_name = "TFile", .name = slash ? slash + 1 : path, .title = ""};
    key.length = (uint16_t)hk_root_key_length(&key, false);
    file->version = ROOT_VERSION;
    file->compression = compression;
    file->space.end = file->begin = BEGIN;
    file->top = hk_root_new_directory(NULL);
    if (!file->top)
        return HIST_ERROR_MEMORY;
    hk_buffer payload = {0};
    hk_append_string(&payload, key.name);
    hk_append_string(&payload, key.title);
    HK_TRY(start_directory(file, file->top, &key, &payload));
    file->name_size = file->top->name_size;
    return HIST_OK;
}

hist_status hk_root_create(hk_tfile *file, int fd, const char *path, int compression) {
    struct stat about;
    if (fstat(fd, &about))
        return hk_system_error("cannot write it");
    file->fd = fd;
    file->date = date_now();
    if (!about.st_size)
        return start_file(file, path, compression);
    HK_TRY(hk_root_open(file, fd));
    return read_gaps(file);
}

/* Adds the key as the latest cycle of its name. The directory owns it; on failure it is freed. */
static hist_status list_key(hk_tdirectory *directory, hk_tkey key, hk_tentry **entry) {
    HK_TRY(hk_root_add_key(directory, &key, entry));
    directory->changed = true;
    hk_tkey *keys = (*entry)->keys;
    size_t n_older = (*entry)->n_keys - 1;
    memmove(keys + 1, keys, n_older * sizeof *keys);
    key.cycle = n_older ? keys[1].cycle + 1 : 1;
    key.directory = directory->seek;
    key.seek = 0;
    keys[0] = key;
    if (key.cycle > HK_LAST_CYCLE)
        return hk_fail(HIST_ERROR_VALUE, "it has more versions than ROOT's limit of %d cycles",
                       HK_LAST_CYCLE);
    return HIST_OK;
}

hist_status hk_root_add_record(hk_tfile *file, hk_tdirectory *directory, hk_cursor *records) {
    hk_tentry *entry;
    hk_tkey read;
    HK_TRY(hk_root_read_key(&(hk_cursor){records->at, records->end, false}, &read));
    HK_TRY(list_key(directory, read, &entry));
    hk_tkey *key = entry->keys;
    hk_next_bytes(records, key->length);
    return write_record(file, key, hk_next_bytes(records, key->size - key->length));
}

hist_status hk_root_add_directory(hk_tfile *file, hk_tdirectory *parent, const char *name,
                                  const char *title, hk_tdirectory **added) {
    hk_tkey key;
    hk_tentry *entry;
    HK_TRY(hk_root_copy_key(&(hk_tkey){.class_name = "TDirectory", name, title}, &key));
    key.length = (uint16_t)hk_root_key_length(&key, true);
    HK_TRY(list_key(parent, key, &entry));
    *added = entry->inside = hk_root_new_directory(entry);
    return *added ? start_directory(file, *added, entry->keys, &(hk_buffer){0})
                  : hist_last_status();
}

hist_status hk_root_remove(hk_tfile *file, hk_tentry *entry) {
    if (hk_root_is_directory(entry->keys)) {
        HK_TRY(hk_root_enter(file, entry));
        for (size_t i = 0; i < entry->inside->n; i++)
            HK_TRY(hk_root_remove(file, entry->inside->entries[i]));
        HK_TRY(release(file, entry->inside->keys, false));
        file->bytes_of_keys -= entry->inside->keys.size;
    }
    for (size_t i = 0; i < entry->n_keys; i++)
        HK_TRY(release(file, (hk_extent){entry->keys[i].seek, entry->keys[i].size}, false));
    hk_root_clear_entry(entry);
    return HIST_OK;
}

hist_status hk_root_remove_latest(hk_tfile *file, hk_tentry *entry) {
    HK_TRY(release(file, (hk_extent){entry->keys->seek, entry->keys->size}, false));
    hk_root_free_key(entry->keys);
    memmove(entry->keys, entry->keys + 1, --entry->n_keys * sizeof *entry->keys);
    return HIST_OK;
}

/* ---- Finishing ---- */

typedef hist_status directory_step(hk_tfile *file, hk_tdirectory *directory);

static hist_status each_changed(hk_tfile *file, hk_tdirectory *directory, directory_step *step) {
    for (size_t i = 0; i < directory->n; i++)
        if (directory->entries[i]->inside)
            HK_TRY(each_changed(file, directory->entries[i]->inside, step));
    return directory->changed ? step(file, directory) : HIST_OK;
}

static hist_status release_keys(hk_tfile *file, hk_tdirectory *directory) {
    return release(file, directory->keys, false);
}

/* For a list of keys or of free space. */
static hk_tkey own_key(const char *class_name, const char *name, uint64_t directory) {
    hk_tkey key = {.directory = directory, .cycle = 1, class_name, name, ""};
    key.length = (uint16_t)hk_root_key_length(&key, true);
    return key;
}

static hist_status write_keys(hk_tfile *file, hk_tdirectory *directory) {
    hk_buffer list = {0};
    size_t n = 0;
    for (size_t i = 0; i < directory->n; i++)
        n += directory->entries[i]->n_keys;
    hk_append_be(&list, n, 4);
    for (size_t i = 0; i < directory->n; i++)
        for (size_t k = 0; k < directory->entries[i]->n_keys; k++)
            hk_root_append_key(&list, &directory->entries[i]->keys[k]);
    hk_tkey key = own_key(directory->owner ? "TDirectory" : "TFile", "", directory->seek);
    HK_TRY(write_plain(file, &key, &list));
    directory->keys = (hk_extent){key.seek, key.size};
    return HIST_OK;
}

/* Older writers left less room for this record, so its layout follows from its size. It gets a new
 * UUID, since the contents have changed. */
static hist_status write_directory(hk_tfile *file, hk_tdirectory *directory) {
    uint64_t room = directory->record.size;
    bool long_seeks = room >= DIRECTORY_SIZE || room == LONG_DIRECTORY;
    if (!long_seeks && directory->keys.seek > HK_LAST_SHORT_SEEK)
        return hk_fail(HIST_ERROR_VALUE, "the file is too old a kind to grow past 2 GB");
    size_t seek_size = long_seeks ? 8 : 4;
    bool has_uuid = room >= (long_seeks ? LONG_DIRECTORY : SHORT_DIRECTORY) + (size_t)UUID_SIZE;
    hk_buffer out = {0};
    hk_append_be(&out, (has_uuid ? DIRECTORY_VERSION : 1) + (long_seeks ? HK_LONG_SEEKS : 0), 2);
    hk_append_be(&out, directory->created, 4);
    hk_append_be(&out, file->date, 4);
    hk_append_be(&out, directory->keys.size, 4);
    hk_append_be(&out, directory->name_size, 4);
    hk_append_be(&out, directory->seek, seek_size);
    hk_append_be(&out, directory->parent_seek, seek_size);
    hk_append_be(&out, directory->keys.seek, seek_size);
    if (has_uuid)
        append_uuid(&out);
    return write_buffer(file, directory->record.seek, &out);
}

static hist_status write_streamers(hk_tfile *file, hk_span record) {
    hk_tkey key;
    hk_cursor in = hk_cursor_over(record);
    HK_TRY(hk_root_read_key(&in, &key));
    key.directory = file->begin;
    key.cycle = 1;
    hist_status status =
        write_record(file, &key, (hk_span){record.bytes + key.length, record.n - key.length});
    file->streamers = (hk_extent){key.seek, key.size};
    hk_root_free_key(&key);
    return status;
}

static void append_gap(hk_buffer *out, uint64_t first, uint64_t last, bool long_seeks) {
    hk_append_be(out, GAP_VERSION + (long_seeks ? HK_LONG_SEEKS : 0), 2);
    hk_append_be(out, first, long_seeks ? 8 : 4);
    hk_append_be(out, last, long_seeks ? 8 : 4);
}

/* The list of free space goes at the end of the file, so that writing it changes no gap. Its last
 * entry stands for all that lies beyond the file. */
static hist_status write_gaps(hk_tfile *file) {
    hk_space *space = &file->space;
    hk_root_join_gaps(space);
    for (size_t i = 0; i < space->n_gaps; i++) {
        uint8_t mark[HK_GAP_MARK];
        hk_store_be(mark, -MIN(space->gaps[i].size, HK_LAST_SHORT_SEEK), sizeof mark);
        HK_TRY(hk_root_write_bytes(file, space->gaps[i].seek, (hk_span){mark, sizeof mark}));
    }
    hk_tkey key = own_key("TFile", "", file->begin);
    key.seek = space->end;
    bool long_seeks = key.seek + key.length + LONG_GAP * (space->n_gaps + 1) >= HK_LAST_SHORT_SEEK;
    space->end += key.length + (long_seeks ? LONG_GAP : SHORT_GAP) * (space->n_gaps + 1);
    hk_buffer list = {0};
    for (const hk_extent *gap = space->gaps; gap < space->gaps + space->n_gaps; gap++)
        append_gap(&list, gap->seek, gap->seek + gap->size - 1, long_seeks);
    append_gap(&list, space->end, (long_seeks ? space->end : 0) + HK_LAST_SHORT_SEEK, long_seeks);
    HK_TRY(write_plain(file, &key, &list));
    file->free_list = (hk_extent){key.seek, key.size};
    return HIST_OK;
}

static hist_status write_header(hk_tfile *file) {
    size_t seek_size = file->space.end > HK_LAST_SHORT_SEEK ? 8 : 4;
    hk_buffer out = {0};
    hk_append_bytes(&out, "root", 4);
    hk_append_be(&out, file->version + (seek_size == 8 ? HK_LONG_FILE : 0), 4);
    hk_append_be(&out, file->begin, 4);
    hk_append_be(&out, file->space.end, seek_size);
    hk_append_be(&out, file->free_list.seek, seek_size);
    hk_append_be(&out, file->free_list.size, 4);
    hk_append_be(&out, file->space.n_gaps + 1, 4);
    hk_append_be(&out, file->name_size, 4);
    hk_append_be(&out, seek_size, 1);
    hk_append_be(&out, (uint32_t)file->compression, 4);
    hk_append_be(&out, file->streamers.seek, seek_size);
    hk_append_be(&out, file->streamers.size, 4);
    if (out.n + UUID_SIZE <= file->begin)
        append_uuid(&out);
    return write_buffer(file, 0, &out);
}

hist_status hk_root_check_intact(const hk_tfile *file) {
    if (file->broken)
        return hk_fail(HIST_ERROR_IO, "an earlier write failed, so the file stays as it was");
    return HIST_OK;
}

hist_status hk_root_finish(hk_tfile *file, hk_span streamers) {
    HK_TRY(hk_root_check_intact(file));
    HK_TRY(each_changed(file, file->top, release_keys));
    HK_TRY(release(file, file->free_list, false));
    if (streamers.n)
        HK_TRY(release(file, file->streamers, false));
    hk_root_join_gaps(&file->space);
    if (streamers.n)
        HK_TRY(write_streamers(file, streamers));
    HK_TRY(each_changed(file, file->top, write_keys));
    HK_TRY(write_gaps(file));
    HK_TRY(each_changed(file, file->top, write_directory));
    HK_TRY(write_header(file));
    HK_TRY(hk_root_flush(file));
    if (ftruncate(file->fd, (off_t)file->space.end))
        return hk_system_error("cannot write it");
    return HIST_OK;
}
