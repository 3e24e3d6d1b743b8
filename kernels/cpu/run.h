/* The innermost adds: a run of entries whose cells are known. They are inlined both into add.c and
 * into the vector loops. */
#ifndef HK_RUN_H
#define HK_RUN_H

#include <stdatomic.h>

#include "kernels/column.h"

#define HK_INLINE static inline __attribute__((always_inline))

enum { HK_RUN = 8 }; /* entries: a cache line of doubles */

/* An hk_cell. Those that the library allocates are aligned. */
typedef double hk_pair __attribute__((vector_size(16), may_alias));

/* Reads weights in turn. */
typedef struct hk_cursor {
    const char *at;
    ptrdiff_t stride;
    bool single;
} hk_cursor;

HK_INLINE double hk_next_weight(hk_cursor *weights) {
    const void *at = weights->at;
    weights->at += weights->stride;
    return weights->single ? *(const float *)at : *(const double *)at;
}

HK_INLINE hk_pair hk_next_two(hk_cursor *weights) {
    double first = hk_next_weight(weights);
    return (hk_pair){first, hk_next_weight(weights)};
}

/* A place counts words of 8 bytes, which addressing scales for free. Several are read before any
 * add: where a sandbox forbids loads to pass stores whose address is not yet known, reading them
 * one by one is four times slower. */
HK_INLINE void hk_read_places(size_t *out, const uint32_t *places, size_t n) {
    for (size_t j = 0; j < n; j++)
        out[j] = places[j];
    atomic_signal_fence(memory_order_seq_cst); /* keeps the compiler from mixing them again */
}

HK_INLINE void hk_count_run(uint64_t *counters, const uint32_t *places) {
    size_t at[HK_RUN];
    hk_read_places(at, places, HK_RUN);
    for (size_t j = 0; j < HK_RUN; j++)
        counters[at[j]]++;
}

HK_INLINE void hk_add_run(double *bins, const uint32_t *places, hk_cursor *weights) {
    for (size_t j = 0, at[4]; j < HK_RUN; j += 4) {
        hk_read_places(at, places + j, 4);
        hk_pair a = hk_next_two(weights), b = hk_next_two(weights), aa = a * a, bb = b * b;
        *(hk_pair *)(bins + at[0]) += (hk_pair){a[0], aa[0]};
        *(hk_pair *)(bins + at[1]) += (hk_pair){a[1], aa[1]};
        *(hk_pair *)(bins + at[2]) += (hk_pair){b[0], bb[0]};
        *(hk_pair *)(bins + at[3]) += (hk_pair){b[1], bb[1]};
    }
}

#endif
