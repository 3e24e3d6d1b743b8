#ifndef HK_BROADCAST_H
#define HK_BROADCAST_H

#include "src/histogram.h"

/* hist_broadcast of two locked histograms. */
hist_t *hk_broadcast(const hist_t *h, const hist_t *like);

#endif
