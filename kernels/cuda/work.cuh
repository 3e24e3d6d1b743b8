/* One block's view of its task. */
#pragma once

#include "kernels/cuda/locate.cuh"

struct Work {
    const hk_batch &batch;
    const hk_task &task;
    uint32_t first, stop; /* rows */

    /* Blocks take contiguous ranges, so sorted input keeps each on the same bin for long. */
    __device__ Work(const hk_batch &all) : batch(all), task(all.tasks[blockIdx.y]) {
        uint32_t tiles = (task.n + HK_WARP_TILE - 1) / HK_WARP_TILE;
        uint32_t each = max((tiles + gridDim.x - 1) / gridDim.x, 32U) * HK_WARP_TILE;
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
    __device__ uint32_t n_slots() const { return n_cells() << task.copy_bits; }

    /* This lane's copy of a cell. With 32 copies, no two lanes ever meet in one bank. */
    __device__ uint32_t slot(uint32_t cell) const {
        return (cell << task.copy_bits) + (lane() & ((1U << task.copy_bits) - 1));
    }

    template <typename T>
    __device__ T *bins() const {
        return reinterpret_cast<T *>(shared_memory + task.bins_at * 16);
    }

    __device__ void clear_words(uint32_t n) const {
        for (uint32_t i = threadIdx.x; i < n; i += HK_THREADS)
            bins<uint32_t>()[i] = 0;
    }

    /* The histogram's cell for one of the block's. */
    __device__ hk_cell *global_cell(uint32_t local, bool &visible) const {
        uint32_t cell = 0;
        for (unsigned a = task.n_axes; a-- > 0;) {
            uint32_t index = local % axis(a).extent;
            local /= axis(a).extent;
            cell += index * axis(a).stride;
            visible &= !is_flow(axis(a), index);
        }
        return task.cells + cell + weight(local).cell;
    }

    /* Adds the block's cells to the histogram. part(slot, second) reads a count or a sumw2.
     * Neighbouring threads take the two halves of a cell, so that their atomics coalesce.
     * Returns this thread's share of the visible counts. */
    template <typename Part>
    __device__ double flush(Part part) const {
        double visible_counts = 0;
        uint32_t copies = 1U << task.copy_bits;
        for (uint32_t i = threadIdx.x; i < 2 * n_cells(); i += HK_THREADS) {
            uint32_t cell = i / 2, second = i % 2;
            double sum = 0;
            for (uint32_t copy = cell; copy < cell + copies; copy++)
                sum += part(cell * copies + (copy & (copies - 1)), second);
            if (sum == 0)
                continue;
            bool visible = !second;
            atomicAdd(&global_cell(cell, visible)->count + second, sum);
            visible_counts += visible ? sum : 0;
        }
        return visible_counts;
    }
};
