/* The parameters of the kernels that move a histogram's memory. */
#ifndef HK_COPIES_H
#define HK_COPIES_H

#include "histkit/base.h"
#include "kernels/cell.h"

/* An upload from the host, or a clear if `from` is NULL. `bytes` is a multiple of 4. */
typedef struct hk_copy {
    void *to;
    const void *from;
    size_t bytes;
} hk_copy;

enum { HK_MOST_COPIES = 168 /* as many as fit in a kernel's 4 KiB of parameters */ };

typedef struct hk_copies {
    size_t n;
    hk_copy list[HK_MOST_COPIES];
} hk_copies;

/* The part of one axis to copy. A block on the device has `extent` cells along it, of which n are
 * copied, from `first` on. In the destination they are `stride` apart. */
typedef struct hk_window {
    uint32_t extent, first, n, stride;
} hk_window;

enum { HK_EXPORTED_BLOCKS = 256 /* the most in one launch */ };

/* Copies blocks of plain sums to dense arrays on the same device. */
typedef struct hk_export {
    const hk_cell *cells;
    double *counts, *sumw2; /* either may be NULL */
    bool add;               /* add to the arrays instead of overwriting them */
    uint32_t n_axes, n_blocks;
    hk_window axes[HIST_MAX_AXES];
    uint32_t starts[HK_EXPORTED_BLOCKS]; /* where each block starts in the arrays */
} hk_export;

#endif
