#include "io/file/image.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hist_status hk_reserve_image(hk_image *image, size_t size) {
    if (size <= image->capacity || size <= image->spare_capacity)
        return HIST_OK;
    /* Growing by half keeps the time linear. Pages that are never touched cost nothing. */
    size_t capacity = size + size / 2;
    char *spare = malloc(capacity);
    if (!spare)
        return hk_fail(HIST_ERROR_MEMORY, "out of memory for a file of %zu bytes", size);
    free(image->spare);
    image->spare = spare;
    image->spare_capacity = capacity;
    return HIST_OK;
}

void *hk_resize_image(hk_image *image, size_t size) {
    if (size > image->capacity) {
        if (hk_reserve_image(image, size))
            return NULL;
        if (image->data)
            memcpy(image->spare, image->data, image->size);
        free(image->data);
        *image = (hk_image){.data = image->spare, .capacity = image->spare_capacity};
    }
    image->size = size;
    return image->data;
}

void hk_free_image(hk_image *image) {
    free(image->data);
    free(image->spare);
    *image = (hk_image){0};
}

/* With these callbacks every copy that libhdf5 would make of the image is the image itself. */

static void *share(HK_UNUSED size_t size, HK_UNUSED H5FD_file_image_op_t op, void *image) {
    return ((hk_image *)image)->data;
}

static void *skip_copy(void *to, HK_UNUSED const void *from, HK_UNUSED size_t size,
                       HK_UNUSED H5FD_file_image_op_t op, HK_UNUSED void *image) {
    return to;
}

static void *resize(HK_UNUSED void *data, size_t size, HK_UNUSED H5FD_file_image_op_t op,
                    void *image) {
    return hk_resize_image(image, size);
}

static herr_t keep(HK_UNUSED void *data, HK_UNUSED H5FD_file_image_op_t op, HK_UNUSED void *image) {
    return 0;
}

static void *share_owner(void *image) {
    return image;
}

static herr_t keep_owner(HK_UNUSED void *image) {
    return 0;
}

hist_status hk_open_image(hk_image *image, hid_t *file) {
    H5FD_file_image_callbacks_t callbacks = {share,       skip_copy,  resize, keep,
                                             share_owner, keep_owner, image};
    HK_ID access = H5Pcreate(H5P_FILE_ACCESS);
    /* It grows byte by byte, so image->size is the file's size. */
    HK_TRY(hk_write_ok(H5Pset_fapl_core(access, 1, false), "in memory"));
    /* The 1.8 format has no checksum on the index of a dataset's chunks. */
    HK_TRY(
        hk_write_ok(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_LATEST), "in memory"));
    HK_TRY(hk_write_ok(H5Pset_file_image_callbacks(access, &callbacks), "in memory"));
    /* libhdf5 looks for this name on disk, and tells open images apart by it. */
    char name[64];
    snprintf(name, sizeof name, "/dev/null/histkit-%p", (void *)image);
    if (image->size) {
        HK_TRY(hk_write_ok(H5Pset_file_image(access, image->data, image->size), "in memory"));
        *file = H5Fopen(name, H5F_ACC_RDWR, access);
        return hk_read_ok(*file, "it as HDF5");
    }
    HK_ID creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_obj_track_times(creation, false);
    *file = H5Fcreate(name, H5F_ACC_EXCL, creation, access);
    return hk_write_ok(*file, "in memory");
}
