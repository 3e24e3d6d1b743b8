/* Opening and closing HDF5 files. */
#include <sys/file.h>
#include <unistd.h>

#include "io/failure.h"
#include "io/hdf5/disk.h"

/* ---- The superblock ---- */

enum { SIGNATURE_BYTES = 8, VERSION_AT = 8, SUPERBLOCK_BYTES = 28 /* the part that we look at */ };

/* Returns its offset, or -1. It follows the user block: none, or a power of two from 512 bytes. */
static off_t read_superblock(int fd, uint8_t *superblock) {
    for (off_t at = 0; pread(fd, superblock, SUPERBLOCK_BYTES, at) >= SIGNATURE_BYTES;
         at = at ? 2 * at : 512)
        if (memcmp(superblock, "\211HDF\r\n\32\n", SIGNATURE_BYTES) == 0)
            return at;
    return -1;
}

bool hk_is_hdf5(int fd) {
    uint8_t superblock[SUPERBLOCK_BYTES];
    return read_superblock(fd, superblock) >= 0;
}

/* A writer marks the superblock until it closes the file, and till then what it added may be
 * missing. libhdf5 looks for the mark only under its own drivers, and only in version 3. */
static hist_status check_closed(const uint8_t *superblock) {
    enum { FLAGS_AT = 11, OLD_FLAGS_AT = 20, WRITING = 1, VERIFIED = 2 };
    uint8_t flags = superblock[superblock[VERSION_AT] < 2 ? OLD_FLAGS_AT : FLAGS_AT];
    if ((flags & (WRITING | VERIFIED)) != WRITING)
        return HIST_OK;
    return hk_fail(HIST_ERROR_FORMAT, "its writer has not closed it, so it may be incomplete (to "
                                      "use it all the same, run h5clear -s on it)");
}

/* Both shortcuts need addresses and lengths of 8 bytes, which count from the start of the file. */
static bool has_plain_addresses(const uint8_t *superblock, off_t at) {
    enum { SIZES_AT = 9, OLD_SIZES_AT = 13 };
    const uint8_t *sizes = superblock + (superblock[VERSION_AT] < 2 ? OLD_SIZES_AT : SIZES_AT);
    return at == 0 && sizes[0] == 8 && sizes[1] == 8;
}

/* Drafts are appended unknown to libhdf5. That needs version 3, which libhdf5 always rewrites with
 * the file's new end, and no superblock extension, which may hold rules for the file's space. */
static bool allows_appending(const uint8_t *superblock) {
    enum { BASE_AND_EXTENSION_AT = 12 };
    const uint64_t neither[] = {0, UINT64_MAX};
    return superblock[VERSION_AT] == 3 &&
           memcmp(superblock + BASE_AND_EXTENSION_AT, neither, sizeof neither) == 0;
}

/* ---- Files ---- */

/* The shortcuts copy numbers to and from the file's bytes, which are little-endian. */
#define SHORTCUTS_WORK (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

static hist_status create(hid_t access, hk_h5_file *file) {
    HK_ID creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_obj_track_times(creation, false);
    file->accepts_drafts = SHORTCUTS_WORK;
    file->id = H5Fcreate("new", H5F_ACC_TRUNC, creation, access);
    return hk_write_ok(file->id, "it");
}

static hist_status open_existing(hid_t access, bool writable, hk_h5_file *file) {
    uint8_t superblock[SUPERBLOCK_BYTES] = {0};
    errno = 0;
    off_t at = read_superblock(file->disk->fd, superblock);
    if (at < 0)
        return errno ? hk_system_error("cannot read it")
                     : hk_fail(HIST_ERROR_FORMAT, "cannot read it as HDF5: it has no signature");
    HK_TRY(check_closed(superblock));
    bool plain = SHORTCUTS_WORK && has_plain_addresses(superblock, at);
    file->reads_headers = plain && !writable;
    file->accepts_drafts = plain && writable && allows_appending(superblock);
    file->id = H5Fopen("open", writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access);
    return hk_read_ok(file->id, "it as HDF5");
}

hist_status hk_open_descriptor(int fd, bool writable, hk_h5_file *file) {
    HK_TRY(hk_check_headroom());
    file->disk = hk_new_disk(fd, writable);
    if (!file->disk)
        return hist_last_status();
    HK_ID access = H5Pcreate(H5P_FILE_ACCESS);
    HK_TRY(hk_write_ok(H5Pset_driver(access, hk_h5.driver, &file->disk), "its settings"));
    /* The 1.8 format has no checksum on the index of a dataset's chunks. */
    if (writable)
        H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_LATEST);
    return writable && file->disk->size == 0 ? create(access, file)
                                             : open_existing(access, writable, file);
}

hist_status hk_open_to_read(const char *path, int fd, hk_h5_file *file) {
    /* Any other failure means that the file system has no locks. */
    if (flock(fd, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return hk_open_descriptor(fd, false, file);
    /* It is open for writing. libhdf5 shares it if this process is the writer, or else refuses. */
    file->id = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    return hk_read_ok(file->id, "it as HDF5");
}

static hist_status check_write_error(int error) {
    errno = error;
    return error ? hk_system_error("cannot write it") : HIST_OK;
}

hist_status hk_check_written(const hk_h5_file *file) {
    return check_write_error(file->disk->error);
}

hist_status hk_check_recent_writes(void) {
    return check_write_error(hk_recent_write_error);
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
    *file = (hk_h5_file){0};
}
