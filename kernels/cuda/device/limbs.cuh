/* The sink for weighted entries in shared memory.
 *
 * Idea: shared memory has native atomics only for 32-bit integers; doubles need a compare-and-swap
 * loop. So weights are scaled to fixed point and added in limbs with carries: two limbs for w and
 * three for its square. Each block picks the scale from a random sample of its own weights.
 *
 * Strays (weights outside the window) and wraps (carries out of a top limb) are added as doubles.
 * If there is room they go to spare cells in shared memory, because the few cells of a small
 * histogram would be a bottleneck. If the sample shows that strays would be common, the block uses
 * doubles throughout.
 *
 * Bound: floats and their squares are not rounded. A scaled double in the window is at least 2^40
 * and is rounded to nearest, and its scaled square is at least 2^42 and is rounded down. So each is
 * off by at most 2^-41 = 4.6e-13 of itself, whatever the other weights are, and the integer sums
 * are exact. */
#pragma once

#include "kernels/cuda/device/carries.cuh"
#include "kernels/cuda/device/hot.cuh"

/* With ZEROS, the fast path also takes weights of 0, which masks produce. That costs a test. */
template <typename W, bool ZEROS = true>
struct Limbs {
    using Weight = W;
    static constexpr bool VALUED = false, WIDE = sizeof(W) == sizeof(double);
    /* Scaled doubles are below 2^61, and their shifted squares lie between 2^42 and 2^84. */
    static constexpr int WINDOW = WIDE ? 21 : FLOAT_WINDOW; /* binades */
    static constexpr int LOWEST_BIT = WIDE ? 40 : FLOAT_LOWEST_BIT, SQUARE_SHIFT = WIDE ? 38 : 0;
    static constexpr uint32_t FEWEST_ADDS = HK_BLOCK_TILE; /* fewer do not repay the sampling */

    const Work &work;
    double scale; /* 0 for a block that adds doubles */
    Window<W, WINDOW> window;
    Slots slots;
    bool watch_hot;
    HotSums hot;

    static __device__ double choose_scale(const Work &work) {
        if (work.stop - work.first < FEWEST_ADDS)
            return 0;
        const Choice choice = choose_window<W, WINDOW>(work);
        return choice.good ? power_of_two(LOWEST_BIT - choice.lowest) : 0;
    }

    __device__ Limbs(const Work &block)
        : work(block), scale(choose_scale(block)),
          window(LOWEST_BIT + EXPONENT_BIAS - int(exponent_field(scale))),
          slots(block, slot_size()) {
        watch_hot = uniform(work.task.copies < ENOUGH_COPIES || scale == 0);
        clear();
    }

    __device__ bool is_fixed() const { return __double2hiint(scale); }
    __device__ uint32_t slot_size() const { return is_fixed() ? HK_LIMBS_SIZE : sizeof(double); }
    __device__ uint32_t limb_words() const { return work.task.n_slots * (HK_LIMBS_SIZE / 4); }
    __device__ hk_cell *spare() const {
        return reinterpret_cast<hk_cell *>(work.bins<uint32_t>() + limb_words());
    }

    __device__ void clear() {
        hot.cell = NO_CELL;
        work.clear_words(limb_words() +
                         work.task.spare * work.task.local_cells * (sizeof(hk_cell) / 4));
    }

    __device__ void spill(uint32_t local, double count, double sumw2) const {
        if (!work.task.spare)
            work.spill<PLAIN>(local, count, sumw2);
        else if (count != 0 || sumw2 != 0)
            add_to_cell(spare() + local, count, sumw2);
    }

    /* What 1 stands for in the limbs. This is exact, since the scale is a power of two. */
    __device__ double unit() const {
        return power_of_two(EXPONENT_BIAS - int(exponent_field(scale)));
    }
    __device__ double square_unit() const { return unit() * unit() * power_of_two(SQUARE_SHIFT); }

    __device__ uint32_t add_one(uint32_t cell, double w, uint32_t wraps) const {
        if constexpr (!WIDE)
            return add_float_to_limbs(slots[cell], w, scale, wraps);
        /* Adding 2^84 leaves the square's bits from 32 up in the mantissa; 2^52 does the rest. */
        double scaled = w * scale, factor = scaled * power_of_two(-SQUARE_SHIFT);
        double upper = __fma_rd(factor, scaled, 0x1p84);
        double lower = __fma_rd(factor, scaled, 0x1p84 + 0x1p52 - upper);
        return add_to_limbs(slots[cell], __double2ll_rn(scaled), __double2loint(lower),
                            __double2loint(upper), __double2hiint(upper) & 0xfffff, wraps);
    }

    /* Adding a zero is cheaper than a branch, unless the weights are `sparse`: mostly zeros. */
    template <int N>
    __device__ void add_fixed(const uint32_t (&cells)[N], const W (&w)[N], bool sparse) const {
        uint32_t wraps = 0, strays = 0;
        if (!sparse &&
            __all_sync(ALL_LANES, ZEROS ? window.has_all_but_zeros(w) : window.has_all(w))) {
            EACH_ITEM wraps = add_one(cells[u], w[u], wraps);
        } else {
            EACH_ITEM {
                bool inside = window.has(w[u]);
                strays = strays << 2 | (!inside && w[u] != 0);
                wraps = inside ? add_one(cells[u], w[u], wraps) : wraps << 2;
            }
        }
        each_rare_item(cells, w, wraps, strays, [&](uint32_t cell, double x, int wrap, bool stray) {
            double count = wrap & 2 ? copysign(0x1p64 * unit(), x) : 0;
            double sumw2 = wrap & 1 ? 0x1p96 * square_unit() : 0;
            spill(cell, stray ? x : count, stray ? x * x : sumw2);
        });
    }

    template <int N>
    __device__ void add(const uint32_t (&cells)[N], W (&w)[N]) {
        if (watch_hot)
            hot.absorb(cells, w, *this);
        if (is_fixed())
            return add_fixed(cells, w, hot.cell != NO_CELL);
        EACH_ITEM if (w[u] != 0) {
            double *count = shared_at<double>(slots[cells[u]]), weight = w[u];
            atomicAdd(count, weight);
            atomicAdd(count + work.task.n_slots, weight * weight);
        }
        __syncwarp();
    }

    __device__ double read(uint32_t slot, bool second) const {
        if (!is_fixed())
            return work.bins<double>()[second * work.task.n_slots + slot];
        const uint32_t *limbs = work.bins<uint32_t>() + slot * (HK_LIMBS_SIZE / 4);
        if (!second)
            return (int(limbs[1]) * 0x1p32 + limbs[0]) * unit();
        return (limbs[4] * 0x1p64 + limbs[3] * 0x1p32 + limbs[2]) * square_unit();
    }

    __device__ uint32_t finish() {
        hot.release(*this);
        __syncthreads();
        work.flush<PLAIN>([this](uint32_t cell, uint32_t slot, uint32_t copy, bool second) {
            double sum = read(slot, second);
            return work.task.spare && !copy ? sum + (&spare()[cell].count)[second] : sum;
        });
        return 0;
    }
};
