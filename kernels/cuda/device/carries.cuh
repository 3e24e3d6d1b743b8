/* Adds wide integers to 32-bit limbs in shared memory. Each atomic returns the limb's old value,
 * which tells the carry into the next limb. A carry out of the top limb is called a wrap, and a
 * weight outside the fixed-point window a stray. Both are rare, and are added by other means. */
#pragma once

#include "kernels/cuda/device/window.cuh"

/* Calls rare(cell, weight, wraps, stray) for the items that wrapped or strayed, in one copy of the
 * code. Both masks have two bits for each item, with the last item lowest. The whole warp stays in
 * the loop, because lanes that diverge in a loop of atomics may never reconverge. Lanes that are
 * done call rare() with neither a wrap nor a stray. */
template <int N, typename Weight, typename Rare>
__device__ void each_rare_item(const uint32_t (&cells)[N], const Weight (&w)[N], uint32_t wraps,
                               uint32_t strays, Rare rare) {
    for (uint32_t left = wraps | strays; __any_sync(ALL_LANES, left); __syncwarp()) {
        const int bit = (__ffs(left | 1U << 30) - 1) & ~1, item = N - 1 - bit / 2;
        rare(pick(cells, item), double(pick(w, item)), wraps >> bit & 3, strays >> bit & 1);
        left &= ~(3U << bit);
    }
}

/* Adds a signed number of 64 bits and an unsigned one of 96 to the five limbs at a shared address,
 * each from low to high. Shifts two bits into `wraps`: whether the first overflowed, then the
 * second. It is PTX because C cannot name the carry flag. */
__device__ inline uint32_t add_to_limbs(uint32_t address, long long sum, uint32_t low,
                                        uint32_t middle, uint32_t top, uint32_t wraps) {
    asm volatile("{ .reg .u32 a, b, high, middle, top, after;\n"
                 "atom.shared.add.u32 a, [%1], %2;\n"
                 "atom.shared.add.u32 b, [%1 + 8], %4;\n"
                 "add.cc.u32 a, a, %2; addc.u32 high, %3, 0;\n"
                 "add.cc.u32 b, b, %4; addc.cc.u32 middle, %5, 0; addc.u32 top, %6, 0;\n"
                 "atom.shared.add.u32 a, [%1 + 4], high;\n"
                 "atom.shared.add.u32 b, [%1 + 12], middle;\n"
                 "add.cc.u32 b, b, middle; addc.u32 top, top, 0;\n"
                 "atom.shared.add.u32 b, [%1 + 16], top;\n"
                 /* Signed overflow: the result's sign differs from that of both terms. */
                 "add.u32 after, a, high; lop3.b32 a, a, high, after, 0x42;\n"
                 "shf.l.wrap.b32 %0, a, %0, 1;\n"
                 "add.cc.u32 b, b, top; addc.u32 %0, %0, %0; }"
                 : "+r"(wraps)
                 : "r"(address), "r"(uint32_t(sum)), "r"(uint32_t(sum >> 32)), "r"(low),
                   "r"(middle), "r"(top));
    return wraps;
}

/* Five limbs hold floats from 24 binades exactly: scaled to integers they have at most 47 bits, and
 * their squares 94. */
constexpr int FLOAT_WINDOW = 24, FLOAT_LOWEST_BIT = 23;

/* As add_to_limbs, for a float in the window, or 0. Adding a large power of two leaves a number's
 * high bits in the mantissa. The square's low 64 bits are an integer product. */
__device__ inline uint32_t add_float_to_limbs(uint32_t address, double w, double scale,
                                              uint32_t wraps) {
    constexpr double MIDDLE = 0x1.8p52; /* with room for negative numbers */
    const double above =                /* 2^116, in the unit of the squares */
        __hiloint2double(((3U * EXPONENT_BIAS + 116) << 20) - 2 * __double2hiint(scale), 0);
    const double biased = fma(w, scale, MIDDLE);
    const uint32_t low = __double2loint(biased), high = __double2hiint(biased);
    const uint32_t bias = __double2hiint(MIDDLE);
    const uint64_t square = uint64_t(low) * low;
    uint32_t twice_high;
    asm("mad.lo.u32 %0, %1, 2, %2;" : "=r"(twice_high) : "r"(high), "r"(0 - 2 * bias));
    return add_to_limbs(address, uint64_t(high - bias) << 32 | low, square,
                        uint32_t(square >> 32) + low * twice_high,
                        __double2loint(__fma_rd(w, w, above)), wraps);
}
