/* The bin lookup, shared by the CPU and CUDA code.
 *
 * Idea: cheap arithmetic turns x into a slot, a table gives the number of edges in earlier slots,
 * and x is compared with the few edges in its own slot. On a regular axis slot k holds just edge
 * k, so there is no table and one comparison.
 *
 * Why it is exact: the slot never falls as x rises, and the table is built by running this same
 * function on the edges. So an edge in an earlier slot is below x, and one in a later slot is above
 * it, however the arithmetic rounds. It subtracts before it multiplies, so no compiler can fuse it.
 *
 * Indices count the edges at or below x: 0 is underflow, and nbins + 1 overflow. */
#ifndef HK_LOOKUP_H
#define HK_LOOKUP_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define HK_SHARED static inline __host__ __device__
#else
#define HK_SHARED static inline
#endif

/* The definition of the index, by bisection. */
HK_SHARED size_t hk_search_edges(const double *edges, size_t nbins, double x) {
    size_t first = 0, stop = nbins + 1;
    while (first < stop) {
        size_t middle = (first + stop) / 2;
        if (x < edges[middle])
            stop = middle;
        else
            first = middle + 1;
    }
    return first;
}

#endif
