/* One histogram as one HDF5 group. docs/format.md specifies both layouts. */
#ifndef HK_LAYOUT_H
#define HK_LAYOUT_H

#include "io/hdf5/h5.h"
#include "src/histogram.h"

typedef struct hk_layout {
    /* It may set *h even if it fails. */
    hist_status (*read)(hk_object group, hist_t **h);
    /* The histogram is locked, and has passed hk_check_storable. */
    hist_status (*write)(hid_t group, const hist_t *h);
    /* The names that it has, up to a NULL, as paths from the histogram's group: "link/link" and
     * "link@attribute". "#" stands for one digit, and a final "*" for any text. Whatever else is
     * there was added by another program. */
    const char *const *links, *const *attributes;
} hk_layout;

extern const hk_layout hk_fhist_layout, hk_uhi_layout;

/* *layout is NULL if the object is no histogram. */
hist_status hk_detect_layout(hk_object object, const hk_layout **layout);
/* `names` are a layout's links or attributes. */
bool hk_is_among(const char *const *names, const char *name);
/* In whichever layout the group has. On failure *h is NULL. */
hist_status hk_read_histogram(hk_object group, hist_t **h);
/* Whether a file can hold this locked histogram. */
hist_status hk_check_storable(const hist_t *h);

#endif
