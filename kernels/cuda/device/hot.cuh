/* Atomics on one address run one after another. So when many of a warp's entries share a cell, as
 * in sorted data or a crowded overflow bin, each lane sums that cell by itself instead. */
#pragma once

#include "kernels/cuda/device/warp.cuh"

struct HotCell {
    /* Lanes by which a cell must beat the current one. Chance does not reach this, and a change
     * costs a global atomic. */
    static constexpr int LEAD = 10;

    uint32_t cell = NO_CELL;

    /* All lanes agree. The vote shows that to the compiler, which else guards every later one. */
    __device__ bool is_set() const { return __any_sync(ALL_LANES, cell != NO_CELL); }

    /* Takes one cell from each lane. Calls release() before it gives up a hot cell. */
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

    /* Takes the hot cell's weights, and leaves zeros. */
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
