/* Rows of weights, and the private sums that they are added to as vectors. A cell of those has a
 * row's width of counts, and then as many sums of squares. */
#ifndef HK_CPU_ROWS_H
#define HK_CPU_ROWS_H

#include "kernels/cpu/add.h"

enum {
    HK_ROW_BITS = 11,   /* an entry is one word: the number of its cell, and these for its row */
    HK_WIDEST_ROW = 32, /* so that the sums of a usual histogram stay in L1 */
    HK_TURNED = 4       /* columns become rows so many at a time */
};

/* Whole vectors on any path. */
static inline size_t hk_row_width(size_t n_weights) {
    return n_weights <= 2           ? n_weights
           : n_weights <= HK_TURNED ? HK_TURNED
                                    : (n_weights + 7) / 8 * 8;
}

typedef struct hk_stretch {
    const char *at;
    size_t bytes;
} hk_stretch;

/* Memory to prefetch while rows are added. */
typedef struct hk_upcoming {
    size_t n, bytes;
    hk_stretch stretches[HK_WIDEST_ROW + 2];
} hk_upcoming;

static inline void hk_expect(hk_upcoming *upcoming, const char *at, size_t bytes) {
    upcoming->stretches[upcoming->n++] = (hk_stretch){at, bytes};
    upcoming->bytes += bytes;
}

/* Where a chunk's rows are written, each times its factor. */
typedef struct hk_weight_rows {
    double *out;
    size_t n, width;
    const double *factors;
} hk_weight_rows;

#endif
