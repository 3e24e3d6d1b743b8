/* One block's view of its task. */
#pragma once

#include "kernels/cuda/device/locate.cuh"

struct Work {
    const hk_batch &batch;
    const hk_task &task;
    uint32_t first, stop; /* rows */
    uint32_t shared;      /* the address of shared memory */

    /* Blocks take contiguous ranges, so sorted input keeps each on the same bin for long. */
    __device__ Work(const hk_batch &all, unsigned number) : batch(all), task(all.tasks[number]) {
        uint32_t tiles = (task.n + HK_WARP_TILE - 1) / HK_WARP_TILE;
        uint32_t each = max((tiles + gridDim.x - 1) / gridDim.x * HK_WARP_TILE, HK_BLOCK_ROWS);
        shared = pinned(__cvta_generic_to_shared(shared_memory));
        first = blockIdx.x * each;
        stop = min(first + each, task.n);
    }

    __device__ const hk_task_axis &axis(unsigned a) const {
        return batch.axes[task.first_axis + a];
    }
    __device__ const hk_weight &weight(unsigned k) const {
        return batch.weights[task.first_weight + k];
    }
    __device__ const hk_column &mask(unsigned m) const { return batch.masks[task.first_mask + m]; }

    __device__ uint32_t n_cells() const { return task.local_cells * task.n_weights; }
    __device__ uint32_t n_slots() const { return n_cells() * task.copies; }

    /* The address of this lane's copy of cell 0. With 32 copies, lanes never meet in one bank. */
    __device__ uint32_t lane_address(uint32_t slot_size) const {
        return pinned(shared + task.bins_at * 16 + (lane() & (task.copies - 1)) * slot_size);
    }

    template <typename T>
    __device__ T *bins() const {
        return reinterpret_cast<T *>(shared_memory + task.bins_at * 16);
    }

    __device__ void clear_words(uint32_t n) const {
        for (uint32_t i = threadIdx.x; i < n; i += blockDim.x)
            bins<uint32_t>()[i] = 0;
    }

    /* Ends a block, given each thread's entries. */
    __device__ void add_tally(uint32_t nentries, uint32_t nfills) const {
        __shared__ uint32_t totals[2];
        if (threadIdx.x < 2)
            totals[threadIdx.x] = 0;
        __syncthreads();
        nentries = warp_sum(task.in_flow ? 0 : nentries);
        nfills = warp_sum(nfills);
        if (lane() < 2)
            atomicAdd(&totals[lane()], lane() ? nfills : nentries);
        __syncthreads();
        if (threadIdx.x < 2)
            atomicAdd(reinterpret_cast<unsigned long long *>(task.tally) + threadIdx.x,
                      1ULL * totals[threadIdx.x] * task.n_weights);
    }

    /* The histogram's cell for one of the block's. */
    __device__ hk_cell *global_cell(uint32_t local, bool &visible) const {
        uint32_t cell = 0;
#pragma unroll 1
        for (unsigned a = task.n_axes; a-- > 0;) {
            uint32_t index = local % axis(a).extent;
            local /= axis(a).extent;
            cell += index * axis(a).stride;
            visible &= !is_flow(axis(a), index);
        }
        return task.cells + cell + weight(local).cell;
    }

    /* Adds the block's cells to the histogram. part(cell, copy, second) reads a count or a sumw2.
     * Neighbouring threads take the two halves of a cell, so that their atomics coalesce.
     * Returns this thread's share of the visible counts. */
    template <typename Part>
    __device__ double flush(Part part) const {
        double visible_counts = 0;
        uint32_t copies = task.copies;
        for (uint32_t i = threadIdx.x; i < 2 * n_cells(); i += blockDim.x) {
            uint32_t cell = i / 2, second = i % 2;
            double sum = 0;
            for (uint32_t copy = cell; copy < cell + copies; copy++)
                sum += part(cell, copy & (copies - 1), second);
            if (sum == 0)
                continue;
            bool visible = !second;
            atomicAdd(&global_cell(cell, visible)->count + second, sum);
            visible_counts += visible ? sum : 0;
        }
        return visible_counts;
    }
};
