/* The file handle, and the two calls for a single histogram. */
#include <stdlib.h>
#include <string.h>

#include "io/file/image.h"
#include "io/file/replace.h"
#include "io/file/tree.h"

/* More than HDF5's own records take for one histogram, its groups and their indices. */
enum { OVERHEAD_BYTES = 4 << 20 };

struct hist_file {
    char *path;
    hist_file_mode mode;
    hid_t id;    /* 0 once committed */
    bool broken; /* a write failed half way */
    bool listed;
    hk_contents contents;
    hk_claim claim;
    hk_image image;
};

static hist_status prepare_image(hist_file_t *file) {
    HK_TRY(hk_claim_file(&file->claim, file->path));
    bool exists = file->claim.old >= 0;
    if (exists && file->mode == HIST_FILE_CREATE)
        return hk_fail(HIST_ERROR_EXISTS, "the file already exists");
    size_t size = exists && file->mode == HIST_FILE_ADD ? (size_t)file->claim.about_old.st_size : 0;
    HK_TRY(hk_reserve_image(&file->image, size + OVERHEAD_BYTES));
    return size ? hk_read_old(&file->claim, hk_resize_image(&file->image, size)) : HIST_OK;
}

static hist_status open_file(hist_file_t *file) {
    if (file->mode != HIST_FILE_READ)
        HK_TRY(prepare_image(file));
    hk_h5_enter();
    hist_status status = file->mode == HIST_FILE_READ ? hk_open_to_read(file->path, &file->id)
                                                      : hk_open_image(&file->image, &file->id);
    hk_h5_leave();
    return status;
}

hist_file_t *hist_file_open(const char *path, hist_file_mode mode) {
    if (hk_given(path))
        return NULL;
    if (!*path || (unsigned)mode > HIST_FILE_REPLACE) {
        hk_record(HIST_ERROR_VALUE, *path ? "%d is not a file mode" : "the file's path is empty",
                  (int)mode);
        return NULL;
    }
    hist_file_t *file = hk_alloc(1, sizeof *file);
    if (!file)
        return NULL;
    file->mode = mode;
    file->path = hk_strdup(path);
    if (file->path && !hk_at(path, open_file(file)))
        return file;
    hist_file_free(file);
    return NULL;
}

void hist_file_free(hist_file_t *file) {
    if (!file)
        return;
    hk_h5_enter();
    hk_h5_close(&file->id);
    hk_h5_leave();
    hk_free_image(&file->image);
    hk_release(&file->claim);
    hk_free_contents(&file->contents);
    free(file->path);
    free(file);
}

static hist_status check_open(const hist_file_t *file, bool to_write) {
    if (!file->id)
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
    HK_TRY(hk_walk(file->id, false, &file->contents));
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
    if (check_open(file, false) || hk_find(file->id, name, &group, &layout))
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

static hist_status reserve_for(hist_file_t *file, const hist_t *h) {
    hsize_t used = 0;
    HK_TRY(hk_write_ok(H5Fget_filesize(file->id, &used), "in memory"));
    size_t bytes = h->n_cells * sizeof *h->cells;
    for (size_t a = 0; a < h->ndim; a++) {
        const hist_axis_t *axis = h->axes[a];
        size_t width = axis->strings ? hk_longest(axis->strings, axis->nbins) : sizeof(int64_t);
        bytes += axis->nbins * (sizeof *axis->edges + (axis->sorted ? width : 0));
    }
    /* Padded chunks take up to half as much again. */
    return hk_reserve_image(&file->image, used + bytes * 3 / 2 + OVERHEAD_BYTES);
}

static hist_status write_named(hist_file_t *file, const hist_t *h, const char *name,
                               unsigned flags) {
    bool taken;
    HK_TRY(check_open(file, true));
    HK_TRY(hk_check_storable(h));
    HK_TRY(hk_check_place(file->id, name, flags & HIST_OVERWRITE, &taken));
    HK_TRY(reserve_for(file, h));
    file->listed = false;
    file->broken = true;
    HK_ID group = 0;
    HK_TRY(hk_make_place(file->id, name, taken, &group));
    HK_TRY(flags & HIST_UHI ? hk_write_uhi(group, h) : hk_write_fhist(group, h));
    file->broken = false;
    return HIST_OK;
}

hist_status hist_file_write(hist_file_t *file, const hist_t *h, const char *name, unsigned flags) {
    HK_TRY(hk_given(file));
    HK_TRY(hk_check_flags(flags, HIST_OVERWRITE | HIST_UHI));
    HK_TRY(hk_at(file->path, hk_check_name(name)));
    hist_status status = hk_lock_current(h);
    if (!status) {
        hk_h5_enter();
        status = write_named(file, h, name, flags);
        hk_h5_leave();
        hk_unlock(h);
    }
    return hk_at(file->path, hk_at(name, status));
}

static hist_status close_image(hist_file_t *file) {
    HK_TRY(check_open(file, true));
    hid_t id = file->id;
    file->id = 0;
    /* Only a flush sets the image's size to the file's. */
    hist_status status = hk_write_ok(H5Fflush(id, H5F_SCOPE_LOCAL), "in memory");
    herr_t closed = H5Fclose(id);
    return status ? status : hk_write_ok(closed, "in memory");
}

hist_status hist_file_commit(hist_file_t *file) {
    HK_TRY(hk_given(file));
    hk_h5_enter();
    hist_status status = close_image(file);
    hk_h5_leave();
    if (!status)
        status = hk_replace(&file->claim, file->image.data, file->image.size);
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
