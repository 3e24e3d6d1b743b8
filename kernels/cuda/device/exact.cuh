/* Exact sums, in shared memory as far as they fit.
 *
 * Idea: as in limbs.cuh, but scaled so that nothing is rounded. Weights outside the block's window,
 * carries out of a top limb and the block's totals are added to the histogram's digits. So are all
 * entries if the cells do not fit, except those of a hot cell, for which each thread has a slot.
 *
 * Bound: the last bit of the window's smallest weight has the value 1. A float then has at most 47
 * bits and its square 94, in two limbs and three. A double has 73, and its rounded square 94 above
 * 52 zeros, in three limbs each. */
#pragma once

#include "kernels/cuda/device/carries.cuh"
#include "kernels/cuda/device/hot.cuh"

/* As add_to_limbs, with three limbs for the signed number too. */
__device__ inline uint32_t add_to_wide_limbs(uint32_t address, const uint32_t (&limbs)[6],
                                             uint32_t wraps) {
    asm volatile("{ .reg .u32 a, b, mid, high, middle, top, after;\n"
                 "atom.shared.add.u32 a, [%1], %2;\n"
                 "atom.shared.add.u32 b, [%1 + 12], %5;\n"
                 "add.cc.u32 a, a, %2; addc.cc.u32 mid, %3, 0; addc.u32 high, %4, 0;\n"
                 "add.cc.u32 b, b, %5; addc.cc.u32 middle, %6, 0; addc.u32 top, %7, 0;\n"
                 "atom.shared.add.u32 a, [%1 + 4], mid;\n"
                 "atom.shared.add.u32 b, [%1 + 16], middle;\n"
                 "add.cc.u32 a, a, mid; addc.u32 high, high, 0;\n"
                 "add.cc.u32 b, b, middle; addc.u32 top, top, 0;\n"
                 "atom.shared.add.u32 a, [%1 + 8], high;\n"
                 "atom.shared.add.u32 b, [%1 + 20], top;\n"
                 "add.u32 after, a, high; lop3.b32 a, a, high, after, 0x42;\n"
                 "shf.l.wrap.b32 %0, a, %0, 1;\n"
                 "add.cc.u32 b, b, top; addc.u32 %0, %0, %0; }"
                 : "+r"(wraps)
                 : "r"(address), "r"(limbs[0]), "r"(limbs[1]), "r"(limbs[2]), "r"(limbs[3]),
                   "r"(limbs[4]), "r"(limbs[5]));
    return wraps;
}

template <typename W>
struct ExactLimbs {
    using Weight = W;
    static constexpr bool VALUED = false, WIDE = sizeof(W) == sizeof(double);
    static constexpr int WINDOW = WIDE ? 21 : FLOAT_WINDOW; /* binades */
    static constexpr int LOWEST_BIT = WIDE ? 52 : FLOAT_LOWEST_BIT, SQUARE_SHIFT = WIDE ? 52 : 0;
    static constexpr int SUM_LIMBS = WIDE ? 3 : 2, LIMBS = SUM_LIMBS + 3;
    static constexpr uint32_t SIZE = WIDE ? HK_WIDE_LIMBS_SIZE : HK_LIMBS_SIZE;

    const Work &work;
    double scale;
    Window<W, WINDOW> window;
    Slots slots;
    HotCell hot;

    __device__ ExactLimbs(const Work &block)
        : work(block), scale(power_of_two(LOWEST_BIT - choose_window<W, WINDOW>(block).lowest)),
          window(unit_exponent() + LOWEST_BIT), slots(block, SIZE) {
        clear();
    }

    __device__ int unit_exponent() const { return EXPONENT_BIAS - int(exponent_field(scale)); }
    __device__ uint32_t *limbs_of(uint32_t slot) const {
        return work.bins<uint32_t>() + slot * (SIZE / 4);
    }
    __device__ uint32_t own_slot() const { return work.task.n_slots + threadIdx.x; }

    __device__ void clear() {
        hot.cell = NO_CELL;
        work.clear_words((work.task.n_slots + HK_THREADS) * (SIZE / 4));
    }

    /* What 1 stands for in a limb of the sum of w (0) or of its square (1). */
    __device__ double unit(int sum, int limb) const {
        return power_of_two((sum ? 2 * unit_exponent() + SQUARE_SHIFT : unit_exponent()) +
                            32 * limb);
    }

    static __device__ long long value_of(const uint32_t *limbs, int i) {
        return i == SUM_LIMBS - 1 ? (long long)int(limbs[i]) : (long long)limbs[i];
    }

    /* Adds the total of limb i over some slots to the histogram. A double holds that total
     * exactly. */
    __device__ void add_total(uint32_t local, int i, long long total) const {
        int sum = i >= SUM_LIMBS;
        double x = total * unit(sum, i - sum * SUM_LIMBS);
        if (total)
            Place(work.task, work.part, local).add<EXACT>(work.task, sum, x);
    }

    /* Adding a large power of two, rounding down, leaves a number's high bits in the mantissa. */
    __device__ uint32_t add_one(uint32_t address, double w, uint32_t wraps) const {
        if constexpr (!WIDE)
            return add_float_to_limbs(address, w, scale, wraps);
        double scaled = w * scale, square = __dmul_rn(scaled * power_of_two(-SQUARE_SHIFT), scaled);
        double top = __dadd_rd(square, 0x1p116);
        unsigned long long rest = __double2ull_rz(square - (top - 0x1p116));
        constexpr double MIDDLE = 0x1.8p84; /* with room for negative numbers */
        double upper = __dadd_rd(scaled, MIDDLE), lower = scaled + (MIDDLE + 0x1p52 - upper);
        const uint32_t limbs[] = {uint32_t(__double2loint(lower)),
                                  uint32_t(__double2loint(upper)),
                                  uint32_t(__double2hiint(upper) - __double2hiint(MIDDLE)),
                                  uint32_t(rest),
                                  uint32_t(rest >> 32),
                                  uint32_t(__double2loint(top))};
        return add_to_wide_limbs(address, limbs, wraps);
    }

    /* Moves the warp's sums for its hot cell from the threads' own slots to the histogram. */
    __device__ void release() const {
        uint32_t *limbs = limbs_of(own_slot());
        long long mine = 0;
#pragma unroll 1
        for (int i = 0; i < LIMBS; i++) {
            long long value = value_of(limbs, i);
            limbs[i] = 0;
            long long total = warp_sum(uint32_t(value & 0xffff)) +
                              int(warp_sum(uint32_t(value >> 16))) * 0x10000LL;
            mine = lane() == i ? total : mine;
        }
        if (lane() < LIMBS)
            add_total(hot.cell, lane(), mine);
        __syncwarp();
    }

    template <int N>
    __device__ void add(const uint32_t (&cells)[N], const W (&w)[N]) {
        const bool has_slots = work.task.n_slots;
        if (work.task.copies < ENOUGH_COPIES)
            hot.watch(cells[0], [&] { release(); });
        uint32_t wraps = 0, strays = 0;
        if (has_slots && hot.cell == NO_CELL &&
            __all_sync(ALL_LANES, window.has_all_but_zeros(w))) {
            EACH_ITEM wraps = add_one(slots[cells[u]], w[u], wraps);
        } else {
            uint32_t own = work.shared + work.task.bins_at + own_slot() * SIZE;
            EACH_ITEM {
                bool is_hot = cells[u] == hot.cell;
                bool inside = window.has(w[u]) && (has_slots || is_hot);
                strays = strays << 2 | (!inside && w[u] != 0);
                wraps = inside ? add_one(is_hot ? own : slots[cells[u]], w[u], wraps) : wraps << 2;
            }
        }
        each_rare_item(cells, w, wraps, strays, [&](uint32_t cell, double x, int wrap, bool stray) {
            double count = wrap & 2 ? copysign(unit(0, SUM_LIMBS), x) : 0;
            double sumw2 = wrap & 1 ? unit(1, 3) : 0;
            work.spill<EXACT>(cell, stray ? x : count, stray ? x * x : sumw2);
        });
    }

    __device__ uint32_t finish() {
        if (hot.cell != NO_CELL)
            release();
        __syncthreads();
        for (uint32_t at = threadIdx.x; at < work.task.local_cells * LIMBS; at += blockDim.x) {
            uint32_t cell = at / LIMBS, i = at % LIMBS, slot = cell * work.task.copies;
            long long total = 0;
            for (uint32_t copy = 0; copy < work.task.copies; copy++)
                total += value_of(limbs_of(slot + copy), i);
            add_total(cell, i, total);
        }
        return 0;
    }
};
