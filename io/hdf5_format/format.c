/* HDF5 behind the interface of io/file/format.h. */
#include "io/file/format.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/hdf5/draft.h"
#include "io/hdf5/header.h"
#include "io/hdf5_format/tree.h"

typedef struct hdf5_file {
    hk_h5_file h5;
    bool has_plain_headers;
    hk_claim *claim; /* if it is written */
    bool broken;     /* a write failed half way */
    bool overwrote;
    hk_parent parent;
} hdf5_file;

#define WITH_LOCK(call)                                                                            \
    hk_h5_enter();                                                                                 \
    hist_status status = (call);                                                                   \
    hk_h5_leave();                                                                                 \
    return status

/* The signature follows a user block, whose size is a power of two from 512. */
static bool recognises(int fd) {
    char start[8];
    for (off_t at = 0; pread(fd, start, sizeof start, at) == sizeof start; at = at ? 2 * at : 512)
        if (memcmp(start, "\211HDF\r\n\32\n", sizeof start) == 0)
            return true;
    return false;
}

static hist_status open_locked(hdf5_file *file, const char *path, int fd) {
    HK_TRY(hk_open_shared(path, fd, &file->h5));
    file->has_plain_headers = hk_has_plain_headers(&file->h5);
    return HIST_OK;
}

static hist_status open_file(const char *path, int fd, void **made) {
    HK_TRY(hk_check_headroom());
    hdf5_file *file = *made = hk_alloc(1, sizeof *file);
    if (!file)
        return HIST_ERROR_MEMORY;
    WITH_LOCK(open_locked(file, path, fd));
}

static hist_status create(hk_claim *claim, HK_UNUSED int compression, void **made) {
    HK_TRY(hk_check_headroom());
    hdf5_file *file = *made = hk_alloc(1, sizeof *file);
    if (!file)
        return HIST_ERROR_MEMORY;
    file->claim = claim;
    WITH_LOCK(hk_open_descriptor(claim->new, true, &file->h5));
}

static void close_parent(hdf5_file *file) {
    hk_h5_close(&file->parent.id);
    file->parent.id = 0;
}

static void close_file(void *handle) {
    hdf5_file *file = handle;
    hk_h5_enter();
    close_parent(file);
    hk_close_file(&file->h5);
    hk_h5_leave();
    free(file);
}

static hist_status check_whole(const hdf5_file *file) {
    if (file->broken)
        return hk_fail(HIST_ERROR_IO, "an earlier write failed, so the file is left as it was");
    return HIST_OK;
}

/* ---- Reading ---- */

static hist_status list(void *handle, const char *directory, HK_UNUSED hk_view view,
                        hk_listing *listing) {
    const hdf5_file *file = handle;
    HK_TRY(check_whole(file));
    WITH_LOCK(hk_walk(&file->h5, directory, listing));
}

static hist_status find_locked(const hdf5_file *file, const char *name, hk_item *item) {
    HK_ID object = 0;
    return hk_find(file->h5.id, name, &object, item);
}

static hist_status find(void *file, const char *name, hk_item *item) {
    HK_TRY(check_whole(file));
    WITH_LOCK(find_locked(file, name, item));
}

static hist_status read_histogram(hk_object group, hist_t **h) {
    hk_layout layout;
    HK_TRY(hk_detect_layout(group, &layout));
    *h = hk_read_histogram(group, layout);
    return *h ? HIST_OK : hist_last_status();
}

/* Leaves *h NULL if the shortcut of header.h declines. */
static hist_status read_from_header(hk_disk *disk, haddr_t address, hist_t **h) {
    HK_OBJECT(group);
    hist_status status = hk_read_header(disk, address, &group.header);
    if (!status)
        status = read_histogram(group, h);
    return status == HIST_ERROR_MEMORY ? status : HIST_OK;
}

static hist_status read_locked(const hdf5_file *file, const hk_item *item, hk_value *value) {
    if (item->kind == HK_HISTOGRAM && file->has_plain_headers)
        HK_TRY(read_from_header(file->h5.disk, item->place, &value->h));
    if (value->h)
        return HIST_OK;
    HK_TRY(hk_check_headroom());
    HK_ID object = H5Oopen_by_addr(file->h5.id, item->place);
    HK_TRY(hk_read_ok(object, "it"));
    return item->kind == HK_NUMBER ? hk_load_number(object, &value->number)
                                   : read_histogram((hk_object){.id = object}, &value->h);
}

static hist_status read_value(void *file, const hk_item *item, hk_value *value) {
    *value = (hk_value){0};
    HK_TRY(check_whole(file));
    if (!hk_is_value(item->kind))
        return hk_fail(HIST_ERROR_NO_NAME, "it is not a histogram, but a %s", item->type);
    WITH_LOCK(read_locked(file, item, value));
}

/* ---- Writing ---- */

static hist_status write_layout(hid_t group, const hist_t *h, unsigned flags) {
    return flags & HIST_UHI ? hk_write_uhi(group, h) : hk_write_fhist(group, h);
}

static bool is_small(const hist_t *h) {
    hk_box visible = hk_box_of(h, 0);
    return hk_box_size(h, &visible) <= HK_HEADER_BYTES / sizeof(double);
}

/* Sets *written unless the draft was declined. */
static hist_status write_draft(hdf5_file *file, const hist_t *h, const char *name, unsigned flags,
                               bool *written) {
    hist_status status = write_layout(hk_start_draft(), h, flags);
    *written = !status;
    if (!status)
        status = hk_place_draft(file->h5.disk, file->parent.id, name);
    hk_drop_draft();
    return *written || status == HIST_ERROR_MEMORY ? status : HIST_OK;
}

static hist_status write_histogram(hdf5_file *file, const hist_t *h, const char *name,
                                   unsigned flags, bool taken) {
    bool written = false;
    /* Only libhdf5 can use the space that an old histogram leaves. */
    if (!taken && file->h5.disk->takes_drafts && is_small(h))
        HK_TRY(write_draft(file, h, name, flags, &written));
    if (written)
        return HIST_OK;
    HK_ID group = H5Gcreate2(file->parent.id, name, hk_lists.link, hk_lists.roomy, H5P_DEFAULT);
    HK_TRY(hk_write_ok(group, name));
    return write_layout(group, h, flags);
}

static hist_status write_locked(hdf5_file *file, const char *name, const hk_value *value,
                                unsigned flags) {
    bool taken;
    HK_TRY(hk_check_place(file->h5.id, &file->parent, name, flags & HIST_OVERWRITE, &taken));
    HK_TRY(hk_check_headroom());
    file->broken = true;
    file->overwrote |= taken;
    HK_TRY(hk_make_place(file->h5.id, &file->parent, name, taken));
    HK_TRY(value->h ? write_histogram(file, value->h, basename(name), flags, taken)
                    : hk_store_number(file->parent.id, basename(name), &value->number));
    HK_TRY(hk_check_written(&file->h5));
    file->broken = false;
    return HIST_OK;
}

static hist_status write_value(void *file, const char *name, const hk_value *value,
                               unsigned flags) {
    HK_TRY(check_whole(file));
    if (value->h)
        HK_TRY(hk_check_storable(value->h));
    else if (strcmp(basename(name), "edges_1") == 0)
        return hk_fail(HIST_ERROR_VALUE, "with this name, its group could pass for a histogram");
    WITH_LOCK(write_locked(file, name, value, flags));
}

/* The last guard of the old file: the new one replaces it only if it opens. */
static hist_status check_reopens(int fd) {
    hk_h5_file again = {0};
    H5G_info_t root;
    hist_status status = hk_open_descriptor(fd, false, &again);
    if (!status)
        status = hk_read_ok(H5Gget_info(again.id, &root), "its root group");
    hk_close_file(&again);
    if (!status || status == HIST_ERROR_MEMORY)
        return status;
    return hk_fail(HIST_ERROR_IO, "it is left as it was, because the new file does not open: %s",
                   hist_last_error());
}

static hist_status compact(int from, int to) {
    HK_TRY(hk_copy_compactly(from, to));
    return check_reopens(to);
}

/* Rises by 1 each time a size grows by about a fifth. */
static int size_class(uint64_t bytes) {
    return (int)(4 * log2((double)bytes + 1));
}

/* What earlier saves left unused is not known, so a file is also compacted whenever it has grown to
 * the next class. That bounds both the waste and the time spent on it. */
static bool is_worth_compacting(const hdf5_file *file) {
    const hk_disk *disk = file->h5.disk;
    if (!file->overwrote || !disk->takes_drafts) /* else it may have settings of its own */
        return false;
    return H5Fget_freespace(file->h5.id) > (hssize_t)disk->end / 4 ||
           size_class(disk->end) > size_class((uint64_t)file->claim->about_old.st_size);
}

static hist_status finish_locked(hdf5_file *file) {
    close_parent(file);
    bool wasteful = is_worth_compacting(file);
    HK_TRY(hk_finish_writing(&file->h5));
    HK_TRY(check_reopens(file->claim->new));
    /* The file is good as it is, so it does not matter why it could not be made smaller. */
    bool no_memory = wasteful && hk_rebuild(file->claim, compact) == HIST_ERROR_MEMORY;
    return no_memory ? HIST_ERROR_MEMORY : HIST_OK;
}

static hist_status finish(void *file) {
    HK_TRY(check_whole(file));
    WITH_LOCK(finish_locked(file));
}

const hk_format hk_hdf5_format = {.name = "HDF5",
                                  .recognises = recognises,
                                  .open = open_file,
                                  .create = create,
                                  .finish = finish,
                                  .close = close_file,
                                  .list = list,
                                  .find = find,
                                  .read = read_value,
                                  .write = write_value};
