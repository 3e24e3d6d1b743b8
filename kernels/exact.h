/* Exact sums of doubles, and their arithmetic for the CPU and the GPU.
 *
 * Every finite double is a whole multiple of 2^-1074, so a sum of them is an integer, and integers
 * add to the same result in any order. It is written in digits of 32 bits: digit d counts units of
 * 2^(32 d - 1074).
 *
 * A kernel splits each term into signed digits, and adds those to 64-bit accumulators with no
 * carries, which is safe for 2^30 terms. Storage keeps only the window of digits that a histogram's
 * weights have needed, with the carries done, in two's complement. */
#ifndef HK_EXACT_H
#define HK_EXACT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "kernels/shared.h"

enum {
    HK_TERM_DIGITS = 3, /* the digits that one double can touch */
    HK_ALL_DIGITS = 72  /* doubles reach digit 65; the rest is room for their sums */
};

/* A term that is not finite only sets these flags, shifted left by 2 for the sum of squares. NaN
 * sets both, just as infinities of both signs do. */
enum { HK_PLUS_INFINITY = 1, HK_MINUS_INFINITY = 2 };

/* A stored cell is 32-bit words: those flags, the digits of the sum of w, then those of w^2. */
typedef struct hk_exact_layout {
    uint8_t first[2], n[2]; /* the first digit and the number of digits, for w and for w^2 */
} hk_exact_layout;

HK_SHARED size_t hk_exact_words(hk_exact_layout layout) {
    return 1U + layout.n[0] + layout.n[1];
}

/* Where the digits of w (0) or of w^2 (1) start in a cell. */
HK_SHARED size_t hk_exact_offset(hk_exact_layout layout, int sum) {
    return 1U + (sum ? layout.n[0] : 0);
}

typedef struct hk_term {
    int first; /* the number of digits[0] */
    int64_t digits[HK_TERM_DIGITS];
    uint32_t flags; /* if any is set, the digits are 0 */
} hk_term;

HK_SHARED hk_term hk_split(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    uint32_t exponent = (uint32_t)(bits >> 52) & 0x7ff;
    uint64_t mantissa = bits & ((UINT64_C(1) << 52) - 1);
    int64_t sign = bits >> 63 ? -1 : 1;
    hk_term term = {0, {0, 0, 0}, 0};
    if (exponent == 0x7ff) {
        term.flags = mantissa   ? HK_PLUS_INFINITY | HK_MINUS_INFINITY
                     : sign < 0 ? HK_MINUS_INFINITY
                                : HK_PLUS_INFINITY;
        return term;
    }
    mantissa |= exponent ? UINT64_C(1) << 52 : 0;
    uint32_t position = exponent ? exponent - 1 : 0, shift = position % 32;
    uint64_t upper = mantissa >> (32 - shift);
    term.first = (int)(position / 32);
    term.digits[0] = sign * (int64_t)(uint32_t)(mantissa << shift);
    term.digits[1] = sign * (int64_t)(uint32_t)upper;
    term.digits[2] = sign * (int64_t)(upper >> 32);
    return term;
}

/* Adds n signed digits to one sum of a stored cell. Each is below 2^62, and digits[0] is digit
 * number `first`. Their total must fit the window, though single digits may lie outside it. */
HK_SHARED void hk_add_digits(uint32_t *cell, hk_exact_layout layout, int sum, int first,
                             const int64_t *digits, int n) {
    uint32_t *stored = cell + hk_exact_offset(layout, sum);
    int64_t carry = 0;
    for (int i = 0, at = first - layout.first[sum]; at < layout.n[sum] && (i < n || carry);
         i++, at++) {
        carry += (i < n ? digits[i] : 0) + (at >= 0 ? stored[at] : 0);
        if (at >= 0)
            stored[at] = (uint32_t)carry;
        carry >>= 32;
    }
}

HK_SHARED void hk_add_term(uint32_t *cell, hk_exact_layout layout, int sum, double x) {
    hk_term term = hk_split(x);
    *cell |= term.flags << 2 * sum;
    hk_add_digits(cell, layout, sum, term.first, term.digits, HK_TERM_DIGITS);
}

HK_SHARED void hk_add_exactly(uint32_t *cell, hk_exact_layout layout, double w) {
    hk_add_term(cell, layout, 0, w);
    hk_add_term(cell, layout, 1, w * w);
}

#endif
