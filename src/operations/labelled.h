/* Arithmetic between string categories and bins with labels. A ROOT cutflow loads as one or the
 * other, depending on which bins its job filled. */
#ifndef HK_LABELLED_H
#define HK_LABELLED_H

#include "src/histogram.h"

/* Whether h has string categories on an axis where `like` has labelled bins. */
bool hk_meets_labelled_bins(const hist_t *h, const hist_t *like);
/* A copy of h that has like's labelled axes instead, with each category in the bin of its name.
 * `role` is NULL, or names h as a factor or divisor, which must have a category for every label. */
hist_t *hk_on_labelled_bins(const hist_t *h, const hist_t *like, const char *role);

#endif
