/* Exact cells in device memory: the layout of kernels/exact.h, with 64 bits for each digit. */
#pragma once

#include "kernels/cuda/device/warp.cuh"

/* Adds x to a cell's sum of w (0) or of w^2 (1). The host has made the cell's window of digits wide
 * enough.
 *
 * Bound: a digit that passes 2^61 is carried into the next. Too few adds are in flight meanwhile to
 * take it to 2^62, so no number of terms overflows it. */
__device__ inline void add_exactly(const hk_task &task, uint32_t cell, int sum, double x) {
    const hk_exact_layout layout = task.digits;
    auto *words = static_cast<unsigned long long *>(task.cells) + cell * hk_exact_words(layout);
    const hk_term term = hk_split(x);
    if (term.flags)
        atomicOr(words, term.flags << 2 * sum);
    words += hk_exact_offset(layout, sum) + term.first - (sum ? layout.first[1] : layout.first[0]);
    constexpr int N = HK_TERM_DIGITS;
    unsigned long long before[N];
    EACH_ITEM before[u] = term.digits[u] ? atomicAdd(words + u, term.digits[u]) : 0;
    EACH_ITEM if (before[u] + (1ULL << 61) >= 1ULL << 62) {
        long long digit = atomicExch(words + u, 0);
        atomicAdd(words + u, uint32_t(digit));
        atomicAdd(words + u + 1, digit >> 32);
    }
}
