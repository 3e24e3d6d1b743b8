/* Entry counts in UHI's layout. */
#ifndef HK_UHI_ENTRIES_H
#define HK_UHI_ENTRIES_H

#include "io/layouts/description.h"

uint64_t hk_fingerprint(const hist_t *h);
/* `info` is our group in writer_info. Counts that no longer go with the bins are unknown. */
hist_status hk_write_uhi_entries(hid_t info, const hist_t *h);
hist_status hk_read_uhi_entries(hk_object info, uint64_t format, hist_t *h);

#endif
