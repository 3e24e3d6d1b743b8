/* Exact sums with one add for each entry.
 *
 * Weights are put in classes of 16 binades, and a cell has a slot for each class. Within a class
 * every w is a whole number of one unit, below 2^68, and every w^2 of another, at most 2^84. Each is
 * cut into a low and a high digit, so a slot is four integers that grow by at most 2^42 in an add.
 *
 * The cutting needs no shifts, and so vectorises anywhere: adding 1.5 * 2^52 units to a smaller
 * number rounds it to whole units, which then stand in the low bits of the sum. */
#ifndef HK_SLOT_H
#define HK_SLOT_H

#include "kernels/cpu/run.h"

enum {
    HK_CLASS_BINADES = 16,
    HK_CLASS_SHIFT = 56, /* a class is the bits of the exponent from this one on */
    HK_LOW_BITS = 42,
    HK_SLOT_BATCH = 32 /* entries that are cut before they are added */
};

/* The low and high digits of w, then of w^2. They are signed, in two's complement. */
typedef uint64_t hk_slot __attribute__((vector_size(32), may_alias));

typedef struct hk_classes {
    uint32_t first, n;
} hk_classes;

typedef struct hk_slot_adds {
    hk_slot *slots; /* of the first class */
    hk_classes classes;
    uint32_t span; /* slots from one class to the next */
    const uint32_t *places;
    const double *weights;
    size_t n;
    const hk_streams *ahead;
} hk_slot_adds;

HK_INLINE uint64_t hk_bits_of(double x) {
    return *(uint64_t *)memcpy(&(uint64_t){0}, &x, sizeof x);
}

HK_INLINE double hk_double_of(uint64_t bits) {
    return *(double *)memcpy(&(double){0}, &bits, sizeof bits);
}

/* Zero fits any class, so it gets the first. */
HK_INLINE uint64_t hk_class_of(double w, hk_classes classes) {
    return w == 0 ? classes.first : hk_bits_of(w) << 1 >> (HK_CLASS_SHIFT + 1);
}

/* `least` is the bits of the power of two at which x's class starts. */
HK_INLINE void hk_cut(double x, uint64_t least, uint64_t *digits) {
    uint64_t low = least + (UINT64_C(1) << 51), high = low + ((uint64_t)HK_LOW_BITS << 52);
    double rounded = x + hk_double_of(high), rest = x - (rounded - hk_double_of(high));
    digits[0] = hk_bits_of(rest + hk_double_of(low)) - low;
    digits[1] = hk_bits_of(rounded) - high;
}

/* Adds n entries from `first` on, or none if a weight is in no class. */
HK_INLINE bool hk_add_batch(const hk_slot_adds *adds, size_t first, size_t n) {
    _Alignas(64) uint64_t digits[4 * HK_SLOT_BATCH];
    uint32_t at[HK_SLOT_BATCH], strays = 0;
    for (size_t i = 0; i < n; i++) {
        double w = adds->weights[first + i];
        uint64_t class = hk_class_of(w, adds->classes), least = class << HK_CLASS_SHIFT;
        hk_cut(w, least, digits + 4 * i);
        hk_cut(w * w, 2 * least - hk_bits_of(1), digits + 4 * i + 2);
        uint32_t layer = (uint32_t)class - adds->classes.first;
        strays |= layer >= adds->classes.n;
        at[i] = adds->places[first + i] + layer * adds->span;
    }
    if (strays)
        return false;
#pragma GCC unroll 8
    for (size_t i = 0; i < n; i++)
        adds->slots[at[i]] += ((const hk_slot *)digits)[i];
    return true;
}

/* Goes on from entry i. Returns n, or the start of a batch that it could not add. */
HK_INLINE size_t hk_add_batches(const hk_slot_adds *given, size_t i) {
    const hk_slot_adds adds = *given;
    for (; i + HK_SLOT_BATCH <= adds.n; i += HK_SLOT_BATCH) {
        hk_fetch(adds.ahead, i, HK_SLOT_BATCH / HK_RUN);
        if (!hk_add_batch(&adds, i, HK_SLOT_BATCH))
            return i;
    }
    return i < adds.n && hk_add_batch(&adds, i, adds.n - i) ? adds.n : i;
}

#endif
