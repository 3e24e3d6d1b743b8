/* Whether two histograms fit together, bin for bin. Both are locked, or known to one thread. */
#ifndef HK_MATCH_H
#define HK_MATCH_H

#include "src/histogram.h"

/* Edges may differ by `tolerance` times the narrower bin beside them. Categories may differ, if
 * their union is within the limits. The labels of bins must agree where both axes have any. */
hist_status hk_check_same_bins(const hist_t *a, const hist_t *b, double tolerance);
/* Two of its checks. `index` is the number of axis a, for messages. */
hist_status hk_check_same_axis(const hist_axis_t *a, const hist_axis_t *b, size_t index,
                               double tolerance);
hist_status hk_check_same_clamping(const hist_t *a, const hist_t *b);
/* hk_check_same_bins, but it also refuses axes whose names differ. */
hist_status hk_check_same_axes(const hist_t *a, const hist_t *b, double tolerance);
/* Checks that b's bins have the labels that a's have from bin `first` on. `index` is the number of
 * axis a, for messages. */
hist_status hk_check_bin_labels(const hist_axis_t *a, size_t index, size_t first,
                                const hist_axis_t *b);
/* NULL, for no name, agrees with any. */
hist_status hk_check_same_name(size_t axis, const char *ours, const char *theirs);
/* Checks that the axis `other` has every category of h's axis a. `what` names its histogram. */
hist_status hk_check_has_labels(const hist_axis_t *other, const hist_t *h, size_t a,
                                const char *what);
/* "a profile", "an exact histogram" or "a plain histogram". The pointers can be compared. */
const char *hk_cells_of(const hist_t *h);
hist_status hk_check_same_cells(const hist_t *a, const hist_t *b);
/* The same edges and flow bins, or the same categories in any order. */
bool hk_same_bins(const hist_axis_t *a, const hist_axis_t *b);

/* Lets the unnamed axes of `into` remember the names of from's: see merged_names in histogram.h. */
hist_status hk_remember_names(hist_t *into, const hist_t *from);

#endif
