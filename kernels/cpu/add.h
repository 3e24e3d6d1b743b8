/* The innermost adds, of a few entries whose cells are known, and the prefetching that goes with
 * them. They are inlined both into add_loops.h and into the loops that find cells. */
#ifndef HK_ADD_H
#define HK_ADD_H

#include <stdatomic.h>

#include "kernels/job.h"

#define HK_INLINE static inline __attribute__((always_inline))

enum { HK_LINE = 64 };   /* bytes in a cache line */
enum { HK_PAGE = 4096 }; /* a gap this wide keeps threads' prefetchers apart too */
enum { HK_ROUND = 8 };   /* entries in one round of a loop: a cache line of doubles */

/* Rounds an address up to a cache line. */
static inline void *hk_at_line(char *start) {
    return start + -(uintptr_t)start % HK_LINE;
}

/* A loop that does little but read prefetches this many entries ahead. It prefetches into L2, which
 * can have many more misses outstanding than L1. */
enum { HK_AHEAD = 1024 };

HK_INLINE void hk_prefetch_to_l2(const void *at) {
    __builtin_prefetch(at, 0, 2);
}

/* Columns to prefetch during a loop that adds. These go into L1, because the loops that find cells
 * read faster than L2 delivers. */
enum { HK_STREAMS = 6 };
typedef struct hk_stream {
    const char *at;
    ptrdiff_t step; /* bytes for each round */
} hk_stream;

typedef struct hk_streams {
    size_t n;
    hk_stream streams[HK_STREAMS];
} hk_streams;

enum { HK_FETCHED_ROUNDS = 2 }; /* rounds to prefetch for at once, which saves instructions */

/* Prefetches what a later chunk will read at its entry i. A loop calls this in every round. */
HK_INLINE void hk_prefetch_streams(const hk_streams *ahead, size_t i) {
    if (i / HK_ROUND % HK_FETCHED_ROUNDS)
        return;
    for (const hk_stream *s = ahead->streams; s < ahead->streams + ahead->n; s++)
        for (size_t round = 0; round < HK_FETCHED_ROUNDS; round++)
            __builtin_prefetch(s->at + s->step * (ptrdiff_t)(i / HK_ROUND + round));
}

typedef struct hk_adds {
    const uint32_t *places; /* of the entries' cells; see hk_place_step */
    const double *weights, *values;
    size_t n;
    bool one_cell; /* all entries share one cell, so sum them before adding to it */
    const hk_streams *ahead;
} hk_adds;

/* An hk_cell as a vector. The cells that the library allocates are aligned for it. */
typedef double hk_pair __attribute__((vector_size(16), may_alias));

/* Reads an array of floats or doubles in turn. */
typedef struct hk_cursor {
    const char *at;
    bool single;
} hk_cursor;

HK_INLINE double hk_next_weight(hk_cursor *weights) {
    const void *at = weights->at;
    weights->at += weights->single ? sizeof(float) : sizeof(double);
    return weights->single ? *(const float *)at : *(const double *)at;
}

HK_INLINE hk_pair hk_next_two(hk_cursor *weights) {
    double first = hk_next_weight(weights);
    return (hk_pair){first, hk_next_weight(weights)};
}

/* Reads four places before any of their adds. Where speculative store bypass is disabled, as in
 * many sandboxes, a load waits for the addresses of all earlier stores, and reading the places one
 * by one is four times slower. */
HK_INLINE void hk_read_four(size_t *out, const uint32_t *places) {
    for (size_t j = 0; j < 4; j++)
        out[j] = places[j];
    atomic_signal_fence(memory_order_seq_cst); /* keeps the compiler from reordering them */
}

HK_INLINE void hk_count_four(uint64_t *counters, const uint32_t *places) {
    size_t at[4];
    hk_read_four(at, places);
    for (size_t j = 0; j < 4; j++)
        counters[at[j]]++;
}

HK_INLINE void hk_add_two(double *first, double *second, hk_pair w) {
    hk_pair squares = w * w;
    *(hk_pair *)first += (hk_pair){w[0], squares[0]};
    *(hk_pair *)second += (hk_pair){w[1], squares[1]};
}

HK_INLINE void hk_add_four(double *bins, const uint32_t *places, hk_cursor *weights) {
    size_t at[4];
    hk_read_four(at, places);
    hk_add_two(bins + at[0], bins + at[1], hk_next_two(weights));
    hk_add_two(bins + at[2], bins + at[3], hk_next_two(weights));
}

HK_INLINE void hk_count_round(uint64_t *counters, const uint32_t *places) {
    hk_count_four(counters, places);
    hk_count_four(counters, places + 4);
}

HK_INLINE void hk_add_round(double *bins, const uint32_t *places, hk_cursor *weights) {
    hk_add_four(bins, places, weights);
    hk_add_four(bins, places + 4, weights);
}

#endif
