/* The sums that a histogram keeps on GPUs. All of these take a locked histogram. */
#ifndef HK_DEVICE_H
#define HK_DEVICE_H

#include "src/object.h"

static inline hist_status hk_fold_gpus(hist_t *h) {
    (void)h;
    return HIST_OK;
}
static inline void hk_drop_gpus(hist_t *h) {
    (void)h;
}

#endif
