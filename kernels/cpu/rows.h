/* Rows of weights, and the private sums that they are added to as vectors. One cell of those sums
 * has a count for each element of a row, and then as many sums of squares. */
#ifndef HK_CPU_ROWS_H
#define HK_CPU_ROWS_H

#include "kernels/cpu/add.h"

enum {
    HK_ROW_BITS = 11,   /* of an entry's word hold its row; the rest hold its cell */
    HK_WIDEST_ROW = 32, /* so that the sums of a usual histogram stay in L1 */
    HK_TRANSPOSED = 4   /* columns that become rows at one time */
};

/* The number of weights, padded to whole vectors on any path. */
static inline size_t hk_row_width(size_t n_weights) {
    return n_weights <= 2               ? n_weights
           : n_weights <= HK_TRANSPOSED ? HK_TRANSPOSED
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

static inline void hk_will_read(hk_upcoming *upcoming, const char *at, size_t bytes) {
    upcoming->stretches[upcoming->n++] = (hk_stretch){at, bytes};
    upcoming->bytes += bytes;
}

/* Where a chunk's n rows of weights are written. Each is multiplied by its factor. */
typedef struct hk_weight_rows {
    double *out;
    size_t n, width;
    const double *factors;
} hk_weight_rows;

#endif
