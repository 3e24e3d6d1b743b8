/* The binades of weights that a block sums in fixed point. It picks them from a random sample of
 * its own weights. */
#pragma once

#include "kernels/cuda/device/work.cuh"

constexpr int EXPONENT_BIAS = 1023;
constexpr int EXPONENT_REACH = 384; /* windows further from 1 would overflow the scale's square */
constexpr uint32_t WINDOWS = 2 * EXPONENT_REACH;
constexpr uint32_t MISS_COST = 4096;
constexpr uint32_t MOST_COST = 6 * MISS_COST; /* of a sample for each thread: under 1% stray */

__device__ inline double power_of_two(int exponent) {
    return __hiloint2double((EXPONENT_BIAS + exponent) << 20, 0);
}

__device__ inline uint32_t exponent_field(double x) {
    return uint32_t(__double2hiint(x)) >> 20 & 0x7ff;
}

__device__ inline double sample_weight(const Work &work) {
    const hk_task_column column = work.weight(threadIdx.x % work.task.n_weights);
    if (column.layout == HK_CONSTANT)
        return column.constant;
    uint32_t seed = hk_hash(threadIdx.x + 1, 32);
    uint32_t row = work.first + __umulhi(hk_hash(seed ^ seed >> 15, 32), work.stop - work.first);
    if (column.layout == HK_BY_EVENT)
        row = uint64_t(row) * work.task.n_events / work.task.n;
    return read_any_type(element(column, row), column.type);
}

struct Choice {
    int lowest; /* exponent */
    bool good;  /* few weights will stray from it */
};

/* Of WINDOW binades. It borrows the memory of the bins. */
template <int WINDOW>
__device__ Choice choose_window(const Work &work) {
    __shared__ uint32_t best;
    uint32_t *seen = work.bins<uint32_t>();
    double w = sample_weight(work);
    work.clear_words(HK_SAMPLING_SIZE / 4);
    if (threadIdx.x == 0)
        best = UINT32_MAX;
    uint32_t all_missed = MISS_COST * __syncthreads_count(w != 0);
    if (w != 0)
        atomicAdd(&seen[exponent_field(w)], 1);
    __syncthreads();
    /* Prices each window. Weights near its top cause carries, and those near either end hint at
     * unseen ones beyond it. */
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
    return {uniform(lowest), uniform(best) / WINDOWS < MOST_COST};
}

/* Its bounds are placed as the exponent is in the high word of a weight times 2. */
template <typename Weight, int WINDOW>
struct Window;

template <int WINDOW>
struct Window<double, WINDOW> {
    uint32_t low;

    __device__ Window(int lowest) : low(uniform((EXPONENT_BIAS + lowest) << 21)) {}
    __device__ bool has(double w) const {
        return uint32_t(__double2hiint(w)) * 2 - low < WINDOW << 21;
    }
    template <int N>
    __device__ bool has_all_but_zeros(const double (&w)[N]) const {
        bool all = true;
        EACH_ITEM all &= has(w[u]) | (w[u] == 0);
        return all;
    }
};

template <int WINDOW>
struct Window<float, WINDOW> {
    uint32_t low, high;

    static __device__ uint32_t bound(int exponent) {
        return uniform(uint32_t(min(max(exponent + 127, 1), 255)) << 24);
    }
    __device__ Window(int lowest) : low(bound(lowest)), high(bound(lowest + WINDOW)) {}
    __device__ bool has(float w) const { return __float_as_uint(w) * 2 - low < high - low; }
    /* Taking 1 away makes zero the largest. */
    template <int N>
    __device__ bool has_all_but_zeros(const float (&w)[N]) const {
        uint32_t least = UINT32_MAX, most = 0;
        EACH_ITEM {
            least = min(least, __float_as_uint(w[u]) * 2 - 1);
            most = max(most, __float_as_uint(w[u]) * 2);
        }
        return least >= low - 1 && most < high;
    }
};

/* Calls rare(cell, weight, wraps, stray) for the items that need it, in one copy of the code. The
 * masks have two bits for each item, the last lowest. The whole warp loops, because lanes that part
 * in a loop of atomics may never rejoin. */
template <int N, typename Weight, typename Rare>
__device__ void each_rare_item(const uint32_t (&cells)[N], const Weight (&w)[N], uint32_t wraps,
                               uint32_t strays, Rare rare) {
    for (uint32_t left = wraps | strays; __any_sync(ALL_LANES, left); __syncwarp()) {
        if (!left)
            continue;
        int bit = (__ffs(left) - 1) & ~1;
        left &= ~(3U << bit);
        int item = N - 1 - bit / 2;
        rare(pick(cells, item), double(pick(w, item)), wraps >> bit & 3, strays >> bit & 1);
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
