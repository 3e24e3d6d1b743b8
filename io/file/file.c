/* The file handle, and the two calls for a single histogram. */
#include "io/file/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "histkit/file.h"
#include "io/file/replace.h"
#include "io/file/tree.h"
#include "io/hdf5/draft.h"

struct hist_file {
    char *path;
    hist_file_mode mode;
    hk_h5_file h5; /* closed once committed */
    bool broken;   /* a write failed half way */
    bool listed, overwrote;
    hk_contents contents;
    hk_claim claim;
    hk_parent parent;
};

static void close_parent(hist_file_t *file) {
    hk_h5_close(&file->parent.id);
    file->parent.id = 0;
}

static hist_status claim(hist_file_t *file, bool *busy) {
    if (file->mode == HIST_FILE_READ)
        return HIST_OK;
    HK_TRY(hk_claim_file(&file->claim, file->path, busy));
    if (file->claim.old >= 0 && file->mode == HIST_FILE_CREATE)
        return hk_fail(HIST_ERROR_EXISTS, "the file already exists");
    return HIST_OK;
}

hist_status hk_file_claim(const char *path, hist_file_mode mode, bool wait, hist_file_t **file) {
    *file = NULL;
    HK_TRY(hk_given(path));
    if (!*path || (unsigned)mode > HIST_FILE_RAW)
        return hk_fail(HIST_ERROR_VALUE,
                       *path ? "%d is not a file mode" : "the file's path is empty", (int)mode);
    hist_file_t *made = hk_alloc(1, sizeof *made);
    if (!made)
        return HIST_ERROR_MEMORY;
    made->mode = mode;
    made->path = hk_strdup(path);
    bool busy = false;
    hist_status status =
        made->path ? hk_at(path, claim(made, wait ? NULL : &busy)) : HIST_ERROR_MEMORY;
    if (status || busy)
        hist_file_free(made);
    else
        *file = made;
    return status;
}

static hist_status start(hist_file_t *file) {
    if (file->mode == HIST_FILE_RAW)
        return hk_start_replacement(&file->claim, true);
    HK_TRY(hk_check_headroom());
    bool reading = file->mode == HIST_FILE_READ;
    if (!reading)
        HK_TRY(hk_start_replacement(&file->claim, file->mode == HIST_FILE_ADD));
    hk_h5_enter();
    hist_status status = reading ? hk_open_to_read(file->path, &file->h5)
                                 : hk_open_descriptor(file->claim.new, true, &file->h5);
    hk_h5_leave();
    return status;
}

hist_status hk_file_start(hist_file_t *file) {
    return hk_at(file->path, start(file));
}

static hist_status open_file(const char *path, hist_file_mode mode, bool wait, hist_file_t **file) {
    HK_TRY(hk_file_claim(path, mode, wait, file));
    hist_status status = *file ? hk_file_start(*file) : HIST_OK;
    if (status) {
        hist_file_free(*file);
        *file = NULL;
    }
    return status;
}

hist_file_t *hist_file_open(const char *path, hist_file_mode mode) {
    hist_file_t *file;
    open_file(path, mode, true, &file);
    return file;
}

hist_status hist_file_try_open(const char *path, hist_file_mode mode, hist_file_t **file) {
    HK_TRY(hk_given(file));
    return open_file(path, mode, false, file);
}

void hist_file_free(hist_file_t *file) {
    if (!file)
        return;
    if (file->h5.disk || file->h5.owns_fd) {
        hk_h5_enter();
        close_parent(file);
        hk_close_file(&file->h5);
        hk_h5_leave();
    }
    hk_release(&file->claim);
    hk_free_contents(&file->contents);
    free(file->path);
    free(file);
}

static bool is_open_raw(const hist_file_t *file) {
    return file->mode == HIST_FILE_RAW && file->claim.hidden;
}

const char *hist_file_raw_path(const hist_file_t *file) {
    if (hk_given(file))
        return NULL;
    if (is_open_raw(file))
        return file->claim.hidden->temporary;
    hk_record(HIST_ERROR_VALUE, "%s: the file is not open with HIST_FILE_RAW", file->path);
    return NULL;
}

static hist_status check_open(const hist_file_t *file, bool to_write) {
    if (is_open_raw(file))
        return hk_fail(HIST_ERROR_VALUE, "with HIST_FILE_RAW, another library reads and writes it");
    if (!file->h5.id)
        return hk_fail(HIST_ERROR_VALUE, "the file was closed by its commit");
    if (file->broken)
        return hk_fail(HIST_ERROR_IO, "an earlier write failed, so the file is left as it was");
    if (to_write && file->mode == HIST_FILE_READ)
        return hk_fail(HIST_ERROR_VALUE, "the file is open for reading only");
    return HIST_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static hist_status list(hist_file_t *file) {
    HK_TRY(check_open(file, false));
    if (file->listed)
        return HIST_OK;
    hk_free_contents(&file->contents);
    HK_TRY(hk_walk(&file->h5, NULL, &file->contents));
    hk_list *found = &file->contents.histograms;
    if (found->n)
        qsort(found->names, found->n, sizeof *found->names, compare_names);
    file->listed = true;
    return HIST_OK;
}

hist_status hist_file_list(hist_file_t *file, const char *const **names, size_t *n) {
    HK_TRY(hk_given(file));
    HK_TRY(hk_given(names));
    HK_TRY(hk_given(n));
    hk_h5_enter();
    hist_status status = list(file);
    *names = (const char *const *)file->contents.histograms.names;
    *n = status ? 0 : file->contents.histograms.n;
    hk_h5_leave();
    return hk_at(file->path, status);
}

static hist_t *read_named(const hist_file_t *file, const char *name) {
    HK_ID group = 0;
    hk_layout layout;
    if (check_open(file, false) || hk_find(file->h5.id, name, &group, &layout))
        return NULL;
    return hk_read_histogram((hk_object){.id = group}, layout);
}

hist_t *hist_file_read(hist_file_t *file, const char *name) {
    if (hk_given(file) || hk_at(file->path, hk_check_name(name)))
        return NULL;
    hk_h5_enter();
    hist_t *h = read_named(file, name);
    hk_h5_leave();
    if (!h)
        hk_at(file->path, hk_at(name, hist_last_status()));
    return h;
}

static hist_status write_layout(hid_t group, const hist_t *h, unsigned flags) {
    return flags & HIST_UHI ? hk_write_uhi(group, h) : hk_write_fhist(group, h);
}

static bool is_small(const hist_t *h) {
    hk_box visible = hk_box_of(h, 0);
    return hk_box_size(h, &visible) <= HK_HEADER_BYTES / sizeof(double);
}

/* Sets *written unless the draft was declined. */
static hist_status write_draft(hist_file_t *file, const hist_t *h, const char *name, unsigned flags,
                               bool *written) {
    hist_status status = write_layout(hk_start_draft(), h, flags);
    *written = !status;
    if (!status)
        status = hk_place_draft(file->h5.disk, file->parent.id, name);
    hk_drop_draft();
    return *written || status == HIST_ERROR_MEMORY ? status : HIST_OK;
}

static hist_status write_group(hid_t parent, const hist_t *h, const char *name, unsigned flags) {
    HK_ID group = H5Gcreate2(parent, name, hk_lists.link, hk_lists.roomy, H5P_DEFAULT);
    HK_TRY(hk_write_ok(group, name));
    return write_layout(group, h, flags);
}

static hist_status write_named(hist_file_t *file, const hist_t *h, const char *name,
                               unsigned flags) {
    bool taken, written = false;
    HK_TRY(check_open(file, true));
    HK_TRY(hk_check_storable(h));
    HK_TRY(hk_check_place(file->h5.id, &file->parent, name, flags & HIST_OVERWRITE, &taken));
    HK_TRY(hk_check_headroom());
    file->listed = false;
    file->broken = true;
    file->overwrote |= taken;
    HK_TRY(hk_make_place(file->h5.id, &file->parent, name, taken));
    /* Only libhdf5 can use the space that an old histogram leaves. */
    if (!taken && file->h5.disk->takes_drafts && is_small(h))
        HK_TRY(write_draft(file, h, basename(name), flags, &written));
    if (!written)
        HK_TRY(write_group(file->parent.id, h, basename(name), flags));
    HK_TRY(hk_check_written(&file->h5));
    file->broken = false;
    return HIST_OK;
}

hist_status hist_file_write(hist_file_t *file, const hist_t *h, const char *name, unsigned flags) {
    HK_TRY(hk_given(file));
    HK_TRY(hk_check_flags(flags, HIST_OVERWRITE | HIST_UHI));
    HK_TRY(hk_at(file->path, hk_check_name(name)));
    HK_TRY(hk_at(file->path, hk_at(name, hk_lock_current(h))));
    hk_h5_enter();
    hist_status status = write_named(file, h, name, flags);
    /* A full disk is no fault of the histogram that happened to meet it. */
    bool full = file->h5.disk && file->h5.disk->error;
    hk_h5_leave();
    hk_unlock(h);
    return hk_at(file->path, full ? status : hk_at(name, status));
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
static bool is_worth_compacting(const hist_file_t *file) {
    const hk_disk *disk = file->h5.disk;
    if (!file->overwrote || !disk->takes_drafts) /* else it may have settings of its own */
        return false;
    return H5Fget_freespace(file->h5.id) > (hssize_t)disk->end / 4 ||
           size_class(disk->end) > size_class((uint64_t)file->claim.about_old.st_size);
}

static hist_status finish(hist_file_t *file) {
    if (is_open_raw(file))
        return HIST_OK;
    HK_TRY(check_open(file, true));
    bool wasteful = is_worth_compacting(file);
    HK_TRY(hk_finish_writing(&file->h5));
    HK_TRY(check_reopens(file->claim.new));
    /* The file is good as it is, so it does not matter why it could not be made smaller. */
    bool no_memory = wasteful && hk_rebuild(&file->claim, compact) == HIST_ERROR_MEMORY;
    return no_memory ? HIST_ERROR_MEMORY : HIST_OK;
}

hist_status hist_file_commit(hist_file_t *file) {
    HK_TRY(hk_given(file));
    hk_h5_enter();
    close_parent(file);
    hist_status status = finish(file);
    if (file->mode != HIST_FILE_READ)
        hk_close_file(&file->h5);
    hk_h5_leave();
    if (!status)
        status = hk_replace(&file->claim);
    hk_release(&file->claim);
    return hk_at(file->path, status);
}

hist_status hist_save(const hist_t *h, const char *file, const char *name) {
    HK_TRY(hk_given(h));
    hist_file_t *handle = hist_file_open(file, HIST_FILE_ADD);
    hist_status status = handle ? hist_file_write(handle, h, name, 0) : hist_last_status();
    if (!status)
        status = hist_file_commit(handle);
    hist_file_free(handle);
    return status;
}

hist_t *hist_load(const char *file, const char *name) {
    hist_file_t *handle = hist_file_open(file, HIST_FILE_READ);
    hist_t *h = handle ? hist_file_read(handle, name) : NULL;
    hist_file_free(handle);
    return h;
}
