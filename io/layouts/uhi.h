/* UHI's layout. */
#ifndef HK_LAYOUT_UHI_H
#define HK_LAYOUT_UHI_H

#include "io/hdf5/h5.h"
#include "src/histogram.h"

/* It may set *h even if it fails. */
hist_status hk_read_uhi(hk_object group, hist_t **h);
hist_status hk_write_uhi(hid_t group, const hist_t *h);

#endif
