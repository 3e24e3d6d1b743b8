/* Weighted entries in shared memory.
 *
 * Idea: shared memory has native atomics only for 32-bit integers; doubles need a compare-and-swap
 * loop. So weights are scaled to fixed point and added in limbs with carries: two limbs for w and
 * three for its square. Each block picks the scale from a random sample of its own weights. Weights
 * outside the window, and carries out of a top limb, go to doubles: the block's spare ones if there
 * is room, because a small histogram's own would be a bottleneck. Where the sample shows that such
 * strays would be common, the block uses doubles throughout.
 *
 * Bound: a scaled weight in the window is at least 2^40 and is rounded to nearest, and its scaled
 * square is at least 2^42 and is rounded down. So each is off by at most 2^-41 = 4.6e-13 of itself,
 * whatever the other weights are, and the integer sums are exact. */
#pragma once

#include "kernels/cuda/device/hot.cuh"
#include "kernels/cuda/device/work.cuh"

constexpr int LOWEST_BIT = 40;   /* of a scaled weight's leading digit */
constexpr int WINDOW = 20;       /* binades; leaves 3 bits of headroom in 64 */
constexpr int SQUARE_SHIFT = 38; /* leaves the squares between 2^42 and 2^82 */
constexpr int EXPONENT_BIAS = 1023;
constexpr int EXPONENT_REACH = 384; /* windows further from 1 would overflow the scale's square */
constexpr uint32_t WINDOWS = 2 * EXPONENT_REACH;
constexpr uint32_t FEWEST_ROWS = 4 * HK_BLOCK_ROWS; /* fewer do not repay the sampling */
constexpr uint32_t MISS_COST = 4096;
constexpr uint32_t MOST_COST = 6 * MISS_COST; /* of a sample for each thread: under 1% stray */

__device__ inline double power_of_two(int exponent) {
    return __hiloint2double((EXPONENT_BIAS + exponent) << 20, 0);
}

__device__ inline uint32_t exponent_field(double x) {
    return uint32_t(__double2hiint(x)) >> 20 & 0x7ff;
}

__device__ inline double sample_weight(const Work &work) {
    const hk_weight &weight = work.weight(threadIdx.x % work.task.n_weights);
    if (!weight.column.data)
        return weight.constant;
    uint32_t seed = hk_hash(threadIdx.x + 1, 32);
    uint32_t row = work.first + __umulhi(hk_hash(seed ^ seed >> 15, 32), work.stop - work.first);
    if (weight.column.per_event)
        row = find_event(work.task, 0, work.task.n_events, row);
    return read_any_type(hk_element(&weight.column, row), weight.column.type);
}

/* The power of two that puts the weights in the window, or 0 if none does well enough. */
__device__ inline double choose_scale(const Work &work) {
    __shared__ uint32_t best;
    if (work.stop - work.first < FEWEST_ROWS)
        return 0;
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
        atomicMin(&best, min(cost, MOST_COST) * WINDOWS + start);
    }
    __syncthreads();
    if (best / WINDOWS == MOST_COST)
        return 0;
    return power_of_two(LOWEST_BIT + EXPONENT_REACH - int(best % WINDOWS));
}

/* Adds a scaled weight to the five limbs at a shared address: w low and high, then its square from
 * low to high. Shifts two bits into `wraps`: whether w's top limb overflowed, then the square's.
 * It is PTX because C cannot name the carry flag. */
__device__ inline uint32_t add_to_limbs(uint32_t address, double scaled, uint32_t wraps) {
    /* Adding 2^84 leaves the square's bits from 32 up in the mantissa; 2^52 does the rest. */
    double factor = scaled * power_of_two(-SQUARE_SHIFT);
    double upper = __fma_rd(factor, scaled, 0x1p84);
    double lower = __fma_rd(factor, scaled, 0x1p84 + 0x1p52 - upper);
    long long sum = __double2ll_rn(scaled);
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
                 : "r"(address), "r"(uint32_t(sum)), "r"(uint32_t(sum >> 32)),
                   "r"(__double2loint(lower)), "r"(__double2loint(upper)),
                   "r"(__double2hiint(upper) & 0xfffff));
    return wraps;
}

struct SharedWeights {
    static constexpr bool WEIGHTED = true;
    const Work &work;
    double scale;         /* 0 for a block that adds doubles */
    uint32_t window;      /* its lowest exponent, placed as in a double's high word times 2 */
    uint32_t start, step; /* of this lane's limbs or doubles, in bytes */
    bool watch_hot;
    HotCell hot;

    __device__ SharedWeights(const Work &block) : work(block), scale(choose_scale(block)) {
        uint32_t slot_size = scale != 0 ? HK_LIMBS_SIZE : sizeof(double);
        window = pinned((2 * EXPONENT_BIAS + LOWEST_BIT - exponent_field(scale)) << 21);
        start = work.lane_address(slot_size);
        step = pinned(work.task.copies * slot_size);
        /* Many copies keep fixed point fast anyway, and with several weights the hot cell would
         * change at every one. */
        watch_hot = pinned(work.task.copies < 8 || (scale == 0 && work.task.n_weights == 1));
        work.clear_words(limb_words() + work.task.spare * work.n_cells() * (sizeof(hk_cell) / 4));
    }

    __device__ uint32_t cell_of_weight(unsigned k) const { return k * work.task.local_cells; }

    __device__ uint32_t limb_words() const { return work.n_slots() * (HK_LIMBS_SIZE / 4); }
    /* Aligned, since only blocks with several copies have them. */
    __device__ hk_cell *spare() const {
        return reinterpret_cast<hk_cell *>(work.bins<uint32_t>() + limb_words());
    }

    __device__ void spill(uint32_t local, double count, double sumw2) const {
        bool visible = true;
        if (work.task.spare)
            add_to_cell(spare() + local, count, sumw2);
        else
            add_to_cell(work.global_cell(local, visible), count, sumw2);
    }

    /* Exact, since the scale is a power of two. */
    __device__ double unit() const {
        return power_of_two(EXPONENT_BIAS - int(exponent_field(scale)));
    }
    __device__ double square_unit() const { return unit() * unit() * power_of_two(SQUARE_SHIFT); }

    __device__ bool in_window(double w) const {
        return uint32_t(__double2hiint(w)) * 2 - window < WINDOW << 21;
    }

    /* The rare work, in one copy of the code. The masks have two bits for each item, the last
     * lowest. The whole warp loops, because lanes that part in a loop of atomics may never rejoin.
     */
    template <int N>
    __device__ void spill_items(const uint32_t (&cells)[N], const double (&w)[N], uint32_t wraps,
                                uint32_t strays) const {
        for (uint32_t left = wraps | strays; __any_sync(ALL_LANES, left); __syncwarp()) {
            if (!left)
                continue;
            int bit = (__ffs(left) - 1) & ~1;
            left &= ~(3U << bit);
            uint32_t cell = cells[0];
            double weight = w[0];
            EACH_ITEM if (bit == 2 * (N - 1 - u)) {
                cell = cells[u];
                weight = w[u];
            }
            double count = wraps >> bit & 2 ? copysign(0x1p64 * unit(), weight) : 0;
            double sumw2 = wraps >> bit & 1 ? 0x1p96 * square_unit() : 0;
            bool stray = strays >> bit & 1;
            spill(cell, stray ? weight : count, stray ? weight * weight : sumw2);
        }
    }

    template <int N>
    __device__ void add_fixed(const uint32_t (&cells)[N], const double (&w)[N], bool all) const {
        uint32_t wraps = 0, strays = 0;
        EACH_ITEM all &= in_window(w[u]);
        if (__all_sync(ALL_LANES, all)) {
            EACH_ITEM wraps = add_to_limbs(start + cells[u] * step, w[u] * scale, wraps);
        } else {
            EACH_ITEM {
                bool live = cells[u] != NO_CELL, inside = in_window(w[u]);
                strays = strays << 2 | (live && !inside && w[u] != 0);
                wraps = live && inside ? add_to_limbs(start + cells[u] * step, w[u] * scale, wraps)
                                       : wraps << 2;
            }
        }
        spill_items(cells, w, wraps, strays);
    }

    /* `all` promises that no item is NO_CELL. It overwrites `cells`. */
    template <int N>
    __device__ void add(uint32_t (&cells)[N], const double (&w)[N], bool all) {
        if (watch_hot)
            hot.absorb(cells, w, *this);
        if (__double2hiint(scale)) {
            add_fixed(cells, w, all && hot.cell == NO_CELL);
            return;
        }
        EACH_ITEM if (cells[u] != NO_CELL) {
            double *count = shared_at<double>(start + cells[u] * step);
            atomicAdd(count, w[u]);
            atomicAdd(count + work.n_slots(), w[u] * w[u]);
        }
    }

    __device__ double read(uint32_t slot, bool second) const {
        if (scale == 0)
            return work.bins<double>()[second * work.n_slots() + slot];
        const uint32_t *limbs = work.bins<uint32_t>() + slot * (HK_LIMBS_SIZE / 4);
        if (!second)
            return (int(limbs[1]) * 0x1p32 + limbs[0]) * unit();
        return (limbs[4] * 0x1p64 + limbs[3] * 0x1p32 + limbs[2]) * square_unit();
    }

    __device__ uint32_t finish() {
        hot.release(*this);
        __syncthreads();
        work.flush([this](uint32_t cell, uint32_t copy, bool second) {
            double sum = read(cell * work.task.copies + copy, second);
            return work.task.spare && !copy ? sum + (&spare()[cell].count)[second] : sum;
        });
        return 0;
    }
};
