/* The read ceiling and the single-entry loops, for cpu.py. */
#include <gsl/gsl_histogram.h>

#include "histkit/hist.h"

/* Reads n words, compiled for the widest vectors that this CPU has. */
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
uint64_t
read_only(const uint64_t *words, size_t n) {
    uint64_t bits = 0;
    for (size_t i = 0; i + 64 <= n; i += 64) {
        for (size_t line = 0; line < 64; line += 8)
            __builtin_prefetch(words + i + line + 1024, 0, 2);
        for (size_t j = i; j < i + 64; j++)
            bits ^= words[j];
    }
    return bits;
}

void push_each(hist_t *h, const double *x, const double *w, size_t n) {
    for (size_t i = 0; i < n; i++)
        hist_push(h, &x[i], w[i]);
}

/* The same for any build of the library. */
void push_through(hist_status (*push)(hist_t *, const double *, double), hist_t *h, const double *x,
                  const double *w, size_t n) {
    for (size_t i = 0; i < n; i++)
        push(h, &x[i], w[i]);
}

/* Returns the sum of the bins. */
double gsl_each(const double *edges, size_t n_edges, const double *x, const double *w, size_t n) {
    gsl_histogram *h = gsl_histogram_alloc(n_edges - 1);
    gsl_histogram_set_ranges(h, edges, n_edges);
    for (size_t i = 0; i < n; i++)
        gsl_histogram_accumulate(h, x[i], w[i]);
    double sum = gsl_histogram_sum(h);
    gsl_histogram_free(h);
    return sum;
}
