/* Exact sums with one vector add for each entry.
 *
 * Idea: weights are put in classes of 16 binades, and a cell has an accumulator for each class. A
 * weight is cut into integer digits without shifts, which vectorises anywhere: adding 1.5 * 2^52
 * units to a smaller number rounds it to whole units, which then stand in the low bits of the sum.
 *
 * Bound: within a class every w is a whole number of one unit, below 2^68, and every w^2 of
 * another, at most 2^84. Each is cut into a low and a high digit, so an accumulator is four
 * integers that grow by at most 2^42 in an add. */
#ifndef HK_ACCUMULATOR_H
#define HK_ACCUMULATOR_H

#include "kernels/cpu/four_sums.h"

enum {
    HK_CLASS_BINADES = 16,
    HK_CLASS_SHIFT = 56, /* a weight's class is its exponent from this bit of the double on */
    /* In the low digit: half of the 84 bits of a square. */
    HK_LOW_BITS = 42,
    HK_EXACT_BATCH = 64 /* entries whose accumulators are found before they are added */
};

/* The low and high digits of w, then of w^2. They are signed, in two's complement. */
typedef uint64_t hk_accumulator __attribute__((vector_size(32), may_alias));

typedef struct hk_classes {
    uint32_t first, n;
} hk_classes;

typedef struct hk_exact_adds {
    hk_accumulator *accumulators; /* of the first class */
    hk_classes classes;
    uint32_t span; /* accumulators from one class to the next */
    const uint32_t *places;
    const double *weights;
    size_t n;
    const hk_streams *ahead;
} hk_exact_adds;

HK_INLINE uint64_t hk_bits_of(double x) {
    return *(uint64_t *)memcpy(&(uint64_t){0}, &x, sizeof x);
}

HK_INLINE double hk_double_of(uint64_t bits) {
    return *(double *)memcpy(&(double){0}, &bits, sizeof bits);
}

/* The weight's class, counted from the first. Zero fits any class, and gets the first. */
HK_INLINE uint32_t hk_class_of(double w, hk_classes classes) {
    uint32_t high = (uint32_t)(hk_bits_of(w) >> 32) << 1, low = (uint32_t)hk_bits_of(w);
    return ((high >> (HK_CLASS_SHIFT - 31)) - classes.first) & -(uint32_t)((high | low) != 0);
}

/* Cuts x into a low and a high digit. `least` is the bits of the power of two at which x's class
 * starts. */
HK_INLINE void hk_cut(hk_reals x, hk_words least, hk_reals *digits) {
    hk_words low = least + (UINT64_C(1) << 51), high = low + ((uint64_t)HK_LOW_BITS << 52);
    hk_reals rounded = x + (hk_reals)high, rest = x - (rounded - (hk_reals)high);
    digits[0] = (hk_reals)((hk_words)(rest + (hk_reals)low) - low);
    digits[1] = (hk_reals)((hk_words)rounded - high);
}

HK_INLINE void hk_accumulate_vector(hk_accumulator *accumulators, const uint32_t *at,
                                    const double *weights) {
    hk_reals w = *(const hk_reals *)weights, digits[4], terms[4];
    /* Zero is cut as if it were 2, since its own class has subnormal constants. */
    hk_words least =
        ((hk_words)w & UINT64_C(0x7f) << HK_CLASS_SHIFT) | ((hk_words)(w == 0) & hk_bits_of(2));
    hk_cut(w, least, digits);
    hk_cut(w * w, least + least - hk_bits_of(1), digits + 2);
    hk_transpose(terms, digits[0], digits[1], digits[2], digits[3]);
    hk_words *to[HK_REALS];
    for (size_t j = 0; j < HK_REALS; j++)
        to[j] = (hk_words *)(accumulators + at[j]);
    for (size_t j = 0; j < 4; j++)
        to[j / HK_ENTRY_VECTORS][j % HK_ENTRY_VECTORS] += (hk_words)terms[j];
}

/* Adds the batch that starts at `first`, or nothing if a weight is in no class. */
HK_INLINE bool hk_add_batch(const hk_exact_adds *adds, size_t first) {
    const double *weights = adds->weights + first;
    uint32_t at[HK_EXACT_BATCH], highest = 0;
    for (size_t i = 0; i < HK_EXACT_BATCH; i++) {
        uint32_t class = hk_class_of(weights[i], adds->classes);
        highest = class > highest ? class : highest;
        at[i] = adds->places[first + i] + class * adds->span;
    }
    if (highest >= adds->classes.n)
        return false;
    for (size_t i = 0; i < HK_EXACT_BATCH; i += HK_ROUND) {
        hk_prefetch_streams(adds->ahead, first + i);
        for (size_t j = 0; j < HK_ROUND; j += HK_REALS)
            hk_accumulate_vector(adds->accumulators, at + i + j, weights + i + j);
    }
    return true;
}

#endif
