/* A shortcut for saving: small histograms, written straight as HDF5 object headers.
 *
 * Idea: libhdf5 spends tens of microseconds to create a dataset, however small. So the objects of a
 * histogram are drafted in memory, appended to the file in one piece, and given to libhdf5 only to
 * be linked. The writers of h5.h take a draft's identifiers as they take libhdf5's.
 *
 * Why it is safe: the file is not touched until the draft is whole. What does not fit in a header
 * is declined, libhdf5 refuses a draft's identifiers, and after either the caller starts over with
 * libhdf5. The encodings are those of the HDF5 File Format Specification, version 3.0, part IV. */
#ifndef HK_DRAFT_H
#define HK_DRAFT_H

#include "io/hdf5/disk.h"

enum { HK_FIRST_DRAFT_ID = -1000 /* the others lie below it */ };

static inline bool hk_is_draft(hid_t id) {
    return id <= HK_FIRST_DRAFT_ID;
}

/* Starts with an empty group, whose identifier it returns. There is one draft at a time, under the
 * HDF5 lock. */
hid_t hk_start_draft(void);
/* Appends it to the file, and links its first group there. */
hist_status hk_place_draft(hk_disk *disk, hid_t parent, const char *name);
void hk_drop_draft(void);

hist_status hk_draft_group(hid_t parent, const char *name, hid_t *group);
hist_status hk_draft_dataset(hid_t group, const char *name, hid_t type, int rank,
                             const hsize_t *shape, const void *data);
hist_status hk_draft_attribute(hid_t object, const char *name, hid_t type, int rank,
                               const hsize_t *shape, const void *data);
/* It stands for the object in a dataset of the same draft. */
hist_status hk_draft_reference(hid_t parent, const char *name, hobj_ref_t *reference);

/* ---- Between draft.c and draft_place.c ---- */

enum { HK_DRAFT_OBJECTS = 64, HK_DRAFT_MEMBERS = 256, HK_DRAFT_GAPS = 128 };

typedef struct hk_drafted {
    uint8_t *messages;
    size_t n, capacity;
    unsigned n_links, n_attributes;
    bool is_group;
} hk_drafted;

/* A place in an object's messages for an address that is known only once the draft is placed. */
typedef struct hk_gap {
    size_t object, at;
    size_t target; /* an object, unless there is a text */
    hk_word text;  /* of variable length, which lies in a global heap */
} hk_gap;

/* A link, or an attribute, whose target is 0. */
typedef struct hk_draft_member {
    size_t object, target;
    uint32_t name_hash;
} hk_draft_member;

typedef struct hk_draft {
    size_t n_objects, n_gaps, n_members;
    hk_drafted objects[HK_DRAFT_OBJECTS];
    hk_gap gaps[HK_DRAFT_GAPS];
    hk_draft_member members[HK_DRAFT_MEMBERS];
} hk_draft;
extern hk_draft hk_the_draft;

#endif
