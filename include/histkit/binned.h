/* Entries whose bins are found once, for fits that weight them again and again. */
#ifndef HISTKIT_BINNED_H
#define HISTKIT_BINNED_H

#include "histkit/fill.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hist_binned hist_binned_t;

/* Finds the bins of up to 2^32 - 1 entries on the axes of h, which is plain and does not change, so
 * a category that it lacks is an error. The input has no weights. The result belongs to the CPU or
 * to the GPU that a fill with these options would run on, and needs neither h nor the columns. */
hist_binned_t *hist_prebin(const hist_t *h, const hist_input *input,
                           const hist_fill_options *options);
void hist_binned_free(hist_binned_t *binned);

/* HIST_CPU or HIST_CUDA(number). */
int hist_binned_device(const hist_binned_t *binned);
/* The number of entries that count: those in a bin, flow bins included, and not masked. */
size_t hist_binned_count(const hist_binned_t *binned);
/* Writes the positions of those n entries in the input to host memory, sorted by bin. Entries of
 * one bin keep their order. */
hist_status hist_binned_get_order(const hist_binned_t *binned, int64_t *order, size_t n);

/* Writes each bin's sum of w and of w^2, laid out as by hist_get_bins. The same weights always give
 * the same bits. Flags: HIST_FLOW, and HIST_ORDERED if the weights are those of the entries in
 * hist_binned_get_order, which is fastest. `weight` is HIST_PER_ENTRY, HIST_PER_EVENT,
 * HIST_PER_CALL, or NULL for 1.
 *
 * All three arrays must be on the device of `binned`; options->device is not used. On a GPU nothing
 * is allocated, and with HIST_ASYNC a CUDA graph can capture the call. Sums of one `binned` share
 * its scratch memory, so each waits for the one before. The caller must keep a graph's replays from
 * overlapping other sums. */
hist_status hist_binned_sum(const hist_binned_t *binned, const hist_column *weight, double *counts,
                            double *sumw2, size_t n, unsigned flags,
                            const hist_fill_options *options);
/* Waits for the sums that were queued with HIST_ASYNC. */
hist_status hist_binned_wait(const hist_binned_t *binned);

#ifdef __cplusplus
}
#endif

#endif
