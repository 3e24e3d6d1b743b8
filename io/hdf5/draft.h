/* A shortcut for saving: small histograms, written straight as HDF5 object headers.
 *
 * Idea: libhdf5 spends tens of microseconds to create a dataset, however small. So the objects of a
 * histogram are drafted in memory, appended to the file in one piece, and given to libhdf5 only to
 * be linked. The writers of h5.h take a draft's identifiers as they take libhdf5's.
 *
 * Why it is safe: nothing in the file refers to a draft until it is whole. What does not fit in a
 * header is declined, and the caller then starts over with libhdf5. Names are not checked: those of
 * links are the layouts' short constants, and no object is given one name twice. The encodings are
 * those of the HDF5 File Format Specification, version 3.0, part IV. */
#ifndef HK_DRAFT_H
#define HK_DRAFT_H

#include "io/hdf5/disk.h"

/* The identifiers of a draft's objects count down from here. libhdf5's are positive. */
enum { HK_FIRST_DRAFT_ID = -1000 };

static inline bool hk_is_draft(hid_t id) {
    return id <= HK_FIRST_DRAFT_ID;
}

/* Starts with an empty group, whose identifier it returns. There is one draft at a time, under the
 * HDF5 lock. */
hid_t hk_start_draft(hk_disk *disk);
/* Appends the draft to the file, and links its first group there. */
hist_status hk_place_draft(hid_t parent, const char *name);
void hk_drop_draft(void);

hist_status hk_draft_group(hid_t parent, const char *name, hid_t *group);
hist_status hk_draft_dataset(hid_t group, const char *name, hid_t type, int rank,
                             const hsize_t *shape, const void *data);
hist_status hk_draft_attribute(hid_t object, const char *name, hid_t type, int rank,
                               const hsize_t *shape, const void *data);
hist_status hk_draft_word(hid_t object, const char *name, const char *word);
/* Valid only in a dataset of the same draft. */
hobj_ref_t hk_draft_reference(hid_t object);

#endif
