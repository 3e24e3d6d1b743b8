/* The AVX2 primitives for locate_vector.h. */
#include <immintrin.h>

#include "kernels/cpu/path.h"

#define LANES 8
#define LOCATE hk_locate_avx2

typedef uint8_t lane_bits;
typedef __m256d reals;
typedef int ints __attribute__((vector_size(32)));

static inline reals loaded(const void *at, bool single) {
    return single ? _mm256_cvtps_pd(_mm_loadu_ps(at)) : _mm256_loadu_pd(at);
}

/* The minimum gives its second operand for NaN. */
static inline reals limited(reals x, double bottom, double top) {
    return _mm256_max_pd(_mm256_min_pd(x, _mm256_set1_pd(top)), _mm256_set1_pd(bottom));
}

static inline ints truncated(reals low, reals high) {
    return (ints)_mm256_set_m128i(_mm256_cvttpd_epi32(high), _mm256_cvttpd_epi32(low));
}

static inline ints high_words(reals low, reals high) {
    __m256 mixed = _mm256_shuffle_ps((__m256)low, (__m256)high, _MM_SHUFFLE(3, 1, 3, 1));
    return (ints)_mm256_permute4x64_pd((__m256d)mixed, _MM_SHUFFLE(3, 1, 2, 0));
}

/* A bit for each lane. */
static inline unsigned above(ints values, int limit) {
    return (unsigned)_mm256_movemask_ps((__m256)(values > limit));
}

/* Plain loads: on many AVX2 processors the gather instruction is slower. */
static inline ints looked_up(const uint32_t *table, ints at) {
    ints found;
    for (int i = 0; i < LANES; i++)
        found[i] = (int)table[at[i]];
    return found;
}

static inline ints advanced(const double *edges, ints at, int step, reals low, reals high) {
    const double *e = edges + step - 1;
    reals passed_low = (reals)(low >= (reals){e[at[0]], e[at[1]], e[at[2]], e[at[3]]});
    reals passed_high = (reals)(high >= (reals){e[at[4]], e[at[5]], e[at[6]], e[at[7]]});
    return at + (high_words(passed_low, passed_high) & step);
}

#include "kernels/cpu/locate_vector.h"
