/* Putting a draft into a file. */
#include <stdlib.h>
#include <string.h>

#include "io/hdf5/draft.h"
#include "io/hdf5/header.h"

#define NO_ADDRESS 255, 255, 255, 255, 255, 255, 255, 255
enum { LENGTH_IN_FOUR_BYTES = 0x02, HAS_PHASE_CHANGE = 0x10, NEVER_SHARED = 0x04 };

static const uint8_t DATASET_START[] = {'O', 'H', 'D', 'R', 2, LENGTH_IN_FOUR_BYTES};
static const uint8_t GROUP_START[] = {
    'O', 'H', 'D', 'R', 2, LENGTH_IN_FOUR_BYTES | HAS_PHASE_CHANGE, HK_COMPACT_ATTRIBUTES, 0, 0, 0};

/* They say that all of a group's links and attributes are in its header. */
/* clang-format off */
static const uint8_t GROUP_MESSAGES[] = {
    HK_LINK_INFO,      18, 0, 0,            0, 0, NO_ADDRESS, NO_ADDRESS,
    HK_GROUP_INFO,      6, 0, 0,            0, 1, HK_COMPACT_LINKS, 0, 0, 0,
    HK_ATTRIBUTE_INFO, 18, 0, NEVER_SHARED, 0, 0, NO_ADDRESS, NO_ADDRESS};
/* clang-format on */

/* An object with no such message has one link. libhdf5 removes it when it makes that link. */
static const uint8_t NO_LINKS[] = {HK_REFERENCE_COUNT, 5, 0, NEVER_SHARED, 0, 0, 0, 0, 0};

static size_t message_bytes(const hk_draft *draft, size_t i) {
    const hk_drafted *object = &draft->objects[i];
    return (object->is_group ? sizeof GROUP_MESSAGES : 0) + object->n + (i ? 0 : sizeof NO_LINKS);
}

static size_t header_bytes(const hk_draft *draft, size_t i) {
    size_t start = draft->objects[i].is_group ? sizeof GROUP_START : sizeof DATASET_START;
    return start + sizeof(uint32_t) + message_bytes(draft, i) + sizeof(uint32_t);
}

static void encode_header(const hk_draft *draft, size_t i, uint8_t *header) {
    const hk_drafted *object = &draft->objects[i];
    uint8_t *end = object->is_group ? mempcpy(header, GROUP_START, sizeof GROUP_START)
                                    : mempcpy(header, DATASET_START, sizeof DATASET_START);
    uint32_t length = (uint32_t)message_bytes(draft, i);
    end = mempcpy(end, &length, sizeof length);
    if (object->is_group)
        end = mempcpy(end, GROUP_MESSAGES, sizeof GROUP_MESSAGES);
    if (object->n)
        end = mempcpy(end, object->messages, object->n);
    if (i == 0)
        end = mempcpy(end, NO_LINKS, sizeof NO_LINKS);
    uint32_t checksum = hk_header_checksum(header, (size_t)(end - header));
    memcpy(end, &checksum, sizeof checksum);
}

static uint8_t *bytes_of(const hk_draft *draft, const hk_gap *gap) {
    return draft->objects[gap->object].messages + gap->at;
}

/* Sets *address to that of the first object. */
static hist_status append(const hk_draft *draft, hk_disk *disk, uint64_t *address) {
    const hk_gap *gaps_end = draft->gaps + draft->n_gaps;
    for (const hk_gap *gap = draft->gaps; gap < gaps_end; gap++)
        if (*gap->text.text)
            hk_take_heap_word(disk, gap->text, bytes_of(draft, gap));
    size_t offsets[HK_DRAFT_OBJECTS + 1] = {0};
    for (size_t i = 0; i < draft->n_objects; i++)
        offsets[i + 1] = offsets[i] + header_bytes(draft, i);
    size_t size = offsets[draft->n_objects];
    uint8_t *bytes = NULL;
    HK_TRY(hk_resize(&bytes, size, 1));
    *address = disk->end;
    for (const hk_gap *gap = draft->gaps; gap < gaps_end; gap++)
        if (!*gap->text.text)
            memcpy(bytes_of(draft, gap), &(uint64_t){*address + offsets[gap->target]}, 8);
    for (size_t i = 0; i < draft->n_objects; i++)
        encode_header(draft, i, bytes + offsets[i]);
    hk_disk_append(disk, size, bytes);
    free(bytes);
    return HIST_OK;
}

hist_status hk_place_draft(hk_disk *disk, hid_t parent, const char *name) {
    uint64_t address;
    HK_TRY(append(&hk_the_draft, disk, &address));
    HK_ID group = H5Oopen_by_addr(parent, address);
    HK_TRY(hk_write_ok(group, name));
    return hk_write_ok(H5Olink(group, parent, name, hk_lists.link, H5P_DEFAULT), name);
}
