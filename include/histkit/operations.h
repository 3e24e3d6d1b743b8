/* ---- Parts of a histogram ----
 *
 * From here on, a function that returns a histogram leaves h as it is. The result has h's title,
 * axis names, labels and entry counts. What is cut off an axis goes to its flow bins, and makes a
 * clamped histogram unclamped; categories that are cut off are dropped. A function that needs
 * edges refuses a category axis with HIST_ERROR_TYPE. */

/* The bins from start up to, but without, stop. Both run from -1 to nbins + 1, or from 0 to nbins
 * on a category axis. This struct will never change. */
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

/* The counts at n points, which follow each other with a coordinate for each axis, as in hist_push.
 * Outside the visible bins the count is NaN, and `inside`, which may be NULL, is false. */
hist_status hist_lookup(const hist_t *h, const double *points, size_t n, double *counts,
                        bool *inside);

/* Takes a range and a factor for each axis. The factor HIST_SUM adds up the range and removes the
 * axis. Any other keeps the range's visible bins and joins that many into one; those left over are
 * cut off. At least one axis must remain. */
#define HIST_SUM 0
hist_t *hist_slice(const hist_t *h, const hist_range *ranges, const size_t *factors);
/* Keeps n bins of a category axis, in the order given. */
hist_t *hist_select(const hist_t *h, size_t axis, const size_t *bins, size_t n);
/* Joins `factor` bins into one. It must divide their number. */
hist_t *hist_rebin(const hist_t *h, size_t axis, size_t factor);
/* Keeps only these edges. Each stands for the existing edge within 1e-9 of a bin's width. */
hist_t *hist_rebin_edges(const hist_t *h, size_t axis, const double *edges, size_t n_edges);
/* Keeps the bins whose centres lie in [lo, hi]. There must be one. */
hist_t *hist_restrict(const hist_t *h, size_t axis, double lo, double hi);
/* Keeps n axes, in the order given, and adds up the visible bins of the rest. Flags: HIST_FLOW. */
hist_t *hist_project(const hist_t *h, const size_t *axes, size_t n, unsigned flags);
/* Axis i of the result is h's axes[i]. NULL reverses them. */
hist_t *hist_transpose(const hist_t *h, const size_t *axes);

/* ---- Derived histograms ---- */

/* Divides by the sum of the visible bins, which must be finite and not 0. With HIST_WIDTH, also by
 * each bin's volume. Flow bins and categories have width 1. */
hist_t *hist_normalize(const hist_t *h, unsigned flags);
/* Running sums along one axis. All flow bins are left empty. Flags: HIST_BACKWARD. */
hist_t *hist_cumulative(const hist_t *h, size_t axis, unsigned flags);
/* Keeps n axes, which must be all but one. Each bin holds the weighted mean of that one's centres,
 * or 0 if it is empty, and as sumw2 their variance over the effective entries. */
hist_t *hist_profile(const hist_t *h, const size_t *axes, size_t n);

/* ---- Statistics, of the visible bins ---- */

/* Flags: HIST_WIDTH, HIST_FLOW. */
hist_status hist_integral(const hist_t *h, unsigned flags, double *integral);
/* Over one axis's bin centres, weighted by the counts, whose sum must be finite and not 0. The
 * standard deviation is uncorrected. */
hist_status hist_mean(const hist_t *h, size_t axis, double *mean);
hist_status hist_std(const hist_t *h, size_t axis, double *std);
/* Where the cumulative counts, linear inside each bin, first reach the fraction p of their total.
 * No count along the axis may be negative, and one must be positive. */
hist_status hist_quantile(const hist_t *h, size_t axis, double p, double *quantile);
/* The squared integral over the sum of sumw2, or 0 where that is 0. */
hist_status hist_effective_entries(const hist_t *h, double *entries);
/* The same for each bin, laid out as by hist_get_bins. Flags: HIST_FLOW. */
hist_status hist_effective_counts(const hist_t *h, double *counts, size_t n, unsigned flags);
/* z = sqrt(2 ((S + B) ln(1 + S / B) - S)) of the two integrals, where B and S + B must be positive.
 * `error`, which may be NULL, is propagated from both sumw2. */
hist_status hist_significance(const hist_t *signal, const hist_t *background, double *z,
                              double *error);

/* Draws n points by bin content and lays them out as hist_lookup takes them. They are lower edges,
 * unless the flag HIST_UNIFORM is set. The counts must be as for hist_quantile. */
hist_status hist_sample(const hist_t *h, uint64_t seed, unsigned flags, double *points, size_t n);
/* The Bayesian blocks along one axis (Scargle et al. 2013), as a subset of its edges. p0 is the
 * chance of a false edge, usually 0.05. The counts must be as for hist_quantile. */
#define HIST_MAX_BLOCKS_BINS 20000 /* on that axis: the time grows with their square */
hist_axis_t *hist_bayesian_blocks(const hist_t *h, size_t axis, double p0);

/* ---- Drawing ---- */

/* Writes a picture for a terminal, as lines of at most `width` characters (0 means 80; at least
 * 48): bars for one axis, a map for two, and bars for each projection above that. HIST_DRAW_SIZE
 * bytes are always enough, and too few are an error. */
#define HIST_DRAW_SIZE 65536
hist_status hist_draw(const hist_t *h, size_t width, char *text, size_t size);
