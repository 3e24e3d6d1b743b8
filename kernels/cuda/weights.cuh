/* Weighted entries in shared memory.
 *
 * Idea: shared memory has native atomics only for 32-bit integers; doubles need a compare-and-swap
 * loop. So weights are scaled to fixed point and added in limbs with carries: two limbs for w and
 * three for its square. Each block picks the scale from a random sample of its own weights. Weights
 * outside the window, and carries out of a top limb, go to the histogram's doubles. Where the
 * sample shows that those would be common, the block uses doubles throughout.
 *
 * Bound: a scaled weight in the window is at least 2^40 and is rounded to nearest, and its scaled
 * square is at least 2^42 and is rounded down. So each is off by at most 2^-41 = 4.6e-13 of itself,
 * whatever the other weights are, and the integer sums are exact. */
#pragma once

#include "kernels/cuda/hot.cuh"
#include "kernels/cuda/work.cuh"

constexpr int LOWEST_BIT = 40;   /* of a scaled weight's leading digit */
constexpr int WINDOW = 20;       /* binades; leaves 3 bits of headroom in 64 */
constexpr int SQUARE_SHIFT = 38; /* leaves the squares between 2^42 and 2^82 */
constexpr int EXPONENT_BIAS = 1023;
constexpr int EXPONENT_REACH = 400; /* windows further from 1 would overflow the scale's square */
constexpr uint32_t FEWEST_ROWS = 4 * HK_BLOCK_TILE; /* fewer do not repay the sampling */
constexpr uint32_t MISS_COST = 4096;
constexpr uint32_t MOST_COST = 6 * MISS_COST; /* in a sample of 1024: 0.6% to global atomics */

__device__ inline double power_of_two(int exponent) {
    return __hiloint2double((EXPONENT_BIAS + exponent) << 20, 0);
}

__device__ inline uint32_t exponent_field(double x) {
    return uint32_t(__double2hiint(x)) >> 20 & 0x7ff;
}

static __device__ __noinline__ void spill_local(const hk_batch &batch, uint32_t local, double count,
                                                double sumw2) {
    bool visible = true;
    hk_cell *cell = Work(batch).global_cell(local, visible);
    atomicAdd(&cell->count, count);
    atomicAdd(&cell->sumw2, sumw2);
}

__device__ inline double sample_weight(const Work &work) {
    const hk_weight &weight = work.weight(threadIdx.x % work.task.n_weights);
    if (!weight.column.data)
        return weight.constant;
    uint32_t seed = hk_hash(threadIdx.x + 1, 32);
    uint32_t row = work.first + __umulhi(hk_hash(seed ^ seed >> 15, 32), work.stop - work.first);
    if (weight.column.per_event)
        row = find_event(work.task, 0, work.task.n_events, row);
    return read_rare_type(hk_element(&weight.column, row), weight.column.type);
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
    uint32_t cost = MISS_COST * __syncthreads_count(w != 0);
    if (w != 0)
        atomicAdd(&seen[exponent_field(w)], 1);
    __syncthreads();
    /* Each thread prices one window. Weights near its top cause carries, and those near either end
     * hint at unseen ones beyond it. */
    if (threadIdx.x < 2 * EXPONENT_REACH) {
        const uint32_t *window = seen + EXPONENT_BIAS - EXPONENT_REACH + threadIdx.x;
        for (int i = 0; i < WINDOW; i++)
            cost -= window[i] * (MISS_COST - (MISS_COST / 16 >> min(i, WINDOW - 1 - i)));
        atomicMin(&best, min(cost, MOST_COST) * HK_THREADS + threadIdx.x);
    }
    __syncthreads();
    if (best / HK_THREADS == MOST_COST)
        return 0;
    return power_of_two(LOWEST_BIT + EXPONENT_REACH - int(best % HK_THREADS));
}

struct SharedWeights {
    static constexpr bool WEIGHTED = true;
    const Work &work;
    double scale;
    HotCell hot;

    __device__ SharedWeights(const Work &block) : work(block), scale(choose_scale(block)) {
        work.clear_words(work.n_slots() * (HK_LIMBS_SIZE / 4));
    }

    __device__ uint32_t cell_of_weight(unsigned k) const { return k * work.task.local_cells; }

    __device__ auto spill() const {
        return [&batch = work.batch](uint32_t cell, double count, double sumw2) {
            spill_local(batch, cell, count, sumw2);
        };
    }

    /* Exact, since the scale is a power of two. */
    __device__ double unit() const {
        return power_of_two(EXPONENT_BIAS - int(exponent_field(scale)));
    }
    __device__ double square_unit() const { return unit() * unit() * power_of_two(SQUARE_SHIFT); }

    /* Adds to a limb, and says whether it carried. */
    static __device__ bool carries(uint32_t *limb, uint32_t value) {
        return atomicAdd(limb, value) + value < value;
    }

    __device__ void add_fixed(uint32_t cell, double scaled) const {
        uint32_t plane = work.n_slots(), *limbs = work.bins<uint32_t>() + work.slot(cell);
        /* Adding 2^84 leaves the square's bits from 32 up in the mantissa; 2^52 does the rest. */
        double factor = scaled * power_of_two(-SQUARE_SHIFT);
        double upper = __fma_rd(factor, scaled, 0x1p84);
        uint32_t lowest = __double2loint(__fma_rd(factor, scaled, 0x1p84 + 0x1p52 - upper));
        uint64_t rest = __double_as_longlong(upper) & ((1LL << 52) - 1);
        long long sum = __double2ll_rn(scaled);

        int high = int(sum >> 32) + carries(limbs, uint32_t(sum));
        rest += carries(limbs + 2 * plane, lowest);
        uint32_t before = atomicAdd(limbs + plane, uint32_t(high)), after = before + high;
        uint32_t top = uint32_t(rest >> 32) + carries(limbs + 3 * plane, uint32_t(rest));
        bool sum_wrapped = int((before ^ after) & (high ^ after)) < 0;
        bool square_wrapped = top && carries(limbs + 4 * plane, top);
        if (sum_wrapped || square_wrapped)
            spill_local(work.batch, cell, sum_wrapped ? (high < 0 ? -0x1p64 : 0x1p64) * unit() : 0,
                        square_wrapped ? 0x1p96 * square_unit() : 0);
    }

    __device__ void add(uint32_t (&cells)[HK_ITEMS], const double (&w)[HK_ITEMS]) {
        /* With several weights the hot cell would change at every one; ample copies do as well. */
        if (work.task.n_weights == 1 || work.task.copy_bits < 3)
            hot.absorb(cells, w, spill());
        if (scale == 0) {
            EACH_ITEM if (cells[u] != NO_CELL) {
                double *sums = work.bins<double>() + work.slot(cells[u]);
                atomicAdd(sums, w[u]);
                atomicAdd(sums + work.n_slots(), w[u] * w[u]);
            }
            return;
        }
        EACH_ITEM if (cells[u] != NO_CELL) {
            double scaled = w[u] * scale;
            if (exponent_field(scaled) - (EXPONENT_BIAS + LOWEST_BIT) < WINDOW)
                add_fixed(cells[u], scaled);
            else if (w[u] != 0)
                spill_local(work.batch, cells[u], w[u], w[u] * w[u]);
        }
    }

    __device__ double read(uint32_t slot, bool second) const {
        uint32_t plane = work.n_slots();
        if (scale == 0)
            return work.bins<double>()[second * plane + slot];
        const uint32_t *limbs = work.bins<uint32_t>() + slot;
        if (!second)
            return (int(limbs[plane]) * 0x1p32 + limbs[0]) * unit();
        return (limbs[4 * plane] * 0x1p64 + limbs[3 * plane] * 0x1p32 + limbs[2 * plane]) *
               square_unit();
    }

    __device__ uint32_t finish() {
        hot.release(spill());
        __syncthreads();
        work.flush([this](uint32_t slot, bool second) { return read(slot, second); });
        return 0;
    }
};
