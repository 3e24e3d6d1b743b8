/* The file handle: choosing its format, and reading and writing by name. */
#include "io/file/file.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "src/histogram.h"

enum { MOST_NAME_PARTS = 64 };

static hist_status recognise(int fd, const struct stat *about, const hk_format **format) {
    if (about->st_size == 0)
        return hk_fail(HIST_ERROR_FORMAT, "the file is empty");
    *format = hk_root_format.recognises(fd)   ? &hk_root_format
              : hk_hdf5_format.recognises(fd) ? &hk_hdf5_format
                                              : NULL;
    if (!*format)
        return hk_fail(HIST_ERROR_FORMAT, "it has the signature of neither ROOT nor HDF5");
    return HIST_OK;
}

static hist_status claim_to_read(hist_file_t *file) {
    hist_status status = hk_open_regular(file->path, &file->fd, &file->about);
    HK_TRY(status == HIST_ERROR_NO_FILE ? hk_explain_missing(file->path) : status);
    return recognise(file->fd, &file->about, &file->format);
}

/* By the flag, or else by the suffix. A file that is added to keeps its own format. */
static hist_status choose_format(hist_file_t *file) {
    const char *suffix = strrchr(file->path, '.');
    bool root = file->asked_format ? file->asked_format == HIST_ROOT
                                   : suffix && strcasecmp(suffix, ".root") == 0;
    const hk_format *asked = file->format = root ? &hk_root_format : &hk_hdf5_format;
    const hk_claim *claim = &file->claim;
    if (file->mode != HIST_FILE_ADD || claim->old < 0 || claim->about_old.st_size == 0)
        return HIST_OK;
    HK_TRY(recognise(claim->old, &claim->about_old, &file->format));
    if (file->format != asked && (root || file->asked_format))
        return hk_fail(HIST_ERROR_FORMAT, "its format is %s, so %s cannot be added to it",
                       file->format->name, asked->name);
    return HIST_OK;
}

static hist_status claim_to_write(hist_file_t *file, bool *busy) {
    if (strstr(file->path, "://"))
        return hk_fail(HIST_ERROR_NO_FILE,
                       "only local files are written: copy it there afterwards");
    HK_TRY(hk_claim_file(&file->claim, file->path, busy));
    if (file->claim.old >= 0 && file->mode == HIST_FILE_CREATE)
        return hk_fail(HIST_ERROR_EXISTS, "the file already exists");
    return choose_format(file);
}

static hist_status check_path_and_mode(const char *path, unsigned mode) {
    HK_TRY(hk_given(path));
    unsigned format = mode & HK_FORMAT_FLAGS;
    if (!*path)
        return hk_fail(HIST_ERROR_VALUE, "the file's path is empty");
    if (mode - format > HIST_FILE_REPLACE)
        return hk_fail(HIST_ERROR_VALUE, "%u is not a file mode", mode);
    if (format & (format - 1))
        return hk_fail(HIST_ERROR_VALUE, "a file can have only one format");
    return HIST_OK;
}

hist_status hk_file_claim(const char *path, unsigned mode, bool wait, hist_file_t **file) {
    *file = NULL;
    HK_TRY(check_path_and_mode(path, mode));
    hist_file_t *made = hk_alloc(1, sizeof *made);
    if (!made)
        return HIST_ERROR_MEMORY;
    *made = (hist_file_t){.path = hk_strdup(path),
                          .mode = mode & ~HK_FORMAT_FLAGS,
                          .asked_format = mode & HK_FORMAT_FLAGS,
                          .fd = -1};
    bool busy = false;
    hist_status status = !made->path                    ? HIST_ERROR_MEMORY
                         : made->mode == HIST_FILE_READ ? claim_to_read(made)
                                                        : claim_to_write(made, wait ? NULL : &busy);
    if (status || busy)
        hist_file_free(made);
    else
        *file = made;
    return hk_at(path, status);
}

static hist_status start(hist_file_t *file, int compression) {
    if (file->mode == HIST_FILE_READ)
        return file->format->open(file->path, file->fd, &file->handle);
    HK_TRY(hk_start_replacement(&file->claim, file->mode == HIST_FILE_ADD));
    return file->format->create(&file->claim, compression, &file->handle);
}

hist_status hk_file_start(hist_file_t *file, int compression) {
    return hk_at(file->path, start(file, compression));
}

static hist_status open_file(const char *path, unsigned mode, bool wait, hist_file_t **file) {
    HK_TRY(hk_file_claim(path, mode, wait, file));
    hist_status status = *file ? hk_file_start(*file, HK_DEFAULT_COMPRESSION) : HIST_OK;
    if (status) {
        hist_file_free(*file);
        *file = NULL;
    }
    return status;
}

hist_file_t *hist_file_open(const char *path, unsigned mode) {
    hist_file_t *file;
    open_file(path, mode, true, &file);
    return file;
}

hist_status hist_file_try_open(const char *path, unsigned mode, hist_file_t **file) {
    HK_TRY(hk_given(file));
    return open_file(path, mode, false, file);
}

static void close_handle(hist_file_t *file) {
    if (file->format && file->handle)
        file->format->close(file->handle);
    file->handle = NULL;
}

void hk_file_discard(hist_file_t *file) {
    close_handle(file);
    close(file->claim.new);
    file->claim.new = -1;
    unlink(file->claim.hidden->temporary);
}

void hist_file_free(hist_file_t *file) {
    if (!file)
        return;
    close_handle(file);
    if (file->fd >= 0)
        close(file->fd);
    hk_release(&file->claim);
    hk_drop_selection(file);
    free(file->path);
    free(file);
}

hist_status hk_check_open(const hist_file_t *file) {
    return file->handle ? HIST_OK : hk_fail(HIST_ERROR_VALUE, "the file was closed by its commit");
}

hist_status hk_take_name(const char **name) {
    const char *given = *name;
    if (!given)
        return hk_fail(HIST_ERROR_VALUE, "the name is NULL");
    if (strlen(given) > HK_LONGEST_NAME)
        return hk_fail(HIST_ERROR_VALUE, "a name of %zu bytes is past the limit of %d",
                       strlen(given), HK_LONGEST_NAME);
    *name += *given == '/';
    size_t depth = 0;
    for (const char *part = *name;; part++) {
        size_t length = strcspn(part, "/");
        if (length == 0 || (length == 1 && *part == '.'))
            return hk_fail(HIST_ERROR_VALUE, "the name \"%s\" has a part that is empty or \".\"",
                           given);
        if (++depth > MOST_NAME_PARTS)
            return hk_fail(HIST_ERROR_VALUE, "the name has more than %d parts", MOST_NAME_PARTS);
        part += length;
        if (!*part)
            return HIST_OK;
    }
}

/* ---- Reading ---- */

static hist_status read_named(hist_file_t *file, const char *name, hk_item_kind kind,
                              hk_value *value) {
    hk_item item;
    HK_TRY(hk_file_find(file, name, &item));
    if (hk_is_value(item.kind) && item.kind != kind)
        return hk_fail(HIST_ERROR_TYPE, "it is a %s",
                       kind == HK_NUMBER ? "histogram, not a number" : "number, not a histogram");
    return file->format->read(file->handle, &item, value);
}

static hist_status read_value(hist_file_t *file, const char *name, hk_item_kind kind,
                              hk_value *value) {
    HK_TRY(hk_given(file));
    HK_TRY(hk_at(file->path, hk_take_name(&name)));
    return hk_at(file->path, hk_at(name, read_named(file, name, kind, value)));
}

hist_t *hist_file_read(hist_file_t *file, const char *name) {
    hk_value value = {0};
    return read_value(file, name, HK_HISTOGRAM, &value) ? NULL : value.h;
}

hist_status hist_file_read_number(hist_file_t *file, const char *name, hist_number *number) {
    HK_TRY(hk_given(number));
    hk_value value = {0};
    HK_TRY(read_value(file, name, HK_NUMBER, &value));
    *number = value.number;
    return HIST_OK;
}

hist_t *hist_load(const char *file, const char *name) {
    hist_file_t *handle = hist_file_open(file, HIST_FILE_READ);
    hist_t *h = handle ? hist_file_read(handle, name) : NULL;
    hist_file_free(handle);
    return h;
}

/* ---- Writing ---- */

static hist_status check_writable(const hist_file_t *file) {
    HK_TRY(hk_check_open(file));
    if (file->mode == HIST_FILE_READ)
        return hk_fail(HIST_ERROR_VALUE, "the file is open for reading only");
    return HIST_OK;
}

static hist_status write_named(hist_file_t *file, const char *name, const hk_value *value,
                               unsigned flags) {
    HK_TRY(check_writable(file));
    if (flags & HIST_UHI && file->format != &hk_hdf5_format)
        return hk_fail(HIST_ERROR_VALUE, "UHI's layout needs an HDF5 file");
    if (value->h)
        HK_TRY(hk_lock_current(value->h));
    hist_status status =
        file->format->write(file->handle, name, value, flags | (file->asked_format & HIST_UHI));
    if (value->h)
        hk_unlock(value->h);
    return status;
}

hist_status hk_file_write(hist_file_t *file, const char *name, const hk_value *value,
                          unsigned flags) {
    HK_TRY(hk_given(file));
    HK_TRY(hk_check_flags(flags, HIST_OVERWRITE | HIST_UHI));
    HK_TRY(hk_at(file->path, hk_take_name(&name)));
    hist_status status = write_named(file, name, value, flags);
    /* An I/O error, such as a full disk, has nothing to do with this name. */
    status = hk_at(file->path, status == HIST_ERROR_IO ? status : hk_at(name, status));
    hk_drop_selection(file); /* last, since `name` may point into the selection */
    return status;
}

hist_status hist_file_write(hist_file_t *file, const hist_t *h, const char *name, unsigned flags) {
    HK_TRY(hk_given(h));
    return hk_file_write(file, name, &(hk_value){.h = (hist_t *)h}, flags);
}

hist_status hist_file_write_number(hist_file_t *file, const hist_number *number, const char *name,
                                   unsigned flags) {
    HK_TRY(hk_given(number));
    if (number->type != HIST_I64 && number->type != HIST_F64)
        return hk_fail(HIST_ERROR_TYPE, "a number's type must be HIST_I64 or HIST_F64");
    return hk_file_write(file, name, &(hk_value){.number = *number}, flags);
}

hist_status hist_file_commit(hist_file_t *file) {
    HK_TRY(hk_given(file));
    HK_TRY(hk_at(file->path, check_writable(file)));
    hist_status status = file->format->finish(file->handle);
    close_handle(file);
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
