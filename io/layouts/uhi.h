/* UHI's layout: what its reader and its writer share. */
#ifndef HK_LAYOUT_UHI_H
#define HK_LAYOUT_UHI_H

#include "io/layouts/description.h"

/* Marks an Integer axis. It is among the axis's metadata, since hist drops writer_info. */
#define HK_INTEGER_MARK "histkit_integer"

/* Whether an attribute of this name can go among UHI's metadata. Its readers reserve the others. */
static inline bool hk_is_free_metadata(const char *name) {
    return *name != '_' && *name != '@' && strcmp(name, "title") != 0 && strcmp(name, "label") != 0;
}

/* It may set *h even if it fails. */
hist_status hk_read_uhi(hk_object group, hist_t **h);

#endif
