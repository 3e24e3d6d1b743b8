/* Making a histogram, describing it, and reading or setting its bins. */
#ifndef HISTKIT_HISTOGRAM_H
#define HISTKIT_HISTOGRAM_H

#include "histkit/axis.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Histograms ---- */

hist_t *hist_new(const double *edges, size_t n_edges);
hist_t *hist_new_2d(const double *x_edges, size_t n_x_edges, const double *y_edges,
                    size_t n_y_edges);
/* Copies the axes, whose names must differ. Flags: HIST_CLAMP, and at most one of HIST_PROFILE and
 * HIST_EXACT, which choose the kind of histogram. With neither it is plain. With HIST_CLAMP, an
 * entry with a NaN coordinate counts only in nfills.
 *
 * A profile gives the weighted mean where a count is read, and its squared error as sumw2. Merging
 * and the functions under "Parts of a histogram" pool its entries. Other arithmetic, setting
 * counts, the derived histograms and the statistics refuse it with HIST_ERROR_TYPE, unless they say
 * otherwise.
 *
 * In an exact histogram a count is the sum of the weights, rounded once, and sumw2 likewise that of
 * their rounded squares: the same bits on any device, in any order and for any split into parts.
 * Functions that only add or subtract bins stay exact; the others start from the rounded values. */
hist_t *hist_new_nd(hist_axis_t *const *axes, size_t n_axes, unsigned flags);
hist_t *hist_copy(const hist_t *h);
/* A copy that is exact with the flag HIST_EXACT, and plain without. It refuses a profile. */
hist_t *hist_copy_as(const hist_t *h, unsigned flags);
void hist_free(hist_t *h);
/* Empties the bins and the entry counts. Categories stay. */
hist_status hist_reset(hist_t *h);

/* ---- Shape, names and attributes ---- */

/* Given NULL or no such axis, these return 0. */
size_t hist_ndim(const hist_t *h);
size_t hist_nbins(const hist_t *h, size_t axis);
/* Any of HIST_CLAMP, HIST_PROFILE and HIST_EXACT. */
unsigned hist_flags(const hist_t *h);
/* The number of bins over all axes. Flags: HIST_FLOW. */
size_t hist_size(const hist_t *h, unsigned flags);
/* A number that changes whenever h does, except by hist_push. If it is the same before and after
 * several calls, they all saw one state of h. */
uint64_t hist_revision(const hist_t *h);

/* A copy of an axis, which the caller frees. */
hist_axis_t *hist_copy_axis(const hist_t *h, size_t axis);
/* The bin of a category. If the axis lacks it, the error is HIST_ERROR_NO_NAME, or HIST_ERROR_TYPE
 * where it holds no categories of that type. */
hist_status hist_find_string(const hist_t *h, size_t axis, const char *category, size_t *bin);
hist_status hist_find_integer(const hist_t *h, size_t axis, int64_t category, size_t *bin);
/* Sets an axis's name and label. NULL leaves either as it is. */
hist_status hist_rename_axis(hist_t *h, size_t axis, const char *name, const char *label);
/* The title is "" at first. The pointer is valid until the title is set or h is freed. Where
 * another thread may set it, use hist_copy_title. */
const char *hist_title(const hist_t *h);
/* As snprintf: writes the title, cut to `size` bytes with its NUL, and returns its whole length. */
size_t hist_copy_title(const hist_t *h, char *text, size_t size);
hist_status hist_set_title(hist_t *h, const char *title);

/* A named value that stays with a histogram through copies, operations and files. A sum keeps
 * those that all its parts have and agree on. This struct will never change. */
typedef struct hist_attr {
    const char *name;
    uint32_t type; /* HIST_STRING for `text`, HIST_I64 or HIST_BOOL for `integer`, or HIST_F64 */
    const char *text;
    int64_t integer;
    double real;
} hist_attr;
/* Adds or replaces one. A name has 1 to 255 bytes. Removing one that is not there is an error. */
hist_status hist_set_attr(hist_t *h, const hist_attr *attr);
hist_status hist_remove_attr(hist_t *h, const char *name);
/* The *n attributes as they are now, sorted by name, to be given to hist_attrs_free. This cannot
 * fail: NULL means that there are none. */
const hist_attr *hist_copy_attrs(const hist_t *h, size_t *n);
void hist_attrs_free(const hist_attr *attrs);

/* ---- Contents ---- */

/* Copy all bins out or in, first axis slowest; n must be hist_size(h, flags). Flags: HIST_FLOW.
 * Reading skips a NULL array. Counts that are set without sumw2 get Poisson errors if all are whole
 * and not negative, and otherwise no error. Weighted bins cannot be set without sumw2. */
hist_status hist_get_bins(const hist_t *h, double *counts, double *sumw2, size_t n, unsigned flags);
hist_status hist_set_bins(hist_t *h, const double *counts, const double *sumw2, size_t n,
                          unsigned flags);
/* The same for a profile: the sums of w and w^2, and the weighted mean and uncorrected variance,
 * which are 0 where the weights add up to 0. Negative weights can make a variance negative.
 * Writing needs all four arrays. */
hist_status hist_get_moments(const hist_t *h, double *sumw, double *sumw2, double *means,
                             double *variances, size_t n, unsigned flags);
hist_status hist_set_moments(hist_t *h, const double *sumw, const double *sumw2,
                             const double *means, const double *variances, size_t n,
                             unsigned flags);
/* nentries counts the entries that landed in a visible bin, nfills all of them. Either may be
 * HIST_UNKNOWN, and then stays so until hist_reset. Reading skips a NULL pointer. */
#define HIST_UNKNOWN UINT64_MAX
hist_status hist_get_entries(const hist_t *h, uint64_t *nentries, uint64_t *nfills);
hist_status hist_set_entries(hist_t *h, uint64_t nentries, uint64_t nfills);

/* A block has the bins of the axes with edges, flow included, first axis slowest. Its key is its
 * bin on each category axis. Sets *n_filled to the number of blocks that are not empty. If `keys`,
 * which has room for n_blocks keys, can hold them all, it gets their keys in rising order. */
hist_status hist_list_blocks(const hist_t *h, size_t *keys, size_t n_blocks, size_t *n_filled);
/* Copy the blocks with these keys out or in, however many bins h has in all; n counts the numbers.
 * A bin has two, its count and sumw2. A profile's has five: the sums of w and w^2, a pivot p, and
 * the sums of w (y - p) and w (y - p)^2 over its values y. */
hist_status hist_get_blocks(const hist_t *h, const size_t *keys, size_t n_blocks, double *numbers,
                            size_t n);
hist_status hist_set_blocks(hist_t *h, const size_t *keys, size_t n_blocks, const double *numbers,
                            size_t n);

#ifdef __cplusplus
}
#endif

#endif
