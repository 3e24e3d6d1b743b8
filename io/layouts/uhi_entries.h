/* Entry counts in UHI's layout, and what its reader and writer must name alike. */
#ifndef HK_UHI_ENTRIES_H
#define HK_UHI_ENTRIES_H

#include "io/layouts/description.h"

/* Among an axis's metadata, which hist hands back where it drops writer_info. */
#define HK_INTEGER_MARK "histkit_integer"

/* Whether an attribute of this name goes among UHI's metadata, where others are not taken. */
static inline bool hk_is_free_metadata(const char *name) {
    return *name != '_' && *name != '@' && strcmp(name, "title") != 0 && strcmp(name, "label") != 0;
}

uint64_t hk_fingerprint(const hist_t *h);
/* `info` is our group in writer_info. Counts that no longer go with the bins are unknown. */
hist_status hk_write_uhi_entries(hid_t info, const hist_t *h);
hist_status hk_read_uhi_entries(hk_object info, uint64_t format, hist_t *h);

#endif
