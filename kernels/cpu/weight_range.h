/* The range of a job's weights times its factor, for which exact cells must have room before the
 * fill. */
#ifndef HK_WEIGHT_RANGE_H
#define HK_WEIGHT_RANGE_H

#include "kernels/job.h"

/* Bounds on the magnitudes that are finite and not 0. `most` is 0 if there are none. Masked entries
 * may count. */
typedef struct hk_weight_range {
    double least, most;
} hk_weight_range;

/* With threads = 0, as many as the process is allowed. */
hk_weight_range hk_cpu_weight_range(const hk_job *job, size_t threads);

#endif
