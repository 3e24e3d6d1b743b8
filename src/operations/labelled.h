/* Between categories and labelled bins. ROOT's cutflows load as either, by what a job has filled.
 */
#ifndef HK_LABELLED_H
#define HK_LABELLED_H

#include "src/histogram.h"

/* Whether h has string categories on an axis where `like` has labelled bins. */
bool hk_meets_labelled_bins(const hist_t *h, const hist_t *like);
/* A copy of h with those axes of `like` in their place, and each category in the bin of its name.
 */
hist_t *hk_on_labelled_bins(const hist_t *h, const hist_t *like);

#endif
