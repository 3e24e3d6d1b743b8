/* One entry at a time, for event loops. */
#ifndef HISTKIT_PUSH_H
#define HISTKIT_PUSH_H

#include "histkit/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Adds an entry to a histogram of any kind. x has a coordinate for each axis, and then a profile's
 * value. A string category is given by its bin, and an integer category by itself.
 * hist_push takes no lock, so no other thread may use h meanwhile; hist_push_atomic does. */
hist_status hist_push(hist_t *h, const double *x, double w);
hist_status hist_push_atomic(hist_t *h, const double *x, double w);

/* The bin of a category, which is added first if the axis lacks it and grows. `bin` may be NULL. */
hist_status hist_add_string(hist_t *h, size_t axis, const char *category, size_t *bin);
hist_status hist_add_integer(hist_t *h, size_t axis, int64_t category, size_t *bin);

#ifdef __cplusplus
}
#endif

#endif
