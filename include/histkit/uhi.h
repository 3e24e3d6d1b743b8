/* For bindings: the bins as the arrays of UHI's storages, by the same rules as in UHI's files.
 *
 *     "int", "double"    values
 *     "weighted"         values, variances
 *     "mean"             counts, values, variances
 *     "weighted_mean"    sum_of_weights, sum_of_weights_squared, values, variances
 *
 * Each array has n numbers. With no `index` it is dense: flow included, first axis slowest.
 * Otherwise `index` has a row of n for each axis, and counts from the underflow bin. */
#ifndef HISTKIT_UHI_H
#define HISTKIT_UHI_H

#include "histkit/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fills the bins of an empty histogram, plain or a profile as the type needs. `shape` has the
 * storage's extent along each axis, which for categories may include a flow bin that is empty.
 * On failure the bins are empty again. */
hist_status hist_uhi_set_storage(hist_t *empty, const char *type, const size_t *shape,
                                 const double *const *arrays, const int64_t *index, size_t n);
/* Writes "weighted", or "weighted_mean" for a profile. With an `index`, n must be the number of
 * bins that are not empty, flow included, which hist_uhi_count_filled gives. */
hist_status hist_uhi_get_storage(const hist_t *h, double *const *arrays, int64_t *index, size_t n);
hist_status hist_uhi_count_filled(const hist_t *h, size_t *n);
/* A hash of the bins' sums of w and w^2. Stored beside the entry counts, it shows whether another
 * program has changed the bins since. */
hist_status hist_uhi_fingerprint(const hist_t *h, uint64_t *fingerprint);

#ifdef __cplusplus
}
#endif

#endif
