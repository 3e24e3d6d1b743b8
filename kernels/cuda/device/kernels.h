/* The kernels, for cudaLaunchKernel, and their parameters. */
#ifndef HK_KERNELS_H
#define HK_KERNELS_H

#include "kernels/cuda/plan/task.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A survey's state in device memory. It starts as zeros. A hash set of 2^bits values follows it,
 * and then the list of those values. */
typedef struct hk_survey_state {
    unsigned long long count;
    unsigned long long max, negated_min; /* as bits that compare as the numbers do */
    unsigned long long has_zero;         /* 0 marks the set's empty slots, so it is noted here */
} hk_survey_state;

/* The room in that list, which keeps the set less than half full. */
HK_SHARED size_t hk_survey_room(unsigned bits) {
    return (size_t)7 << (bits - 4);
}

typedef struct hk_offsets_state {
    unsigned long long from_end; /* events from the first falling offset on; starts as 0 */
    int64_t ends[2];
} hk_offsets_state;

/* Each of these files has some of the kernels that take an hk_batch, and returns NULL for the
 * rest. */
const void *hk_general_kernel(hk_kernel kernel);
const void *hk_by_bin_kernel(hk_kernel kernel);
const void *hk_dense_kernel(hk_kernel kernel);
const void *hk_mixed_kernel(hk_kernel kernel);
const void *hk_transpose_kernel(hk_kernel kernel);
const void *hk_parts_kernel(hk_kernel kernel);
const void *hk_exact_kernel(hk_kernel kernel);
const void *hk_profile_kernel(hk_kernel kernel);
const void *hk_set_kernel(hk_kernel kernel);

/* The other kernels, each with its parameters. */
const void *hk_range_kernel(void);     /* hk_job, hk_survey_state * */
const void *hk_magnitude_kernel(void); /* hk_column, size_t n, hk_survey_state * */
const void *hk_fall_kernel(void);      /* hk_column, size_t n_events, hk_offsets_state * */
const void *hk_copy_kernel(void);      /* hk_copies */
const void *hk_export_kernel(void);    /* hk_export */

#ifdef __cplusplus
}
#endif

#endif
