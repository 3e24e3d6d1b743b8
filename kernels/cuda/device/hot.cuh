/* Atomics on one address run one after another. So when many of a warp's entries share a cell, as
 * in sorted data or a crowded overflow bin, each lane sums that hot cell privately instead. */
#pragma once

#include "kernels/cuda/device/warp.cuh"

/* With this many copies of each cell, fixed point stays fast even if all entries share one. */
constexpr int ENOUGH_COPIES = 8;

struct HotCell {
    /* A new hot cell must have this many more lanes than the current one. Chance does not give such
     * a lead, and a change costs a global atomic. */
    static constexpr int LEAD = 10;

    uint32_t cell = NO_CELL;

    /* All lanes have the same cell. The vote proves that to the compiler, which would otherwise
     * guard every later vote against divergence. */
    __device__ bool is_set() const { return __any_sync(ALL_LANES, cell != NO_CELL); }

    /* Looks at one cell from each lane, and makes lane 0's the hot one if enough others share it.
     * Calls release() before it gives up the previous hot cell. */
    template <typename Release>
    __device__ void watch(uint32_t own, Release release) {
        uint32_t rival = __shfl_sync(ALL_LANES, own, 0);
        int votes = __popc(__ballot_sync(ALL_LANES, own == rival));
        if (votes < LEAD || rival == cell ||
            votes < LEAD + __popc(__ballot_sync(ALL_LANES, own == cell)))
            return;
        if (is_set())
            release();
        cell = rival;
    }
};

/* A hot cell of doubles, in registers. */
struct HotSums : HotCell {
    double count = 0, sumw2 = 0;

    /* Sums the weights that go to the hot cell, and sets them to 0 in w. */
    template <int N, typename Weight, typename Sink>
    __device__ void absorb(const uint32_t (&cells)[N], Weight (&w)[N], const Sink &sink) {
        watch(cells[0], [&] { release(sink); });
        if (!is_set())
            return;
        EACH_ITEM if (cells[u] == cell) {
            double weight = w[u];
            count += weight;
            sumw2 += weight * weight;
            w[u] = 0;
        }
    }

    template <typename Sink>
    __device__ void release(const Sink &sink) {
        if (!is_set())
            return;
        count = warp_sum(count);
        sumw2 = warp_sum(sumw2);
        if (lane() == 0)
            sink.spill(cell, count, sumw2);
        __syncwarp();
        count = sumw2 = 0;
    }
};
