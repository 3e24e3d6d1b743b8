/* What the lookups on the CPU and on a GPU share. Both take a locked histogram. */
#ifndef HK_OPERATIONS_LOOKUP_H
#define HK_OPERATIONS_LOOKUP_H

#include "kernels/lookup/point.h"
#include "src/histogram.h"

/* Checks a column for each axis, and makes h's tables. Only with offsets may one be per event. */
hist_status hk_prepare_lookup(const hist_t *h, const hist_column *coords, size_t n,
                              const hist_column *offsets);
/* For an axis with edges. */
hk_visible hk_visible_bins(const hist_t *h, size_t axis, bool clamp);

#endif
