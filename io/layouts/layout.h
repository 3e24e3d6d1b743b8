/* One histogram as one HDF5 group. docs/format.md specifies both layouts. */
#ifndef HK_LAYOUT_H
#define HK_LAYOUT_H

#include "io/layouts/description.h"
#include "io/layouts/fhist.h"
#include "io/layouts/uhi.h"
#include "src/storage/runs.h"

typedef enum hk_layout { HK_NO_HISTOGRAM, HK_FHIST, HK_UHI } hk_layout;

hist_status hk_detect_layout(hk_object object, hk_layout *layout);
hist_t *hk_read_histogram(hk_object group, hk_layout layout);
/* Whether a file can hold h. This and the writers take a locked histogram. */
hist_status hk_check_storable(const hist_t *h);

#endif
