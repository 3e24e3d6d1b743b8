/* The groups of a file: finding one item, or all. Call these with the HDF5 lock. */
#ifndef HK_TREE_H
#define HK_TREE_H

#include "io/file/listing.h"
#include "io/layouts/layout.h"

/* What a histogram is called when the file's root group is the histogram. */
#define HK_ROOT_NAME "histogram"

/* An open object, and what it is. */
typedef struct hk_node {
    hid_t id;
    hk_item item;            /* its place is its address */
    const hk_layout *layout; /* of a histogram */
} hk_node;
void hk_close_node(const hk_node *node);
#define HK_NODE(variable) __attribute__((cleanup(hk_close_node))) hk_node variable = {0}

/* Opens what has that name. */
hist_status hk_find(hid_t file, const char *name, hk_node *node);
/* Completes a node that has its id. */
hist_status hk_identify(hk_node *node);
/* Lists what lies below a directory. An attribute of a group is named "group@name". */
hist_status hk_walk(const hk_h5_file *file, const char *directory, hk_listing *listing);

/* Copies the file `from` into the empty file `to`, without its free space: see compact.c. */
hist_status hk_copy_compactly(int from, int to);

/* The group that was last written to. It stays open, since the next name is often in it too. */
typedef struct hk_parent {
    hid_t id;
    char path[HK_NAME_BYTES + 1]; /* as the name had it, up to the last part */
} hk_parent;

/* Whether a histogram or a number may be written there. Sets *taken if it would replace one. */
hist_status hk_check_place(hid_t file, const hk_parent *parent, const char *name, bool overwrite,
                           bool *taken);
/* Deletes what has the name if it is `taken`, and opens or creates the group above it as `parent`.
 */
hist_status hk_make_place(hid_t file, hk_parent *parent, const char *name, bool taken);

/* ---- additions.c ---- */

/* `value` is the histogram at `path`, or a number if `layout` is NULL. */
hist_status hk_list_additions(const hk_h5_file *file, hk_object value, const hk_layout *layout,
                              const char *path, hk_listing *listing);

/* ---- numbers.c ---- */

hist_status hk_is_number(hid_t object, bool *is_number);
hist_status hk_load_number(hid_t dataset, hist_number *number);
hist_status hk_store_number(hid_t group, const char *name, const hist_number *number);

#endif
