/* Axes: edges or categories. */
#ifndef HISTKIT_AXIS_H
#define HISTKIT_AXIS_H

#include "histkit/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hist_axis_kind {
    HIST_AXIS_EDGES = 0,   /* x is in bin i when edges[i] <= x < edges[i + 1]; NaN counts as +inf */
    HIST_AXIS_STRINGS = 1, /* categories, which have no flow bins */
    HIST_AXIS_INTEGERS = 2
} hist_axis_kind;

/* Equal bins. If lo and hi are short decimals, each edge is the double nearest its decimal. */
hist_axis_t *hist_axis_regular(size_t nbins, double lo, double hi);
/* Bins of equal ratio; lo must be positive. Inner edges are rounded to 14 digits. */
hist_axis_t *hist_axis_log(size_t nbins, double lo, double hi);
/* At least two edges, strictly rising. The outer ones may be infinite; what needs the width or the
 * centre of such a bin then fails. */
hist_axis_t *hist_axis_variable(const double *edges, size_t n_edges);
/* A bin for each integer from start up to, but without, stop; both within 2^53. It has edges, and
 * merges with the regular axis that has the same, but the integers stand in for its centres. */
hist_axis_t *hist_axis_integer_range(int64_t start, int64_t stop);
/* Distinct categories; there may be none yet. Flags: HIST_GROW. */
hist_axis_t *hist_axis_strings(const char *const *categories, size_t n, unsigned flags);
hist_axis_t *hist_axis_integers(const int64_t *categories, size_t n, unsigned flags);
/* The integer categories 0 and 1. A fill or a merge that would add another is refused. */
hist_axis_t *hist_axis_boolean(void);
/* Like every hist_*free, it accepts NULL. */
void hist_axis_free(hist_axis_t *axis);

/* Chooses the flow bins of an axis with edges, which starts with both. An entry that would land in
 * a missing one is dropped, and counts only in nfills. */
hist_status hist_axis_set_flow(hist_axis_t *axis, bool underflow, bool overflow);
/* A name identifies an axis, and a label is for plots. Both start as "". */
hist_status hist_axis_set_name(hist_axis_t *axis, const char *name);
hist_status hist_axis_set_label(hist_axis_t *axis, const char *label);
/* The axis owns the strings that it returns. Given NULL, the plain getters return "" or 0. */
const char *hist_axis_name(const hist_axis_t *axis);
const char *hist_axis_label(const hist_axis_t *axis);
hist_axis_kind hist_axis_kind_of(const hist_axis_t *axis);
size_t hist_axis_nbins(const hist_axis_t *axis);
/* Any of HIST_GROW, HIST_NO_UNDERFLOW, HIST_NO_OVERFLOW, HIST_INTEGER and HIST_BOOLEAN. */
unsigned hist_axis_flags(const hist_axis_t *axis);

/* Gives each of the n bins between edges a text, as ROOT does. They may repeat, and NULL or "" is
 * none. Such an axis adds only to one with the same texts, or to string categories that are each
 * the text of one bin. The texts are dropped when bins are joined. */
hist_status hist_axis_set_bin_labels(hist_axis_t *axis, const char *const *labels, size_t n);
/* The nbins texts, or NULL if there are none. */
const char *const *hist_axis_bin_labels(const hist_axis_t *axis);

/* Copies out the nbins + 1 edges. Those of a category axis are 0, 1, 2 and so on. */
hist_status hist_axis_get_edges(const hist_axis_t *axis, double *edges, size_t n_edges);
/* Copy out the nbins categories. */
hist_status hist_axis_get_strings(const hist_axis_t *axis, const char **categories, size_t n);
hist_status hist_axis_get_integers(const hist_axis_t *axis, int64_t *categories, size_t n);
/* The bin of x among the edges, from -1 to nbins, flow bins or not. It refuses a category axis. */
hist_status hist_axis_find(const hist_axis_t *axis, double x, ptrdiff_t *bin);

#ifdef __cplusplus
}
#endif

#endif
