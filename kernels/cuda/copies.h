/* The parameters of the kernels that move a histogram's memory. */
#ifndef HK_COPIES_H
#define HK_COPIES_H

#include "histkit/base.h"
#include "kernels/cell.h"

/* Whole words of 4 bytes, from the host; or zeros, if `from` is NULL. */
typedef struct hk_copy {
    void *to;
    const void *from;
    size_t bytes;
} hk_copy;

enum { HK_MOST_COPIES = 168 /* that a kernel's parameters hold */ };

typedef struct hk_copies {
    size_t n;
    hk_copy list[HK_MOST_COPIES];
} hk_copies;

/* Along one axis with edges: a block on a device has `extent` cells, of which the n from `first` on
 * go to places that are `stride` apart. */
typedef struct hk_window {
    uint32_t extent, first, n, stride;
} hk_window;

enum { HK_EXPORTED_BLOCKS = 256 /* in one launch */ };

/* Blocks of plain sums, to dense arrays on the same device. */
typedef struct hk_export {
    const hk_cell *cells;
    double *counts, *sumw2; /* either may be NULL */
    bool add;               /* to what the arrays hold */
    uint32_t n_axes, n_blocks;
    hk_window axes[HIST_MAX_AXES];
    uint32_t starts[HK_EXPORTED_BLOCKS]; /* each block's place in the arrays */
} hk_export;

#endif
