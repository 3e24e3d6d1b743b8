/* Comparing two histograms within a tolerance. The rules at the top of hist.h apply. */
#ifndef HISTKIT_COMPARE_H
#define HISTKIT_COMPARE_H

#include "histkit/hist.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Counts the bins, flow included, where a number differs by more than rtol times the larger
 * magnitude, and describes the worst in a text that is cut to `size` bytes. NaN equals NaN, and a
 * category that one lacks is empty there. With rtol 0, two exact histograms are compared before
 * rounding. Other axes, or a profile against counts, give HIST_ERROR_MISMATCH. */
hist_status hist_compare(const hist_t *a, const hist_t *b, double rtol, uint64_t *n_different,
                         char *worst, size_t size);

#ifdef __cplusplus
}
#endif

#endif
