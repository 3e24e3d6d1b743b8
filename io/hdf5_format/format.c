/* HDF5 behind the interface of io/file/format.h. */
#include "io/file/format.h"

#include <math.h>

#include "io/hdf5/draft.h"
#include "io/hdf5/header.h"
#include "io/hdf5_format/tree.h"
#include "src/storage/runs.h"

typedef struct hdf5_file {
    hk_h5_file h5;
    hk_claim *claim; /* if it is written */
    bool broken;     /* a write failed half way */
    bool overwrote;
    hk_parent parent;
} hdf5_file;

static hist_status open_file(const char *path, int fd, void **made) {
    HK_TRY(hk_check_headroom());
    hdf5_file *file = *made = hk_alloc(1, sizeof *file);
    if (!file)
        return HIST_ERROR_MEMORY;
    HK_H5_LOCK;
    return hk_open_to_read(path, fd, &file->h5);
}

static hist_status create(hk_claim *claim, HK_UNUSED int compression, void **made) {
    HK_TRY(hk_check_headroom());
    hdf5_file *file = *made = hk_alloc(1, sizeof *file);
    if (!file)
        return HIST_ERROR_MEMORY;
    file->claim = claim;
    HK_H5_LOCK;
    return hk_open_descriptor(claim->new, true, &file->h5);
}

static void close_file(void *handle) {
    hdf5_file *file = handle;
    HK_H5_LOCK;
    hk_h5_close(&file->parent.id);
    hk_close_file(&file->h5);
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
    HK_H5_LOCK;
    return hk_walk(&file->h5, directory, listing);
}

static hist_status find(void *handle, const char *name, hk_item *item) {
    const hdf5_file *file = handle;
    HK_TRY(check_whole(file));
    HK_H5_LOCK;
    HK_NODE(node);
    HK_TRY(hk_find(file->h5.id, name, &node));
    *item = node.item;
    return HIST_OK;
}

/* Leaves *h NULL if the shortcut of header.h declines. */
static hist_status read_from_header(hk_disk *disk, haddr_t address, hist_t **h) {
    HK_OBJECT(group);
    hist_status status = hk_read_header(disk, address, &group.header);
    if (!status)
        status = hk_read_histogram(group, h);
    return status == HIST_ERROR_MEMORY ? status : HIST_OK;
}

static hist_status read_value(void *handle, const hk_item *item, hk_value *value) {
    const hdf5_file *file = handle;
    *value = (hk_value){0};
    HK_TRY(check_whole(file));
    if (!hk_is_value(item->kind))
        return hk_fail(HIST_ERROR_NO_NAME, "it is not a histogram, but a %s", item->type);
    HK_H5_LOCK;
    if (item->kind == HK_HISTOGRAM && file->h5.reads_headers)
        HK_TRY(read_from_header(file->h5.disk, item->place, &value->h));
    if (value->h)
        return HIST_OK;
    HK_TRY(hk_check_headroom());
    HK_ID object = H5Oopen_by_addr(file->h5.id, item->place);
    HK_TRY(hk_read_ok(object, "it"));
    return item->kind == HK_NUMBER ? hk_load_number(object, &value->number)
                                   : hk_read_histogram((hk_object){.id = object}, &value->h);
}

/* ---- Writing ---- */

static bool is_small(const hist_t *h) {
    hk_box visible = hk_box_of(h, 0);
    return hk_box_size(h, &visible) <= HK_HEADER_BYTES / sizeof(double);
}

static hist_status write_histogram(hdf5_file *file, const hist_t *h, const char *name,
                                   const hk_layout *layout, bool taken) {
    /* Only libhdf5 can use the space that an old histogram leaves. */
    if (!taken && file->h5.accepts_drafts && is_small(h)) {
        hist_status status = layout->write(hk_start_draft(file->h5.disk), h);
        bool declined = status && status != HIST_ERROR_MEMORY;
        if (!status)
            status = hk_place_draft(file->parent.id, name);
        hk_drop_draft();
        if (!declined)
            return status;
    }
    HK_ID group = H5Gcreate2(file->parent.id, name, hk_h5.link, hk_h5.histogram_group, H5P_DEFAULT);
    HK_TRY(hk_write_ok(group, name));
    return layout->write(group, h);
}

static hist_status write_value(void *handle, const char *name, const hk_value *value,
                               unsigned flags) {
    hdf5_file *file = handle;
    HK_TRY(check_whole(file));
    if (value->h)
        HK_TRY(hk_check_storable(value->h));
    else if (strcmp(basename(name), "edges_1") == 0)
        return hk_fail(HIST_ERROR_VALUE, "with this name, its group could pass for a histogram");
    HK_H5_LOCK;
    bool taken;
    HK_TRY(hk_check_place(file->h5.id, &file->parent, name, flags & HIST_OVERWRITE, &taken));
    HK_TRY(hk_check_headroom());
    file->broken = true;
    file->overwrote |= taken;
    HK_TRY(hk_make_place(file->h5.id, &file->parent, name, taken));
    const hk_layout *layout = flags & HIST_UHI ? &hk_uhi_layout : &hk_fhist_layout;
    HK_TRY(value->h ? write_histogram(file, value->h, basename(name), layout, taken)
                    : hk_store_number(file->parent.id, basename(name), &value->number));
    HK_TRY(hk_check_written(&file->h5));
    file->broken = false;
    return HIST_OK;
}

/* The new file replaces the old one only if it opens. */
static hist_status check_reopens(int fd) {
    HK_H5_FILE(again);
    H5G_info_t root;
    hist_status status = hk_open_descriptor(fd, false, &again);
    if (!status)
        status = hk_read_ok(H5Gget_info(again.id, &root), "its root group");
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
    /* A file that accepts no drafts has settings of its own, which a copy would lose. */
    if (!file->overwrote || !file->h5.accepts_drafts)
        return false;
    return H5Fget_freespace(file->h5.id) > (hssize_t)disk->end / 4 ||
           size_class(disk->end) > size_class((uint64_t)file->claim->about_old.st_size);
}

static hist_status finish(void *handle) {
    hdf5_file *file = handle;
    HK_TRY(check_whole(file));
    HK_H5_LOCK;
    hk_h5_close(&file->parent.id);
    file->parent.id = 0;
    bool wasteful = is_worth_compacting(file);
    HK_TRY(hk_finish_writing(&file->h5));
    HK_TRY(check_reopens(file->claim->new));
    /* The file is good as it is, so it does not matter why it could not be made smaller. */
    bool no_memory = wasteful && hk_rebuild(file->claim, compact) == HIST_ERROR_MEMORY;
    return no_memory ? HIST_ERROR_MEMORY : HIST_OK;
}

const hk_format hk_hdf5_format = {.name = "HDF5",
                                  .recognises = hk_is_hdf5,
                                  .open = open_file,
                                  .create = create,
                                  .finish = finish,
                                  .close = close_file,
                                  .list = list,
                                  .find = find,
                                  .read = read_value,
                                  .write = write_value};
