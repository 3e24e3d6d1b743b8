/* Filling, on the CPU or a GPU. */
#ifndef HISTKIT_FILL_H
#define HISTKIT_FILL_H

#include "histkit/column.h"

#ifdef __cplusplus
extern "C" {
#endif

/* n entries; w may be NULL. The _gpu calls take host or device pointers, and never fall back to
 * the CPU. The others take host pointers only. */
hist_status hist_fill(hist_t *h, const double *x, const double *w, size_t n);
hist_status hist_fill_gpu(hist_t *h, const double *x, const double *w, size_t n);
hist_status hist_fill_2d(hist_t *h, const double *x, const double *y, const double *w, size_t n);
hist_status hist_fill_2d_gpu(hist_t *h, const double *x, const double *y, const double *w,
                             size_t n);

/* The entries of one fill. */
typedef struct hist_input {
    size_t size;
    /* One for each axis. An integer category axis takes an integer type. The new categories of a
     * column's unmasked entries are appended in rising order; strings, in that of strcmp. */
    const hist_column *coords;
    size_t n_coords;
    /* None means weight 1. An entry is added once for each, and several need a HIST_PER_WEIGHT
     * coordinate that gives each its own category. */
    const hist_column *weights;
    size_t n_weights;
    /* Boolean. An entry counts only where all are true. */
    const hist_column *masks;
    size_t n_masks;
    /* For jagged data, else NULL. Event i has the next offsets[i + 1] - offsets[i] entries, and
     * together the events must have them all: the first entry is element 0, whatever offsets[0]. */
    const hist_column *offsets;
    /* What a profile averages. NULL for any other histogram. */
    const hist_column *value;
    /* NULL, or one for each axis. One whose data is not NULL lists categories, in host memory,
     * which may repeat or go unused. The axis's coordinate then holds positions in that list; one
     * outside it is an error, unless it is masked. */
    const hist_column *dictionaries;
    /* Boolean, and may overlap. An entry that the masks keep is added once for each region where it
     * is true. They need a HIST_PER_REGION coordinate that gives each its own category. */
    const hist_column *regions;
    size_t n_regions;
    /* NULL, or what multiplies each of the weights, in double precision. */
    const hist_column *factor;
} hist_input;

#define HIST_CPU 0
#define HIST_GPU (-1)                    /* the GPU that holds the data, or else the current one */
#define HIST_CUDA(number) ((number) + 1) /* the GPU with this CUDA device number */

typedef struct hist_fill_options {
    size_t size;
    /* With HIST_ASYNC, device columns must stay valid until the stream has run the fill. A fill
     * with host columns, offsets or a column of categories still waits. */
    unsigned flags;
    int device;   /* HIST_CPU, HIST_GPU or HIST_CUDA(number) */
    void *stream; /* the cudaStream_t that orders the fill; only per-call values are read at once */
    size_t threads; /* the most CPU threads to use; by default, what the process is allowed */
} hist_fill_options;

/* The general fill. On a GPU each column may be in host or device memory. */
hist_status hist_fill_columns(hist_t *h, const hist_input *input, const hist_fill_options *options);
/* Fills hists[i] from inputs[i], all or none. A histogram may appear more than once. On a GPU the
 * fills share their launches, and a host column that several use is copied once. */
hist_status hist_fill_many(hist_t *const *hists, const hist_input *inputs, size_t n,
                           const hist_fill_options *options);

/* Round, equal bins that hold every finite value of x: about nbins of them, or Sturges' number for
 * 0. Values are left out where the mask, which may be NULL, is false. */
hist_axis_t *hist_axis_auto(const hist_column *x, const hist_column *mask, size_t nbins,
                            const hist_fill_options *options);

#ifdef __cplusplus
}
#endif

#endif
