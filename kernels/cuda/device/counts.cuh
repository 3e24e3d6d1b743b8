/* Unweighted entries in shared memory: one native 32-bit atomic each. A task has at most 2^31
 * entries, so no counter overflows. */
#pragma once

#include "kernels/cuda/device/work.cuh"

struct SharedCounts {
    static constexpr bool WEIGHTED = false;
    const Work &work;
    uint32_t start, step; /* of this lane's counters, in bytes */

    __device__ SharedCounts(const Work &block)
        : work(block), start(block.lane_address(HK_COUNTER_SIZE)),
          step(pinned(block.task.copies * HK_COUNTER_SIZE)) {
        work.clear_words(work.n_slots());
    }

    /* `all` promises that no item is NO_CELL. */
    template <int N>
    __device__ void add(const uint32_t (&cells)[N], bool all) const {
        if (all)
            EACH_ITEM count(cells[u]);
        else
            EACH_ITEM if (cells[u] != NO_CELL) count(cells[u]);
    }

    __device__ void count(uint32_t cell) const {
        asm volatile("red.shared.add.u32 [%0], 1;" ::"r"(start + cell * step));
    }

    /* Returns this thread's share of the visible entries, which is cheaper to count here. */
    __device__ uint32_t finish() {
        __syncthreads();
        const uint32_t *counters = work.bins<uint32_t>();
        return work.flush([=](uint32_t cell, uint32_t copy, bool) {
            return counters[cell * work.task.copies + copy];
        });
    }
};
