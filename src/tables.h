/* The tables that find a value's bin, which a histogram makes on first use and then keeps. The
 * histogram must be locked. */
#ifndef HK_HISTOGRAM_TABLES_H
#define HK_HISTOGRAM_TABLES_H

#include "kernels/cuda/gpu.h"
#include "src/histogram.h"

/* Makes sure that h->axis_tables is there. */
hist_status hk_make_tables(hist_t *h);
/* Finds or makes the copies of the tables on the scope's GPU. New copies are valid only once
 * `uploads` has been sent. If that fails, the caller must drop them. */
hist_status hk_tables_on(hist_t *h, const hk_gpu_scope *scope, hk_copies *uploads,
                         const hk_tables **tables);
void hk_drop_device_tables(hist_t *h);

#endif
