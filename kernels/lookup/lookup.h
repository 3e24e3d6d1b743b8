/* The bin lookup, shared by the CPU and CUDA code.
 *
 * Idea: cheap arithmetic turns x into an integer key, whose high bits name a slot (an interval of
 * x). On a regular axis, slot k holds just edge k, at its very top. So the slot is the index, and
 * only the rare key that close to the top is doubtful, and is compared with the edge.
 *
 * Other axes get so many slots that each holds at most one edge. A table gives what to add to a
 * slot's keys to make them those of a regular axis. Where edges are too crowded for that, the table
 * says where to start a short search instead.
 *
 * Bound: the result is exact. The key never falls as x rises, and the table is built by running
 * this same function on the edges. So an edge with a smaller key is below x, and one with a larger
 * key is above it, however the arithmetic rounds. The key subtracts and then multiplies, which no
 * compiler can fuse.
 *
 * An index counts the edges at or below x: 0 is underflow, and nbins + 1 overflow. */
#ifndef HK_LOOKUP_H
#define HK_LOOKUP_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "kernels/shared.h"

/* The definition of the index, by bisection. */
HK_SHARED size_t hk_search_edges(const double *edges, size_t nbins, double x) {
    size_t at = 0;
    for (size_t n = nbins + 1; n > 1; n -= n / 2)
        at += x < edges[at + n / 2] ? 0 : n / 2;
    return at + !(x < edges[at]);
}

/* The part of a lookup that is the same in both precisions. */
typedef struct hk_slots {
    /* For each slot, what to add to its keys; or, if edges are crowded, how many lie before it. */
    const uint32_t *table;
    uint32_t n_slots; /* 0 on a regular axis, which has no table */
    uint32_t n_edges; /* with the NaNs that pad them, which no x reaches */
    uint32_t shift;   /* from key to slot */
    uint32_t sure;    /* a key whose low bits are less than this is below its slot's edge */
    uint32_t step;    /* a slot holds fewer than twice this many edges; a power of two */
    int32_t log_base; /* if not negative, keys are the float's own bits, counted from here */
} hk_slots;

HK_SHARED bool hk_is_crowded(const hk_slots *slots) {
    return slots->step > 1;
}

HK_SHARED bool hk_is_doubtful(const hk_slots *slots, uint32_t key) {
    return (key & ((1U << slots->shift) - 1)) >= slots->sure;
}

/* Both limit x to [bottom, top], and turn NaN into top. Each form compiles best for its type. */
HK_SHARED double hk_limit_f64(double x, double bottom, double top) {
    x = x < top ? x : top;
    return x > bottom ? x : bottom;
}

HK_SHARED float hk_limit_f32(float x, float bottom, float top) {
    return fmaxf(fminf(x, top), bottom);
}

#define HK_REAL double
#define HK_TYPED(name) name##_f64
#include "kernels/lookup/lookup_typed.h"

/* For float input on a GPU. Its edges are rounded up, which changes no comparison with a float. */
#define HK_REAL float
#define HK_TYPED(name) name##_f32
#include "kernels/lookup/lookup_typed.h"

#endif
