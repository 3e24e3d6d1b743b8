/* Products and quotients of locked histograms, once their axes are paired. */
#ifndef HK_PRODUCT_H
#define HK_PRODUCT_H

#include "src/operations/pairing.h"

hist_status hk_multiply(hist_t *into, const hk_pairing *by);
hist_status hk_divide(hist_t *into, const hk_pairing *by);

#endif
