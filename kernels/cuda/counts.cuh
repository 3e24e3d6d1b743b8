/* Unweighted entries in shared memory: one native 32-bit atomic each. A task has at most 2^31
 * entries, so no counter overflows. */
#pragma once

#include "kernels/cuda/work.cuh"

struct SharedCounts {
    static constexpr bool WEIGHTED = false;
    const Work &work;

    __device__ SharedCounts(const Work &block) : work(block) { work.clear_words(work.n_slots()); }

    __device__ void add(const uint32_t (&cells)[HK_ITEMS], unsigned live) {
        uint32_t *mine = work.bins<uint32_t>() + work.slot(0);
        unsigned bits = work.task.copy_bits;
        if (live == ALL_ITEMS)
            EACH_ITEM atomicAdd(mine + (cells[u] << bits), 1);
        else
            EACH_ITEM if (live >> u & 1) atomicAdd(mine + (cells[u] << bits), 1);
    }

    /* Returns this thread's share of the visible entries, which is cheaper to count here. */
    __device__ uint32_t finish() {
        __syncthreads();
        const uint32_t *counters = work.bins<uint32_t>();
        return work.flush([=](uint32_t slot, bool) { return counters[slot]; });
    }
};
