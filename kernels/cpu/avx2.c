/* The AVX2 path: the primitives for locate_vector.h, and the loops that need its shuffles. */
#include <immintrin.h>

#include "kernels/cpu/path.h"

#define LANES 8
#define LOOP static

typedef uint8_t lane_bits;
typedef __m256d reals;
typedef int ints __attribute__((vector_size(32)));

static inline reals loaded(const void *at, bool single) {
    return single ? _mm256_cvtps_pd(_mm_loadu_ps(at)) : _mm256_loadu_pd(at);
}

static inline reals rounded_down(reals x) {
    return _mm256_floor_pd(x);
}

/* These two give b if either is NaN. */
static inline reals lesser(reals a, reals b) {
    return _mm256_min_pd(a, b);
}

static inline reals greater(reals a, reals b) {
    return _mm256_max_pd(a, b);
}

static inline ints truncated(reals low, reals high) {
    return (ints)_mm256_set_m128i(_mm256_cvttpd_epi32(high), _mm256_cvttpd_epi32(low));
}

static inline ints high_words(reals low, reals high) {
    __m256 mixed = _mm256_shuffle_ps((__m256)low, (__m256)high, _MM_SHUFFLE(3, 1, 3, 1));
    return (ints)_mm256_permute4x64_pd((__m256d)mixed, _MM_SHUFFLE(3, 1, 2, 0));
}

static inline ints low_words(reals low, reals high) {
    __m256 mixed = _mm256_shuffle_ps((__m256)low, (__m256)high, _MM_SHUFFLE(2, 0, 2, 0));
    return (ints)_mm256_permute4x64_pd((__m256d)mixed, _MM_SHUFFLE(3, 1, 2, 0));
}

/* table[at], for HK_FEW_SLOTS entries. A blend takes its second operand where the top bit is
 * set. */
static inline ints picked(const uint32_t *table, ints at) {
    __m256 parts[HK_FEW_SLOTS / LANES];
    for (size_t i = 0; i < HK_FEW_SLOTS / LANES; i++)
        parts[i] = _mm256_permutevar8x32_ps((__m256)_mm256_loadu_si256((const __m256i *)table + i),
                                            (__m256i)at);
    __m256 odd = (__m256)_mm256_slli_epi32((__m256i)at, 28);
    __m256 upper = (__m256)_mm256_slli_epi32((__m256i)at, 27);
    return (ints)_mm256_blendv_ps(_mm256_blendv_ps(parts[0], parts[1], odd),
                                  _mm256_blendv_ps(parts[2], parts[3], odd), upper);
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

#include "kernels/cpu/add_loops.h"
#include "kernels/cpu/locate_vector.h"
#include "kernels/cpu/read_loops.h"
#include "kernels/cpu/row_loops.h"

#include "kernels/cpu/labels_vector.h"

static void pack(const uint8_t *bytes, hk_bits *bits) {
    for (size_t i = 0; i < HK_CHUNK / 32; i++) {
        __m256i some = _mm256_loadu_si256((const __m256i *)bytes + i);
        int set = ~_mm256_movemask_epi8(_mm256_cmpeq_epi8(some, _mm256_setzero_si256()));
        memcpy((char *)bits + i * sizeof set, &set, sizeof set);
    }
}

static inline __m256i shuffled(__m256i values, ints from) {
    return _mm256_permutevar8x32_epi32(values, (__m256i)from);
}

/* For each value of four bits, the positions of those that are set. */
static const int CHOSEN[16][4] __attribute__((aligned(16))) = {
    {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
    {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};

/* `move` shuffles four values by such positions. A masked fill is 1.25 times as fast as with the
 * portable loops. */
#define SELECT(name, type, move)                                                                   \
    static void name(const type values[], const hk_bits *bits, size_t n, type out[]) {             \
        for (size_t i = 0; i < n; i += HK_ROUND) {                                                 \
            unsigned byte = ((const uint8_t *)bits)[i / HK_ROUND], low = byte & 15;                \
            move(values + i, _mm_load_si128((const __m128i *)CHOSEN[low]), out);                   \
            move(values + i + 4, _mm_load_si128((const __m128i *)CHOSEN[byte >> 4]),               \
                 out + __builtin_popcount(low));                                                   \
            out += __builtin_popcount(byte);                                                       \
        }                                                                                          \
    }

static inline void move_words(const uint32_t *four, __m128i from, uint32_t *out) {
    _mm_storeu_ps((float *)out, _mm_permutevar_ps(_mm_loadu_ps((const float *)four), from));
}

static inline void move_doubles(const double *four, __m128i from, double *out) {
    ints halves = (ints)shuffled(_mm256_castsi128_si256(from), (ints){0, 0, 1, 1, 2, 2, 3, 3});
    _mm256_storeu_si256((__m256i *)out, shuffled(_mm256_loadu_si256((const __m256i *)four),
                                                 2 * halves + (ints){0, 1, 0, 1, 0, 1, 0, 1}));
}

SELECT(select_words, uint32_t, move_words)
SELECT(select_doubles, double, move_doubles)

static void running_max(uint32_t *values, size_t n) {
    __m256i before = _mm256_setzero_si256();
    for (__m256i *at = (__m256i *)values; at < (__m256i *)(values + n); at++) {
        __m256i most = _mm256_loadu_si256(at);
        most = _mm256_max_epu32(most, _mm256_slli_si256(most, 4));
        most = _mm256_max_epu32(most, _mm256_slli_si256(most, 8));
        most = _mm256_max_epu32(most, shuffled(most, (ints){0, 1, 2, 3, 3, 3, 3, 3}));
        _mm256_storeu_si256(at, _mm256_max_epu32(most, before));
        before = _mm256_max_epu32(before, shuffled(most, (ints){0} + 7));
    }
}

const hk_path HK_AVX2 = {"avx2",
                         locate,
                         HK_COMMON_LOOPS,
                         .running_max = running_max,
                         .pack = pack,
                         .are_few = are_few,
                         .place_few = place_few,
                         .select_words = select_words,
                         .select_doubles = select_doubles};
