/* Opening and closing HDF5 files. */
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "io/file/replace.h"
#include "io/hdf5/disk.h"

static hid_t create(hid_t access) {
    HK_ID creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_obj_track_times(creation, false);
    return H5Fcreate("new", H5F_ACC_TRUNC, creation, access);
}

/* The driver must know before the file is opened for writing. */
static hist_status learn_space_rules(hk_disk *disk) {
    hk_h5_file file = {0};
    hist_status status = hk_open_descriptor(disk->fd, false, &file);
    if (!status) {
        HK_ID creation = H5Fget_create_plist(file.id);
        H5F_fspace_strategy_t strategy = H5F_FSPACE_STRATEGY_PAGE;
        hbool_t persists = true;
        H5Pget_file_space_strategy(creation, &strategy, &persists, NULL);
        disk->manages_space = persists || strategy == H5F_FSPACE_STRATEGY_PAGE;
    }
    hk_close_file(&file);
    return status;
}

/* Version 3, which libhdf5 always rewrites with the file's new end; addresses and lengths of 8
 * bytes; no user block; and no extension, which is where a file's own rules would be. */
static bool has_plain_superblock(hk_disk *disk) {
    uint8_t bytes[28];
    return hk_disk_read(disk, 0, sizeof bytes, bytes) &&
           memcmp(bytes, "\211HDF\r\n\32\n\3\10\10", 11) == 0 &&
           memcmp(bytes + 12, (uint64_t[]){0, UINT64_MAX}, 16) == 0;
}

/* A writer marks the superblock until it closes the file, and till then what it added may be
 * missing. libhdf5 looks for the mark only under its own drivers, and only in the latest
 * superblock. */
static hist_status check_closed(hk_disk *disk) {
    enum { VERSION_AT = 8, FLAGS_AT = 11, OLD_FLAGS_AT = 20, WRITING = 1, VERIFIED = 2 };
    uint8_t bytes[OLD_FLAGS_AT + 1];
    if (!hk_disk_read(disk, disk->base.base_addr, sizeof bytes, bytes))
        return hk_system_error("cannot read it");
    if ((bytes[bytes[VERSION_AT] < 2 ? OLD_FLAGS_AT : FLAGS_AT] & (WRITING | VERIFIED)) != WRITING)
        return HIST_OK;
    return hk_fail(HIST_ERROR_FORMAT, "its writer has not closed it, so it may be incomplete (to "
                                      "use it all the same, run h5clear -s on it)");
}

hist_status hk_open_descriptor(int fd, bool writable, hk_h5_file *file) {
    HK_TRY(hk_check_headroom());
    file->disk = hk_new_disk(fd, writable);
    if (!file->disk)
        return hist_last_status();
    HK_ID access = H5Pcreate(H5P_FILE_ACCESS);
    HK_TRY(hk_write_ok(H5Pset_driver(access, hk_lists.driver, &file->disk), "its settings"));
    /* The 1.8 format has no checksum on the index of a dataset's chunks. */
    if (writable)
        H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_LATEST);
    file->disk->takes_drafts = writable && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ &&
                               (file->disk->size == 0 || has_plain_superblock(file->disk));
    if (writable && file->disk->size == 0) {
        file->id = create(access);
        return hk_write_ok(file->id, "it");
    }
    if (writable)
        HK_TRY(learn_space_rules(file->disk));
    file->id = H5Fopen("open", writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access);
    HK_TRY(hk_read_ok(file->id, "it as HDF5"));
    return writable ? HIST_OK : check_closed(file->disk);
}

hist_status hk_open_to_read(const char *path, hk_h5_file *file) {
    /* HDF5 would not tell a missing file from a damaged one, and would wait on a pipe. */
    struct stat about;
    HK_TRY(hk_open_regular(path, &file->own_fd, &about));
    file->owns_fd = true;
    if (about.st_size == 0)
        return hk_fail(HIST_ERROR_FORMAT, "the file is empty");
    return hk_open_shared(path, file->own_fd, file);
}

hist_status hk_open_shared(const char *path, int fd, hk_h5_file *file) {
    /* Any other failure means that the file system has no locks. */
    if (flock(fd, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return hk_open_descriptor(fd, false, file);
    /* It is open for writing. libhdf5 shares it if this process is the writer, or else refuses. */
    file->id = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    return hk_read_ok(file->id, "it as HDF5");
}

hist_status hk_check_written(const hk_h5_file *file) {
    errno = file->disk->error;
    return errno ? hk_system_error("cannot write it") : HIST_OK;
}

hist_status hk_finish_writing(hk_h5_file *file) {
    hid_t id = file->id;
    file->id = 0;
    hist_status status = hk_write_ok(H5Fclose(id), "it");
    HK_TRY(hk_check_written(file));
    return status;
}

void hk_close_file(hk_h5_file *file) {
    hk_h5_close(&file->id);
    if (file->disk) {
        file->disk->fd = -1; /* libhdf5 can keep a file that it failed to close */
        hk_release_disk(file->disk);
    }
    if (file->owns_fd)
        close(file->own_fd);
    *file = (hk_h5_file){0};
}
