/* The groups of a file: finding one item, or all. Call these with the HDF5 lock. */
#ifndef HK_TREE_H
#define HK_TREE_H

#include "io/file/listing.h"
#include "io/layouts/layout.h"

/* What a histogram is called when the file's root group is the histogram. */
#define HK_ROOT_NAME "histogram"

/* Sets the item's kind, its type and, as its place, its address. */
hist_status hk_identify(hid_t object, hk_item *item);
/* Lists what lies below a directory. An attribute of an ordinary group is named "group@name". */
hist_status hk_walk(const hk_h5_file *file, const char *directory, hk_listing *listing);

/* From one descriptor to another, of an empty file: see compact.c. */
hist_status hk_copy_compactly(int from, int to);

/* Opens what has that name. Close *object even on failure. */
hist_status hk_find(hid_t file, const char *name, hid_t *object, hk_item *item);

/* The group that was last written to. It stays open, since the next name is often in it too. */
typedef struct hk_parent {
    hid_t id;
    char path[HK_NAME_BYTES + 1]; /* as the name had it, up to the last part */
} hk_parent;

/* Whether a histogram or a number may be written there. Sets *taken if one must go first. */
hist_status hk_check_place(hid_t file, const hk_parent *parent, const char *name, bool overwrite,
                           bool *taken);
/* Frees the name, and makes `parent` the group above it, which it creates if it must. */
hist_status hk_make_place(hid_t file, hk_parent *parent, const char *name, bool taken);

/* ---- numbers.c ---- */

hist_status hk_is_number(hid_t object, bool *is_number);
hist_status hk_load_number(hid_t dataset, hist_number *number);
hist_status hk_store_number(hid_t group, const char *name, const hist_number *number);

#endif
