/* Entries of one constant weight in shared memory: one native 32-bit atomic each. A task has at
 * most 2^31 entries, so no counter overflows. */
#pragma once

#include "kernels/cuda/device/work.cuh"

struct Counters {
    using Weight = Unweighted;
    static constexpr bool VALUED = false;
    const Work &work;
    Slots slots;

    __device__ Counters(const Work &block) : work(block), slots(block, HK_COUNTER_SIZE) { clear(); }
    __device__ void clear() const { work.clear_words(work.task.n_slots); }

    /* An extra cell that is never read. Counting masked entries there is cheaper than a branch. */
    __device__ uint32_t discard_cell() const { return work.task.local_cells; }

    template <int N>
    __device__ void add(const uint32_t (&cells)[N]) const {
        EACH_ITEM asm volatile("red.shared.add.u32 [%0], 1;" ::"r"(slots[cells[u]]));
    }

    /* `live` has a bit for each item. */
    template <int N>
    __device__ void add(uint32_t (&cells)[N], unsigned live) const {
        const uint32_t dead = discard_cell();
        if (!__all_sync(ALL_LANES, live == (1U << N) - 1))
            EACH_ITEM cells[u] = live >> u & 1 ? cells[u] : dead;
        add(cells);
    }

    /* Returns this thread's share of the visible entries, which is cheaper to count here. */
    __device__ uint32_t finish() {
        __syncthreads();
        const uint32_t *counters = work.bins<uint32_t>();
        return work.flush<EITHER>(
            [=](uint32_t, uint32_t slot, uint32_t, bool) { return counters[slot]; });
    }
};
