/* The AVX-512 primitives for locate_vector.h. They need only the foundation instructions. */
#include <immintrin.h>

#include "kernels/cpu/path.h"

#define LANES 16
#define LOCATE hk_locate_avx512

typedef uint16_t lane_bits __attribute__((may_alias));
typedef __m512d reals;
typedef int ints __attribute__((vector_size(64)));

static inline reals loaded(const void *at, bool single) {
    return single ? _mm512_cvtps_pd(_mm256_loadu_ps(at)) : _mm512_loadu_pd(at);
}

/* The minimum gives its second operand for NaN. */
static inline reals limited(reals x, double bottom, double top) {
    return _mm512_max_pd(_mm512_min_pd(x, _mm512_set1_pd(top)), _mm512_set1_pd(bottom));
}

static inline ints truncated(reals low, reals high) {
    __m512i lower_half = _mm512_castsi256_si512(_mm512_cvttpd_epi32(low));
    return (ints)_mm512_inserti64x4(lower_half, _mm512_cvttpd_epi32(high), 1);
}

static inline ints high_words(reals low, reals high) {
    const ints odd = {1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31};
    return (ints)_mm512_permutex2var_epi32((__m512i)low, (__m512i)odd, (__m512i)high);
}

/* A bit for each lane. */
static inline unsigned above(ints values, int limit) {
    return _mm512_cmpgt_epi32_mask((__m512i)values, _mm512_set1_epi32(limit));
}

static inline ints looked_up(const uint32_t *table, ints at) {
    return (ints)_mm512_i32gather_epi32((__m512i)at, table, 4);
}

static inline ints advanced(const double *edges, ints at, int step, reals low, reals high) {
    const double *e = edges + step - 1;
    reals low_edges = _mm512_i32gather_pd(_mm512_castsi512_si256((__m512i)at), e, 8);
    reals high_edges = _mm512_i32gather_pd(_mm512_extracti64x4_epi64((__m512i)at, 1), e, 8);
    __mmask16 passed = _mm512_kunpackb(_mm512_cmp_pd_mask(high, high_edges, _CMP_GE_OQ),
                                       _mm512_cmp_pd_mask(low, low_edges, _CMP_GE_OQ));
    return (ints)_mm512_mask_add_epi32((__m512i)at, passed, (__m512i)at, _mm512_set1_epi32(step));
}

#include "kernels/cpu/locate_vector.h"
