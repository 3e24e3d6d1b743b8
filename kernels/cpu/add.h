/* The innermost adds: a run of entries whose cells are known. They are inlined both into
 * add_loops.h and into the vector loops. */
#ifndef HK_ADD_H
#define HK_ADD_H

#include <stdatomic.h>

#include "kernels/job.h"

#define HK_INLINE static inline __attribute__((always_inline))

enum { HK_LINE = 64 };   /* bytes in a cache line */
enum { HK_PAGE = 4096 }; /* keeps threads apart, and their prefetchers too */
enum { HK_RUN = 8 };     /* entries: a cache line of doubles */

static inline void *hk_at_line(char *start) {
    return start + -(uintptr_t)start % HK_LINE;
}

/* A loop that does little but read fetches so many entries ahead, and into L2, which can wait for
 * many more lines at once than L1. */
enum { HK_AHEAD = 1024 };

HK_INLINE void hk_fetch_line(const void *at) {
    __builtin_prefetch(at, 0, 2);
}

/* Memory to fetch during a loop that adds. It goes into L1: the loops that locate outrun L2. */
enum { HK_STREAMS = 6 };
typedef struct hk_stream {
    const char *at;
    ptrdiff_t step; /* bytes for each run */
} hk_stream;

typedef struct hk_streams {
    size_t n;
    hk_stream streams[HK_STREAMS];
} hk_streams;

/* Prefetches what a later chunk will read for so many runs, starting at its entry i. */
HK_INLINE void hk_fetch(const hk_streams *ahead, size_t i, size_t runs) {
    for (const hk_stream *s = ahead->streams; s < ahead->streams + ahead->n; s++)
        for (size_t run = 0; run < runs; run++)
            __builtin_prefetch(s->at + s->step * (ptrdiff_t)(i / HK_RUN + run));
}

enum { HK_FETCHED_RUNS = 2 }; /* it is cheaper to fetch for several at once */

/* For a loop that calls it at every run. */
HK_INLINE void hk_keep_fetching(const hk_streams *ahead, size_t i) {
    if (i / HK_RUN % HK_FETCHED_RUNS == 0)
        hk_fetch(ahead, i, HK_FETCHED_RUNS);
}

typedef struct hk_adds {
    const uint32_t *places; /* of the cells: for an hk_cell, twice its number */
    const double *weights, *values;
    size_t n;
    bool one_cell; /* they are all the same, so sum first: each add would wait for the last */
    const hk_streams *ahead;
} hk_adds;

/* An hk_cell. Those that the library allocates are aligned. */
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

/* A place counts words of 8 bytes, which addressing scales for free. Four are read before any add:
 * where a sandbox forbids loads to pass stores whose address is not yet known, reading them one by
 * one is four times slower. */
HK_INLINE void hk_read_four(size_t *out, const uint32_t *places) {
    for (size_t j = 0; j < 4; j++)
        out[j] = places[j];
    atomic_signal_fence(memory_order_seq_cst); /* keeps the compiler from mixing them again */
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

HK_INLINE void hk_count_run(uint64_t *counters, const uint32_t *places) {
    hk_count_four(counters, places);
    hk_count_four(counters, places + 4);
}

HK_INLINE void hk_add_run(double *bins, const uint32_t *places, hk_cursor *weights) {
    hk_add_four(bins, places, weights);
    hk_add_four(bins, places + 4, weights);
}

#endif
