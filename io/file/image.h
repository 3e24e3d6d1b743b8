/* An HDF5 file in memory. On a full disk libhdf5 fails while closing, and later crashes, so it is
 * never given a disk to write to. */
#ifndef HK_IMAGE_H
#define HK_IMAGE_H

#include "io/hdf5/h5.h"

typedef struct hk_image {
    char *data;
    size_t size, capacity;
    /* The next home of `data`. libhdf5 does not survive a failure to grow, so room is set aside
     * before it is needed. */
    char *spare;
    size_t spare_capacity;
} hk_image;

/* Makes sure that the image can grow to `size` bytes. */
hist_status hk_reserve_image(hk_image *image, size_t size);
/* Takes up reserved room, and returns the new image->data. */
void *hk_resize_image(hk_image *image, size_t size);
/* Opens the image for writing, or creates a file in it if it is empty. It must not move. */
hist_status hk_open_image(hk_image *image, hid_t *file);
/* Once its file is closed. Leaves it zeroed. */
void hk_free_image(hk_image *image);

#endif
