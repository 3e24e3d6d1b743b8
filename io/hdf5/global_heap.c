/* A check on HDF5's global heaps, which hold variable-length text and have no checksum. libhdf5
 * trusts the sizes in one, so a single wrong bit there can make it loop for ever or crash. The
 * encoding is that of the HDF5 File Format Specification, version 3.0, section III.E. */
#include <string.h>

#include "io/hdf5/disk.h"

enum { SMALLEST_HEAP = 4096 /* libhdf5 starts by reading this much */ };

/* The heap starts with one of these, and so does each object in it. */
typedef struct heading {
    uint16_t index; /* 0 for the free space, whose size includes its heading */
    uint16_t unused[3];
    uint64_t size;
} heading;

bool hk_is_sound_heap(hk_disk *disk, uint64_t at, size_t n, const void *data) {
    if (n != SMALLEST_HEAP || memcmp(data, "GCOL\1\0\0\0", 8) != 0)
        return true;
    heading heap, object;
    memcpy(&heap, data, sizeof heap);
    if (heap.size < SMALLEST_HEAP || at > disk->size || heap.size > disk->size - at)
        return false;
    for (uint64_t used = sizeof heap; heap.size - used >= sizeof object;) {
        if (!hk_disk_read(disk, at + used, sizeof object, &object) || object.size > heap.size)
            return false;
        uint64_t size = object.index ? sizeof object + (object.size + 7) / 8 * 8 : object.size;
        if (size < sizeof object || size > heap.size - used)
            return false;
        used += size;
    }
    return true;
}
