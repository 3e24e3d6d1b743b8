/* Arithmetic, comparison, and new histograms from old ones. */
#ifndef HISTKIT_OPERATIONS_H
#define HISTKIT_OPERATIONS_H

#include "histkit/column.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Arithmetic, in place ---- */

/* For two histograms, which may be one. Edges, flow bins and overflow modes must be equal, and for
 * adding or subtracting the kinds too. Categories are matched by value: `into` gains those that it
 * lacks, and a factor or divisor must lack none. Axes that both have names must have the same name.
 * An unnamed axis matches any, until a named one is added to it: then it matches only that name.
 *
 * Except in hist_merge, the second histogram may lack some axes, along which it is repeated. Its
 * axes are then matched by name, in any order, and as a factor or divisor it adds no categories. */
hist_status hist_merge(hist_t *into, const hist_t *from);
/* Counts subtract; sumw2 and the entry counts add. */
hist_status hist_subtract(hist_t *into, const hist_t *from);
/* a / b, with sumw2 = sa / b^2 + sb a^2 / b^4. Empty flow bins stay empty. */
hist_status hist_divide(hist_t *into, const hist_t *by);
/* a times b, with sumw2 = sa b^2 + sb a^2. */
hist_status hist_multiply(hist_t *into, const hist_t *by);
/* Adds a finite number, which has no error, to each visible bin. */
hist_status hist_shift(hist_t *h, double number);
/* Counts times a finite factor, sumw2 times its square. */
hist_status hist_scale(hist_t *h, double factor);
/* Counts over a divisor that is neither 0 nor NaN, sumw2 over its square. Unlike scaling by
 * 1 / divisor, it rounds a count once. */
hist_status hist_divide_by(hist_t *h, double divisor);
/* hist_scale and hist_divide_by with a number for each bin, first axis slowest. `shape` has the
 * array's length along each axis: 1, for one number in every bin; the number of visible bins, which
 * leaves the flow bins alone; or the number of bins with flow. */
hist_status hist_scale_bins(hist_t *h, const double *factors, const size_t *shape);
hist_status hist_divide_bins(hist_t *h, const double *divisors, const size_t *shape);

/* ---- Comparing ---- */

/* Compares edges, flow bins, categories (in any order), overflow mode, kind, counts and
 * sumw2 as they are read, and a profile's weights. As in C, NaN equals nothing. */
hist_status hist_equal(const hist_t *a, const hist_t *b, bool *equal);
/* Counts the bins, flow included, where a number differs by more than rtol times the larger
 * magnitude, and describes the worst in a text that is cut to `size` bytes. NaN equals NaN, and a
 * category that one lacks is empty there. With rtol 0, two exact histograms are compared before
 * rounding. Axes that would not merge, or a profile against counts, give HIST_ERROR_MISMATCH. */
hist_status hist_compare(const hist_t *a, const hist_t *b, double rtol, uint64_t *n_different,
                         char *worst, size_t size);

/* ---- Parts of a histogram ----
 *
 * From here on, a function that returns a histogram leaves h as it is. The result has h's title,
 * attributes, axis names and labels. It has h's entry counts, unless categories or the bins of a
 * removed axis are left out: then they are unknown. What is cut off an axis goes to its flow bins,
 * if it has them, and makes a clamped histogram unclamped; categories that are cut off are dropped.
 * A function that needs edges refuses a category axis with HIST_ERROR_TYPE. */

/* The bins from start up to, but without, stop. Both run from 0 to nbins, and one further at
 * each end that has a flow bin. This struct will never change. */
typedef struct hist_range {
    ptrdiff_t start;
    ptrdiff_t stop;
} hist_range;

/* One bin, given by its number on each axis. A NULL result is skipped. */
hist_status hist_get_bin(const hist_t *h, const ptrdiff_t *bin, double *count, double *sumw2);
/* The total over one range for each axis, or over the visible bins for NULL. */
hist_status hist_sum(const hist_t *h, const hist_range *ranges, double *count, double *sumw2);
/* hist_set_bins, for the n bins in one range for each axis. */
hist_status hist_assign(hist_t *h, const hist_range *ranges, const double *counts,
                        const double *sumw2, size_t n);

/* Where a part goes on one axis of h: along `range`, or, if the part lacks this axis, into the one
 * bin that `single`, `string` or `integer` gives. This struct will never change. */
typedef struct hist_place {
    hist_range range;
    bool single;            /* the bin range.start */
    const char *string;     /* if not NULL, this category, which an axis that grows may gain */
    const int64_t *integer; /* likewise */
} hist_place;
/* Replaces the bins in one place for each axis by those of `part`, a histogram of the same kind.
 * Its edges must be those of the ranges, and its flow bins are taken where a range includes h's.
 * Categories are matched by value: those that it lacks are emptied, and an axis that grows gains
 * new ones if the range is all of it. The entry counts stay. */
hist_status hist_assign_part(hist_t *h, const hist_place *places, const hist_t *part);

/* The counts at n points, which follow each other with a coordinate for each axis. String
 * categories need hist_lookup_columns. Outside the visible bins the count is NaN, and `inside`,
 * which may be NULL, is false. */
hist_status hist_lookup(const hist_t *h, const double *points, size_t n, double *counts,
                        bool *inside);
/* The same from a column in host memory for each axis: HIST_PER_ENTRY of length n, or
 * HIST_PER_CALL, as a string must be. With the flag HIST_CLAMP, a number outside the edges takes
 * the nearest visible bin; NaN and a category that is not there are still outside. */
hist_status hist_lookup_columns(const hist_t *h, const hist_column *coords, size_t n,
                                double *counts, bool *inside, unsigned flags);

/* Takes a range and a factor for each axis. The factor HIST_SUM adds up the range and removes the
 * axis. Any other keeps the range's visible bins and joins that many into one; those left over are
 * cut off. At least one axis must remain. */
#define HIST_SUM SIZE_MAX
hist_t *hist_slice(const hist_t *h, const hist_range *ranges, const size_t *factors);
/* Keeps n bins of a category axis, in the order given. */
hist_t *hist_select(const hist_t *h, size_t axis, const size_t *bins, size_t n);
/* Replaces an axis of n categories by the category axis `groups`, and adds its bin i to bin bins[i]
 * there. The name and the label stay. */
hist_t *hist_group(const hist_t *h, size_t axis, const hist_axis_t *groups, const size_t *bins,
                   size_t n);
/* Puts the categories of an axis in rising order; strings, in that of strcmp. */
hist_t *hist_sort(const hist_t *h, size_t axis);
/* For each of the axis's n categories, makes the histogram of the other axes. The caller frees
 * them; on failure there are none. */
hist_status hist_split(const hist_t *h, size_t axis, hist_t **parts, size_t n);
/* Moves the flow bins of an axis into its first and last visible bins. */
hist_t *hist_fold_flow(const hist_t *h, size_t axis);
/* Joins `factor` bins into one. It must divide their number. */
hist_t *hist_rebin(const hist_t *h, size_t axis, size_t factor);
/* Keeps only these edges. Each stands for the existing edge within 1e-9 of a bin's width. */
hist_t *hist_rebin_edges(const hist_t *h, size_t axis, const double *edges, size_t n_edges);
/* Keeps the bins whose centres lie in [lo, hi], of which there must be one, and drops the rest. A
 * flow bin keeps its entries only beyond an infinite limit. */
hist_t *hist_restrict(const hist_t *h, size_t axis, double lo, double hi);
/* Keeps n axes, in the order given, and adds up the rest. The flag HIST_FLOW, the default, takes
 * their flow bins too, and HIST_NO_FLOW leaves those out. */
hist_t *hist_project(const hist_t *h, const size_t *axes, size_t n, unsigned flags);
/* Axis i of the result is h's axes[i]. NULL reverses them. */
hist_t *hist_transpose(const hist_t *h, const size_t *axes);

/* ---- Derived histograms ---- */

/* Divides by the sum of the visible bins, which must be finite and not 0. With HIST_WIDTH, also by
 * each bin's volume. Flow bins and categories have width 1. */
hist_t *hist_normalize(const hist_t *h, unsigned flags);
/* Normalizes each row by itself. A row runs along these n axes, at one bin of the others, and
 * HIST_WIDTH takes the widths of these axes alone. Empty bins stay empty where a row's sum is 0. */
hist_t *hist_normalize_along(const hist_t *h, const size_t *axes, size_t n, unsigned flags);
/* Repeats h along the axes of `like` that it lacks, and puts all in the order of `like`. Each axis
 * of h is matched by name, and keeps its categories. The entry counts are unknown. */
hist_t *hist_broadcast(const hist_t *h, const hist_t *like);
/* Running sums along one axis. All flow bins are left empty. Flags: HIST_BACKWARD. */
hist_t *hist_cumulative(const hist_t *h, size_t axis, unsigned flags);
/* Keeps n axes, which must be all but one, as a profile of that one's bin centres. */
hist_t *hist_profile(const hist_t *h, const size_t *axes, size_t n);
/* The plain histogram of a profile's sums of w and w^2. */
hist_t *hist_weights(const hist_t *profile);
/* The plain histogram of its means, with their squared errors as sumw2. */
hist_t *hist_means(const hist_t *profile);

#ifdef __cplusplus
}
#endif

#endif
