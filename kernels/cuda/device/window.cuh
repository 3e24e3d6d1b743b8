/* The window: the range of binades (powers of two) of the weights that a block sums in fixed point.
 * A block picks it from a random sample of its weights, one for each thread. */
#pragma once

#include <cfloat>

#include "kernels/cuda/device/work.cuh"

constexpr int EXPONENT_BIAS = 1023;
constexpr int EXPONENT_REACH = 384; /* windows further from 1 would overflow the scale's square */
constexpr uint32_t WINDOWS = 2 * EXPONENT_REACH;
/* The cost of a sampled weight outside a window, and the most that a good window may cost. */
constexpr uint32_t MISS_COST = 4096;
constexpr uint32_t MOST_COST = 6 * MISS_COST; /* under 1% of the sample */

__device__ inline double power_of_two(int exponent) {
    return __hiloint2double((EXPONENT_BIAS + exponent) << 20, 0);
}

__device__ inline uint32_t exponent_field(double x) {
    return uint32_t(__double2hiint(x)) >> 20 & 0x7ff;
}

__device__ inline double sample(const Work &work, const hk_task_column &column) {
    if (column.layout == HK_CONSTANT)
        return column.constant;
    uint32_t seed = hk_hash(threadIdx.x + 1, 32);
    uint32_t row = work.first + __umulhi(hk_hash(seed ^ seed >> 15, 32), work.stop - work.first);
    if (column.layout == HK_BY_EVENT)
        row = uint64_t(row) * work.task.n_events / work.task.n;
    return hk_read_double(element(column, row), column.type);
}

struct Choice {
    int lowest; /* exponent */
    bool good;  /* few weights will stray from it */
};

/* Chooses the best window of WINDOW binades. It borrows the memory of the bins. */
template <typename Weight, int WINDOW>
__device__ Choice choose_window(const Work &work) {
    __shared__ uint32_t best;
    uint32_t *seen = work.bins<uint32_t>();
    double w = sample(work, *hk_weights_of(&work.task));
    if (work.task.has_factor)
        w *= sample(work, *hk_factor_of(&work.task));
    work.clear_words(HK_SAMPLING_SIZE / 4);
    if (threadIdx.x == 0)
        best = UINT32_MAX;
    uint32_t all_missed = MISS_COST * __syncthreads_count(w != 0);
    if (w != 0)
        atomicAdd(&seen[exponent_field(w)], 1);
    __syncthreads();
    /* Computes each window's cost. Weights near its ends cost a little too: those near the top
     * cause carries, and either kind hints at unsampled weights beyond the end. */
    for (uint32_t start = threadIdx.x; start < WINDOWS; start += blockDim.x) {
        const uint32_t *window = seen + EXPONENT_BIAS - EXPONENT_REACH + start;
        uint32_t cost = all_missed;
        for (int i = 0; i < WINDOW; i++)
            cost -= window[i] * (MISS_COST - (MISS_COST / 16 >> min(i, WINDOW - 1 - i)));
        atomicMin(&best, cost * WINDOWS + start);
    }
    __syncthreads();
    /* With only zeros to go by, weights near 1 are the likeliest. */
    int lowest = all_missed ? int(best % WINDOWS) - EXPONENT_REACH : -WINDOW / 2;
    if (sizeof(Weight) == sizeof(float)) /* so that it holds only normal, finite floats */
        lowest = min(max(lowest, FLT_MIN_EXP - 1), FLT_MAX_EXP - WINDOW);
    return {uniform(lowest), uniform(best) / WINDOWS < MOST_COST};
}

/* An integer that rises with the weight's magnitude: its high word times 2, which drops the
 * sign. */
__device__ inline uint32_t size_of(float w) {
    return __float_as_uint(w) * 2;
}

__device__ inline uint32_t size_of(double w) {
    return uint32_t(__double2hiint(w)) * 2;
}

template <typename Weight, int WINDOW>
struct Window {
    static constexpr bool WIDE = sizeof(Weight) == sizeof(double);
    static constexpr int BIAS = WIDE ? EXPONENT_BIAS : FLT_MAX_EXP - 1, PLACE = WIDE ? 21 : 24;
    static constexpr uint32_t WIDTH = WINDOW << PLACE;
    uint32_t low; /* size_of() the smallest weight inside */

    __device__ Window(int lowest) : low(uint32_t(BIAS + lowest) << PLACE) {}
    __device__ bool has(Weight w) const { return size_of(w) - low < WIDTH; }

    template <int N>
    __device__ bool has_all(const Weight (&w)[N]) const {
        uint32_t furthest = 0;
        EACH_ITEM furthest = max(furthest, size_of(w[u]) - low);
        return furthest < WIDTH;
    }

    template <int N>
    __device__ bool has_all_but_zeros(const Weight (&w)[N]) const {
        bool all = true;
        uint32_t least = UINT32_MAX, most = 0;
        EACH_ITEM {
            all &= has(w[u]) | (w[u] == 0);
            least = min(least, size_of(w[u]) - 1); /* which makes zero the largest */
            most = max(most, size_of(w[u]));
        }
        /* size_of() is also 0 for the tiniest doubles, so those need the plain test. */
        return WIDE ? all : least >= low - 1 && most < low + WIDTH;
    }
};
