/* A histogram's lookup tables. These take a locked histogram. */
#ifndef HK_HISTOGRAM_TABLES_H
#define HK_HISTOGRAM_TABLES_H

#include "kernels/cuda/gpu.h"
#include "src/histogram.h"

/* Makes sure that h->axis_tables is there. */
hist_status hk_make_tables(hist_t *h);
/* Their copies on the scope's device. New ones are there only once the uploads have been sent, and
 * if that fails they must be dropped. */
hist_status hk_tables_on(hist_t *h, const hk_gpu_scope *scope, hk_copies *uploads,
                         const hk_tables **tables);
void hk_drop_device_tables(hist_t *h);

#endif
