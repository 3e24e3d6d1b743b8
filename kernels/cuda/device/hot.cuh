/* Atomics on one address run one after another. So when many of a warp's entries share a cell, as
 * in sorted data or a crowded overflow bin, its lanes sum that cell in registers instead. */
#pragma once

#include "kernels/cuda/device/warp.cuh"

struct HotCell {
    /* Lanes by which a cell must beat the current one. Chance does not reach this, and a change
     * costs a global atomic. */
    static constexpr int LEAD = 10;

    uint32_t cell = NO_CELL;
    double count = 0, sumw2 = 0;

    /* Takes the hot cell's entries out of `cells`. */
    template <int N, typename Sink>
    __device__ void absorb(uint32_t (&cells)[N], const double (&w)[N], const Sink &sink) {
        uint32_t rival = __shfl_sync(ALL_LANES, cells[0], 0);
        int votes = __popc(__ballot_sync(ALL_LANES, cells[0] == rival));
        if (votes >= LEAD && rival != cell && rival != NO_CELL &&
            (cell == NO_CELL ||
             votes >= LEAD + __popc(__ballot_sync(ALL_LANES, cells[0] == cell)))) {
            release(sink);
            cell = rival;
        }
        if (cell == NO_CELL)
            return;
        EACH_ITEM if (cells[u] == cell) {
            count += w[u];
            sumw2 += w[u] * w[u];
            cells[u] = NO_CELL;
        }
    }

    template <typename Sink>
    __device__ void release(const Sink &sink) {
        if (cell == NO_CELL)
            return;
        count = warp_sum(count);
        sumw2 = warp_sum(sumw2);
        if (lane() == 0)
            sink.spill(cell, count, sumw2);
        count = sumw2 = 0;
    }
};
