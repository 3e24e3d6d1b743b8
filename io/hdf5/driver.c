/* The HDF5 file driver over disk.h. What it writes is an ordinary HDF5 file. */
#include <errno.h>
#include <string.h>

#include "io/hdf5/disk.h"
#include "io/hdf5/header.h"

static H5FD_t *open_disk(HK_UNUSED const char *name, HK_UNUSED unsigned flags, hid_t access,
                         HK_UNUSED haddr_t most) {
    hk_disk *const *given = H5Pget_driver_info(access);
    if (!given)
        return NULL;
    (*given)->users++;
    (*given)->end = 0;
    return &(*given)->base;
}

static herr_t close_disk(H5FD_t *file) {
    hk_release_disk((hk_disk *)file);
    return 0;
}

static int compare(const H5FD_t *a, const H5FD_t *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

/* No aggregation of small allocations: its unused reserve is lost each time a file is added to. */
static herr_t query(HK_UNUSED const H5FD_t *file, unsigned long *features) {
    *features = H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DEFAULT_VFD_COMPATIBLE;
    return 0;
}

static haddr_t get_end(const H5FD_t *file, HK_UNUSED H5FD_mem_t type) {
    return ((const hk_disk *)file)->end;
}

static herr_t set_end(H5FD_t *file, HK_UNUSED H5FD_mem_t type, haddr_t end) {
    ((hk_disk *)file)->end = end;
    return 0;
}

static haddr_t get_size(const H5FD_t *file, HK_UNUSED H5FD_mem_t type) {
    return ((const hk_disk *)file)->size;
}

static herr_t read_bytes(H5FD_t *file, H5FD_mem_t type, HK_UNUSED hid_t transfer, haddr_t at,
                         size_t n, void *data) {
    hk_disk *disk = (hk_disk *)file;
    if (!hk_disk_read(disk, at, n, data))
        return hk_h5_refuse(errno == ENODATA ? "it shrank while it was read" : strerror(errno));
    if (!hk_is_sound_heap(disk, at, n, data))
        return hk_h5_refuse("the file's heap of variable-length text is damaged");
    if (type == H5FD_MEM_OHDR && !disk->writer && !hk_is_sound_header(disk, at))
        return hk_h5_refuse("an attribute holds less data than its shape needs");
    return 0;
}

static herr_t write_bytes(H5FD_t *file, HK_UNUSED H5FD_mem_t type, HK_UNUSED hid_t transfer,
                          haddr_t at, size_t n, const void *data) {
    hk_disk_write((hk_disk *)file, at, n, data);
    return 0;
}

static herr_t fit_to_end(H5FD_t *file, HK_UNUSED hid_t transfer, HK_UNUSED hbool_t closing) {
    hk_disk_resize((hk_disk *)file, ((hk_disk *)file)->end);
    return 0;
}

hid_t hk_register_driver(void) {
    static const H5FD_class_t driver = {
#ifdef H5FD_CLASS_VERSION
        .version = H5FD_CLASS_VERSION,
        .value = 377, /* 256 to 511 are for drivers that no file refers to */
#endif
        .name = "histkit",
        .maxaddr = INT64_MAX,
        .fc_degree = H5F_CLOSE_WEAK,
        .fapl_size = sizeof(hk_disk *),
        .open = open_disk,
        .close = close_disk,
        .cmp = compare,
        .query = query,
        .get_eoa = get_end,
        .set_eoa = set_end,
        .get_eof = get_size,
        .read = read_bytes,
        .write = write_bytes,
        .truncate = fit_to_end,
        .fl_map = H5FD_FLMAP_DICHOTOMY};
    return H5FDregister(&driver);
}
