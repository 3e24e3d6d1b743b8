/* The groups of a file: finding one histogram, or all. Call these with the HDF5 lock. */
#ifndef HK_TREE_H
#define HK_TREE_H

#include "io/file/list.h"
#include "io/layouts/layout.h"

/* What a histogram is called when the file's root group is the histogram. */
#define HK_ROOT_NAME "histogram"

typedef struct hk_contents {
    hk_list histograms;
    hk_list others; /* datasets, links, groups without histograms, and "group@attribute" */
} hk_contents;
void hk_free_contents(hk_contents *contents);

/* Is given each histogram of a file in turn, and takes it over. */
typedef struct hk_receiver {
    hist_status (*receive)(void *context, const char *name, hist_t *h);
    void *context;
    bool keeps_lock; /* HDF5's, which saves time where the process has no other thread */
} hk_receiver;

/* Lists the file. With a receiver, the histograms go to it instead of being listed. Free the
 * contents even on failure. */
hist_status hk_walk(const hk_h5_file *file, const hk_receiver *receiver, hk_contents *contents);

/* From one descriptor to another, of an empty file: see compact.c. */
hist_status hk_copy_compactly(int from, int to);

hist_status hk_check_name(const char *name);
/* Opens the histogram of that name. */
hist_status hk_find(hid_t file, const char *name, hid_t *group, hk_layout *layout);

/* The group that was last written to. It stays open, since the next name is often in it too. */
typedef struct hk_parent {
    hid_t id;
    char path[HK_NAME_BYTES + 1]; /* as the name had it, up to the last part */
} hk_parent;

/* Whether a histogram may be written there. Sets *taken if one must be removed first. */
hist_status hk_check_place(hid_t file, const hk_parent *parent, const char *name, bool overwrite,
                           bool *taken);
/* Frees the name, and makes `parent` the group above it, which it creates if it must. */
hist_status hk_make_place(hid_t file, hk_parent *parent, const char *name, bool taken);

#endif
