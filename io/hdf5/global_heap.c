/* HDF5's global heaps, which hold variable-length text and have no checksum. libhdf5 trusts the
 * sizes in one, so a single wrong bit there can make it loop for ever or crash. The encoding is
 * that of the HDF5 File Format Specification, version 3.0, section III.E. */
#include <string.h>

#include "io/hdf5/disk.h"

enum { SMALLEST_HEAP = 4096 /* libhdf5 starts by reading this much */ };

static const char SIGNATURE[8] = "GCOL\1";

/* The heap starts with one of these, and so does each object in it. */
typedef struct heading {
    uint16_t index; /* 0 for the free space, whose size includes its heading */
    uint16_t unused[3];
    uint64_t size;
} heading;

bool hk_is_sound_heap(hk_disk *disk, uint64_t at, size_t n, const void *data) {
    if (n != SMALLEST_HEAP || memcmp(data, SIGNATURE, sizeof SIGNATURE) != 0)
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

/* The heap is full from the start, so it never changes once libhdf5 may have cached it. */
static hk_word_heap append_heap(hk_disk *disk, const char *word) {
    enum { COPIES = 170 /* so many of the shortest words fill the smallest heap */ };
    uint8_t bytes[sizeof(heading) + COPIES * (sizeof(heading) + HK_LONGEST_WORD)] = {0};
    uint8_t *end = bytes + sizeof(heading);
    size_t length = strlen(word);
    for (unsigned i = 1; i <= COPIES; i++) {
        end = mempcpy(end, &(heading){.index = (uint16_t)i, .size = length}, sizeof(heading));
        memcpy(end, word, length);
        end += (length + 7) / 8 * 8;
    }
    uint64_t size = (uint64_t)(end - bytes), address = disk->end;
    memcpy(mempcpy(bytes, SIGNATURE, sizeof SIGNATURE), &size, sizeof size);
    hk_disk_append(disk, size, bytes);
    return (hk_word_heap){word, address, COPIES};
}

/* Attributes cannot share a copy, since libhdf5 frees it when a program changes one of them. */
void hk_take_heap_word(hk_disk *disk, const char *word, uint8_t *id) {
    hk_word_heap *heap = disk->heaps;
    if (heap->word && heap->word != word)
        heap++;
    if (!heap->left || heap->word != word)
        *heap = append_heap(disk, word);
    memcpy(mempcpy(id, &heap->address, sizeof heap->address), &heap->left, sizeof heap->left);
    heap->left--;
}
