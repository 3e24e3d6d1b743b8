/* Reading the container. No size or offset in it is trusted. */
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/failure.h"
#include "io/root/compression.h"
#include "io/root/container.h"

enum { LONGEST_HEADER = 57, LONGEST_DIRECTORY = 42, USUAL_KEY = 1024 };

bool hk_root_recognises(int fd) {
    uint8_t start[5];
    /* The first byte of the version tells a ROOT file from text that starts with "root". */
    return pread(fd, start, sizeof start, 0) == sizeof start && memcmp(start, "root", 4) == 0 &&
           (start[4] == 0 || start[4] == 0xff);
}

static hist_status never_closed(void) {
    return hk_fail(HIST_ERROR_FORMAT, "the file was never closed, so it may lack results: "
                                      "its job is still running, or died");
}

/* Sets *found if the extent starts with a key, which is known by stating its own offset. */
static hist_status peek_key(hk_tfile *file, hk_extent extent, hk_span *class_name, bool *found) {
    hk_span bytes, texts[3];
    hk_tkey key;
    HK_TRY(hk_root_read_bytes(file, (hk_extent){extent.seek, MIN(extent.size, USUAL_KEY)}, &bytes));
    hk_cursor in = hk_cursor_over(bytes);
    *found = (hk_root_parse_key(&in, &key, texts) || in.overrun) && key.seek == extent.seek;
    *class_name = texts[0];
    return HIST_OK;
}

/* Bytes beyond the end that the header states have two causes. A job may have gone on writing after
 * it wrote the header, and died. Or the file has shrunk, and they are stale: then a key there is
 * that of an old list of keys, of free space or of streamer records. */
static hist_status check_end(hk_tfile *file, uint64_t end) {
    if (end > file->space.end)
        return hk_damaged("it is cut short, to %zu of its %zu bytes", (size_t)file->space.end,
                          (size_t)end);
    hk_span class_name;
    bool found = false;
    if (end < file->space.end)
        HK_TRY(peek_key(file, (hk_extent){end, file->space.end - end}, &class_name, &found));
    if (found && !hk_span_is(class_name, "TFile") && !hk_span_is(class_name, "TList"))
        return never_closed();
    file->space.end = end;
    return HIST_OK;
}

static hist_status read_header(hk_tfile *file) {
    hk_span bytes;
    HK_TRY(hk_root_read_bytes(file, (hk_extent){0, LONGEST_HEADER}, &bytes));
    hk_cursor in = hk_cursor_over(bytes);
    hk_next_bytes(&in, strlen("root"));
    int32_t version = (int32_t)hk_next_be(&in, 4);
    size_t seek_size = version >= HK_LONG_FILE ? 8 : 4;
    /* Older releases of uproot subtract HK_LONG_FILE once too often, leaving a negative version. */
    file->version = (uint32_t)(version % HK_LONG_FILE + HK_LONG_FILE) % HK_LONG_FILE;
    file->begin = (uint32_t)hk_next_be(&in, 4);
    uint64_t end = hk_next_be(&in, seek_size);
    file->free_list.seek = hk_next_be(&in, seek_size);
    file->free_list.size = hk_next_be(&in, 4);
    hk_next_be(&in, 4); /* the number of gaps */
    file->name_size = (uint32_t)hk_next_be(&in, 4);
    hk_next_be(&in, 1); /* the size of an offset */
    file->compression = (int32_t)hk_next_be(&in, 4);
    file->streamers.seek = hk_next_be(&in, seek_size);
    file->streamers.size = hk_next_be(&in, 4);
    if (!file->free_list.seek)
        return never_closed();
    if (file->begin < LONGEST_HEADER)
        return hk_damaged("its header makes no sense");
    return check_end(file, end);
}

bool hk_root_next_gap(const hk_tfile *file, hk_cursor *list, hk_extent *gap) {
    size_t seek_size = hk_next_be(list, 2) > HK_LONG_SEEKS ? 8 : 4;
    uint64_t first = hk_next_be(list, seek_size), last = hk_next_be(list, seek_size);
    *gap = (hk_extent){first, last + 1 - first};
    return !list->overrun && last < file->space.end;
}

static hist_status wiped_out(void) {
    return hk_damaged("a list of keys has been wiped out");
}

/* A list that counts no keys but has spare room is normal in uproot's files, but is also what a
 * stretch of zeros from a failed disk leaves. Such zeros either end inside the list, or go on over
 * the size of the record that follows it. */
static hist_status check_empty(hk_tfile *file, const hk_tdirectory *directory, hk_cursor spare) {
    if (hk_bytes_left(&spare) <= 8 || hk_next_be(&spare, 8))
        return HIST_OK;
    while (hk_bytes_left(&spare))
        if (hk_next_be(&spare, 1))
            return wiped_out();
    uint64_t next = directory->keys.seek + directory->keys.size;
    hk_trecord free_list;
    hk_extent gap;
    HK_TRY(hk_root_read_unlisted(file, file->free_list, &free_list));
    for (hk_cursor list = hk_cursor_over(free_list.plain); hk_root_next_gap(file, &list, &gap);)
        if (gap.seek == next)
            return HIST_OK;
    if (next == file->space.end)
        return HIST_OK;
    hk_span size;
    HK_TRY(hk_root_read_bytes(file, (hk_extent){next, 4}, &size));
    return hk_load_be(size.bytes, 4) ? HIST_OK : wiped_out();
}

static hist_status read_keys(hk_tfile *file, hk_tdirectory *directory) {
    file->bytes_of_keys += directory->keys.size;
    if (file->bytes_of_keys > file->space.end)
        return hk_damaged("its lists of keys are larger than itself");
    hk_span bytes, texts[3];
    hk_tkey key;
    HK_TRY(hk_root_read_bytes(file, directory->keys, &bytes));
    hk_cursor in = hk_cursor_over(bytes);
    bool has_header = hk_root_parse_key(&in, &key, texts);
    size_t n = hk_next_be(&in, 4);
    if (!has_header || in.overrun)
        return hk_damaged("a list of keys is not where it should be");
    if (!n)
        return check_empty(file, directory, in);
    HK_TRY(hk_root_reserve(directory, MIN(n, bytes.n / HK_SHORTEST_KEY)));
    for (hk_tentry *entry; n > 0; n--) {
        HK_TRY(hk_root_read_key(&in, &key));
        HK_TRY(hk_root_add_key(directory, &key, &entry));
    }
    for (size_t i = 0; i < directory->n; i++)
        hk_root_sort_cycles(directory->entries[i]);
    return HIST_OK;
}

static hist_status read_directory(hk_tfile *file, hk_tdirectory *directory, hk_extent record) {
    hk_span bytes;
    HK_TRY(hk_root_read_bytes(file, (hk_extent){record.seek, MIN(record.size, LONGEST_DIRECTORY)},
                              &bytes));
    hk_cursor in = hk_cursor_over(bytes);
    size_t version = hk_next_be(&in, 2), seek_size = version > HK_LONG_SEEKS ? 8 : 4;
    directory->record = record;
    directory->created = (uint32_t)hk_next_be(&in, 4);
    hk_next_be(&in, 4); /* when it last changed */
    directory->keys.size = hk_next_be(&in, 4);
    directory->name_size = (uint32_t)hk_next_be(&in, 4);
    hk_next_be(&in, seek_size); /* its own place, which the caller knows */
    directory->parent_seek = hk_next_be(&in, seek_size);
    directory->keys.seek = hk_next_be(&in, seek_size);
    if (in.overrun || !version)
        return hk_damaged("a directory is not where it should be");
    return directory->keys.seek ? read_keys(file, directory) : never_closed();
}

hist_status hk_root_enter(hk_tfile *file, hk_tentry *entry) {
    if (entry->inside)
        return HIST_OK;
    const hk_tkey *key = entry->keys;
    hk_tdirectory *inside = hk_root_new_directory(entry);
    if (!inside)
        return hist_last_status();
    inside->seek = key->seek;
    hist_status status =
        read_directory(file, inside, (hk_extent){key->seek + key->length, key->size - key->length});
    if (status)
        hk_root_free_directory(inside);
    else
        entry->inside = inside;
    return status;
}

hist_status hk_root_open(hk_tfile *file, int fd) {
    struct stat about;
    if (fstat(fd, &about))
        return hk_system_error("cannot read it");
    file->fd = fd;
    file->space.end = (uint64_t)about.st_size;
    HK_TRY(read_header(file));
    hk_span size;
    HK_TRY(hk_root_read_bytes(file, (hk_extent){file->begin, 4}, &size));
    uint64_t record_size = hk_load_be(size.bytes, 4);
    if (record_size < file->name_size)
        return hk_damaged("its top directory is not where it should be");
    file->top = hk_root_new_directory(NULL);
    if (!file->top)
        return HIST_ERROR_MEMORY;
    file->top->seek = file->begin;
    return read_directory(
        file, file->top,
        (hk_extent){(uint64_t)file->begin + file->name_size, record_size - file->name_size});
}

void hk_root_close(hk_tfile *file) {
    hk_root_free_directory(file->top);
    free(file->space.gaps);
    free(file->window.bytes);
    free(file->plain.bytes);
    free(file->pending.bytes);
}

hist_status hk_root_unpack_record(hk_tfile *file, hk_span bytes, const hk_tkey *listed,
                                  hk_trecord *record) {
    hk_tkey *key = &record->key;
    hk_span texts[3];
    hk_cursor in = hk_cursor_over(bytes);
    if (!hk_root_parse_key(&in, key, texts) || key->size > bytes.n ||
        (listed && (key->size != listed->size || key->plain_size != listed->plain_size ||
                    key->length != listed->length || !hk_span_is(texts[0], listed->class_name) ||
                    !hk_span_is(texts[1], listed->name))))
        return hk_damaged("a record is not where it should be");
    if (key->plain_size > HK_LARGEST_OBJECT)
        return hk_fail(HIST_ERROR_FORMAT, "a record of %u bytes is past the limit of 1 GiB",
                       key->plain_size);
    record->stored = (hk_span){bytes.bytes + key->length, key->size - key->length};
    return hk_root_decompress(record->stored, key->plain_size, &file->plain, &record->plain);
}

hist_status hk_root_read_record(hk_tfile *file, const hk_tkey *listed, hk_trecord *record) {
    hk_span bytes;
    HK_TRY(hk_root_read_bytes(file, (hk_extent){listed->seek, listed->size}, &bytes));
    return hk_root_unpack_record(file, bytes, listed, record);
}

hist_status hk_root_read_unlisted(hk_tfile *file, hk_extent extent, hk_trecord *record) {
    hk_span bytes;
    HK_TRY(hk_root_read_bytes(file, extent, &bytes));
    return hk_root_unpack_record(file, bytes, NULL, record);
}
