/* Lets a cell of four sums take one vector add for each entry. Each of the four terms is computed
 * for a few entries at once, and the vectors are then transposed, so that an entry's terms lie
 * together. */
#ifndef HK_FOUR_SUMS_H
#define HK_FOUR_SUMS_H

#include "kernels/cpu/add.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#ifdef __AVX2__
#define HK_REALS 4
#else
#define HK_REALS 2
#endif

/* A number for each of HK_REALS entries. */
typedef double hk_reals __attribute__((vector_size(8 * HK_REALS), aligned(8), may_alias));
typedef uint64_t hk_words __attribute__((vector_size(8 * HK_REALS), aligned(8), may_alias));

/* Sets `out` to the four terms of each entry in turn. */
HK_INLINE void hk_transpose(hk_reals *out, hk_reals a, hk_reals b, hk_reals c, hk_reals d) {
#ifdef __AVX2__
    __m256d ab[] = {_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b)};
    __m256d cd[] = {_mm256_unpacklo_pd(c, d), _mm256_unpackhi_pd(c, d)};
    for (size_t j = 0; j < 2; j++) {
        out[j] = _mm256_permute2f128_pd(ab[j], cd[j], 0x20);
        out[j + 2] = _mm256_permute2f128_pd(ab[j], cd[j], 0x31);
    }
#else
    for (size_t j = 0; j < 2; j++) {
        out[2 * j] = (hk_reals){a[j], b[j]};
        out[2 * j + 1] = (hk_reals){c[j], d[j]};
    }
#endif
}

/* Sets `first` and `second` to the two numbers that each entry points to. */
HK_INLINE void hk_read_pairs(const double *const *at, hk_reals *first, hk_reals *second) {
#ifdef __AVX2__
    __m256d even = _mm256_loadu2_m128d(at[2], at[0]), odd = _mm256_loadu2_m128d(at[3], at[1]);
    *first = _mm256_unpacklo_pd(even, odd);
    *second = _mm256_unpackhi_pd(even, odd);
#else
    *first = (hk_reals){at[0][0], at[1][0]};
    *second = (hk_reals){at[0][1], at[1][1]};
#endif
}

/* The vectors that one entry's four terms take. */
enum { HK_ENTRY_VECTORS = 4 / HK_REALS };

HK_INLINE bool hk_all_true(hk_words truths) {
#ifdef __AVX2__
    return _mm256_movemask_pd((__m256d)truths) == 15;
#elif defined(__SSE2__)
    return _mm_movemask_pd((__m128d)truths) == 3;
#else
    return truths[0] & truths[1];
#endif
}

#endif
