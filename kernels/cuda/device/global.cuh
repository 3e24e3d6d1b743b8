/* The sink for a histogram too large for shared memory, when sorting into parts does not pay:
 * double atomics on the histogram itself.
 *
 * Idea: L2 serves one 32-byte sector at a time, so two neighbouring lanes add one entry's w and w^2
 * together. Busy cells would still queue there. But they tend to be met first, so they claim the
 * lines of a small cache in shared memory, which never evicts.
 *
 * Bound: every sum is a plain sum of doubles. */
#pragma once

#include "kernels/cuda/device/hot.cuh"
#include "kernels/cuda/device/work.cuh"

struct GlobalCells {
    using Weight = double;
    static constexpr bool VALUED = false;
    const Work &work;
    HotSums hot;

    __device__ GlobalCells(const Work &block) : work(block) {
        work.clear_words(n_lines() * HK_CACHE_SLOT_SIZE / 4);
    }

    __device__ hk_cell *cells() const {
        return static_cast<hk_cell *>(work.task.cells) + work.task.first_cell;
    }
    __device__ uint32_t n_lines() const { return work.task.n_slots; }
    __device__ hk_cell *lines() const { return work.bins<hk_cell>(); }
    /* For each line, 1 more than the cell that owns it, or 0 if it is free. */
    __device__ uint32_t *owners() const {
        return reinterpret_cast<uint32_t *>(lines() + n_lines());
    }

    __device__ void spill(uint32_t cell, double count, double sumw2) const {
        add_to_cell(&cells()[cell], count, sumw2);
    }

    /* Adds w to the cell's line of the cache. False if another cell owns that line. */
    __device__ bool cached(uint32_t cell, double w) const {
        uint32_t line = hk_home_slot(cell, n_lines());
        uint32_t owner = atomicCAS(&owners()[line], 0, cell + 1);
        if (owner && owner != cell + 1)
            return false;
        add_to_cell(&lines()[line], w, w * w);
        return true;
    }

    __device__ void add_in_pairs(uint32_t cell, double w) const {
        uint32_t other_cell = __shfl_xor_sync(ALL_LANES, cell, 1);
        double other_w = __shfl_xor_sync(ALL_LANES, w, 1);
        unsigned odd = lane() % 2;
        for (unsigned turn = 0; turn < 2; turn++) {
            uint32_t to = turn == odd ? cell : other_cell;
            double value = turn == odd ? w : other_w;
            if (value != 0)
                atomicAdd(&cells()[to].count + odd, odd ? value * value : value);
        }
    }

    template <int N>
    __device__ void add(const uint32_t (&found)[N], double (&w)[N]) {
        hot.absorb(found, w, *this);
        EACH_ITEM if (w[u] != 0 && cached(found[u], w[u])) w[u] = 0;
        EACH_ITEM add_in_pairs(found[u], w[u]);
    }

    __device__ uint32_t finish() {
        hot.release(*this);
        __syncthreads();
        for (uint32_t line = threadIdx.x; line < n_lines(); line += blockDim.x)
            if (owners()[line])
                spill(owners()[line] - 1, lines()[line].count, lines()[line].sumw2);
        return 0;
    }
};
