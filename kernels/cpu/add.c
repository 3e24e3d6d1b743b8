#include "kernels/cpu/add.h"

#include <stdatomic.h>

#define INLINE static inline __attribute__((always_inline))

enum { RUN = 8 }; /* entries: a cache line of doubles */

/* An hk_cell. Those that the library allocates are aligned. */
typedef double pair __attribute__((vector_size(16), may_alias));

INLINE void fetch(hk_stream *ahead) {
    for (size_t s = 0; s < HK_STREAMS; s++) {
        __builtin_prefetch(ahead[s].at);
        ahead[s].at += ahead[s].step * RUN;
    }
}

/* Several places are read before any add. Where a sandbox forbids loads to pass stores whose
 * address is not yet known, reading them one by one is four times slower. */
INLINE void read_places(size_t *out, const uint32_t *places, size_t n) {
    for (size_t j = 0; j < n; j++)
        out[j] = places[j];
    atomic_signal_fence(memory_order_seq_cst); /* keeps the compiler from mixing them again */
}

/* As in sorted data, where each add would wait for the last. */
static bool share_one_cell(const hk_adds *adds) {
    const uint32_t *places = adds->places;
    return adds->n > RUN && places[0] == places[adds->n - 1] &&
           memcmp(places, places + 1, (adds->n - 1) * sizeof *places) == 0;
}

void hk_add_ones(const hk_adds *given, uint64_t *counters) {
    hk_adds adds = *given;
    size_t i = 0, at[RUN];
    if (share_one_cell(given)) {
        for (; i < adds.n; i += RUN)
            fetch(adds.ahead);
        counters[adds.places[0]] += adds.n;
    }
    for (; i + RUN <= adds.n; i += RUN) {
        fetch(adds.ahead);
        read_places(at, adds.places + i, RUN);
        for (size_t j = 0; j < RUN; j++)
            counters[at[j]]++;
    }
    for (; i < adds.n; i++)
        counters[adds.places[i]]++;
}

/* Reads weights in turn. */
typedef struct cursor {
    const char *at;
    ptrdiff_t stride;
    bool single;
} cursor;

INLINE double next(cursor *weights) {
    const void *at = weights->at;
    weights->at += weights->stride;
    return weights->single ? *(const float *)at : *(const double *)at;
}

INLINE pair next_two(cursor *weights) {
    double first = next(weights);
    return (pair){first, next(weights)};
}

/* These two take the whole runs, and leave the cursor after them. */
INLINE void add_to_one_cell(hk_adds adds, double *bins, cursor *weights) {
    pair sums = {0}, squares = {0};
    for (size_t runs = adds.n / RUN; runs; runs--) {
        fetch(adds.ahead);
        pair a = next_two(weights), b = next_two(weights);
        pair c = next_two(weights), d = next_two(weights);
        sums += (a + b) + (c + d);
        squares += (a * a + b * b) + (c * c + d * d);
    }
    *(pair *)(bins + adds.places[0]) += (pair){sums[0] + sums[1], squares[0] + squares[1]};
}

INLINE void add_to_each_cell(hk_adds adds, double *bins, cursor *weights) {
    for (const uint32_t *stop = adds.places + adds.n / RUN * RUN; adds.places < stop;) {
        fetch(adds.ahead);
        for (size_t half = 0; half < 2; half++, adds.places += 4) {
            size_t at[4];
            read_places(at, adds.places, 4);
            pair a = next_two(weights), b = next_two(weights), aa = a * a, bb = b * b;
            *(pair *)(bins + at[0]) += (pair){a[0], aa[0]};
            *(pair *)(bins + at[1]) += (pair){a[1], aa[1]};
            *(pair *)(bins + at[2]) += (pair){b[0], bb[0]};
            *(pair *)(bins + at[3]) += (pair){b[1], bb[1]};
        }
    }
}

INLINE void add_weights(const hk_adds *adds, double *bins, cursor weights) {
    if (share_one_cell(adds))
        add_to_one_cell(*adds, bins, &weights);
    else
        add_to_each_cell(*adds, bins, &weights);
    for (size_t i = adds->n / RUN * RUN; i < adds->n; i++) {
        double w = next(&weights);
        *(pair *)(bins + adds->places[i]) += (pair){w, w * w};
    }
}

/* Constant strides let the compiler load two weights at once. */
void hk_add_weights(const hk_adds *adds, hk_cell *into, const hk_column *weights) {
    double *bins = &into->count;
    if (weights->type == HIST_F64 && weights->stride == sizeof(double))
        add_weights(adds, bins, (cursor){weights->data, sizeof(double), false});
    else if (weights->type == HIST_F64)
        add_weights(adds, bins, (cursor){weights->data, weights->stride, false});
    else if (weights->stride == sizeof(float))
        add_weights(adds, bins, (cursor){weights->data, sizeof(float), true});
    else
        add_weights(adds, bins, (cursor){weights->data, weights->stride, true});
}
