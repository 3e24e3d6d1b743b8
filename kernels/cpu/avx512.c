/* The AVX-512 path: the primitives for locate_vector.h, and the loops that need its shuffles. */
#include <immintrin.h>

#include "kernels/cpu/path.h"

#define LANES 16
#define LOOP __attribute__((target("avx512dq,avx512bw,avx512vl"))) static

typedef uint16_t lane_bits __attribute__((may_alias));
typedef __m512d reals;
typedef int ints __attribute__((vector_size(64)));

static inline reals loaded(const void *at, bool single) {
    return single ? _mm512_cvtps_pd(_mm256_loadu_ps(at)) : _mm512_loadu_pd(at);
}

static inline reals rounded_down(reals x) {
    return _mm512_floor_pd(x);
}

/* These two give b if either is NaN. */
static inline reals lesser(reals a, reals b) {
    return _mm512_min_pd(a, b);
}

static inline reals greater(reals a, reals b) {
    return _mm512_max_pd(a, b);
}

static inline ints truncated(reals low, reals high) {
    __m512i lower_half = _mm512_castsi256_si512(_mm512_cvttpd_epi32(low));
    return (ints)_mm512_inserti64x4(lower_half, _mm512_cvttpd_epi32(high), 1);
}

static inline ints high_words(reals low, reals high) {
    const ints odd = {1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31};
    return (ints)_mm512_permutex2var_epi32((__m512i)low, (__m512i)odd, (__m512i)high);
}

static inline ints low_words(reals low, reals high) {
    const ints even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return (ints)_mm512_permutex2var_epi32((__m512i)low, (__m512i)even, (__m512i)high);
}

/* table[at], for a table of HK_FEW_SLOTS. */
static inline ints picked(const uint32_t *table, ints at) {
    return (ints)_mm512_permutex2var_epi32(_mm512_loadu_si512(table), (__m512i)at,
                                           _mm512_loadu_si512(table + LANES));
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

#include "kernels/cpu/add_loops.h"
#include "kernels/cpu/locate_vector.h"
#include "kernels/cpu/read_loops.h"
#include "kernels/cpu/row_loops.h"

#include "kernels/cpu/labels_vector.h"

static void running_max(uint32_t *values, size_t n) {
    const __m512i zero = _mm512_setzero_si512(), last = _mm512_set1_epi32(LANES - 1);
    __m512i before = zero;
    for (size_t i = 0; i < n; i += LANES) {
        __m512i most = _mm512_loadu_si512(values + i);
        most = _mm512_max_epu32(most, _mm512_alignr_epi32(most, zero, LANES - 1));
        most = _mm512_max_epu32(most, _mm512_alignr_epi32(most, zero, LANES - 2));
        most = _mm512_max_epu32(most, _mm512_alignr_epi32(most, zero, LANES - 4));
        most = _mm512_max_epu32(most, _mm512_alignr_epi32(most, zero, LANES - 8));
        _mm512_storeu_si512(values + i, _mm512_max_epu32(most, before));
        before = _mm512_max_epu32(before, _mm512_permutexvar_epi32(last, most));
    }
}

LOOP void pack(const uint8_t *bytes, hk_bits *bits) {
    for (size_t i = 0; i < HK_CHUNK / 64; i++) {
        __m512i some = _mm512_loadu_si512(bytes + 64 * i);
        bits->words[i] = _mm512_test_epi8_mask(some, some);
    }
}

/* These compress in a register: straight to memory is far slower on some processors. */
static void select_words(const uint32_t *values, const hk_bits *bits, size_t n, uint32_t *out) {
    for (size_t i = 0; i < n; i += LANES) {
        __mmask16 chosen = ((const lane_bits *)bits)[i / LANES];
        __m512i all = _mm512_loadu_si512(values + i);
        _mm512_storeu_si512(out, _mm512_mask_compress_epi32(all, chosen, all));
        out += __builtin_popcount(chosen);
    }
}

static void select_doubles(const double *values, const hk_bits *bits, size_t n, double *out) {
    for (size_t i = 0; i < n; i += HK_ROUND) {
        __mmask8 chosen = ((const uint8_t *)bits)[i / HK_ROUND];
        reals all = _mm512_loadu_pd(values + i);
        _mm512_storeu_pd(out, _mm512_mask_compress_pd(all, chosen, all));
        out += __builtin_popcount(chosen);
    }
}

const hk_path HK_AVX512 = {"avx512",
                           locate,
                           HK_COMMON_LOOPS,
                           .running_max = running_max,
                           .pack = pack,
                           .are_few = are_few,
                           .place_few = place_few,
                           .select_words = select_words,
                           .select_doubles = select_doubles};
