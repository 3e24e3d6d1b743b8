/* One block's view of its task.
 *
 * A sink is where a block adds. It has
 * - Weight, the type in which it takes weights: float, double or Unweighted;
 * - a constructor, which prepares its shared memory, and clear(), which does so again;
 * - add(cells, w), which ignores a weight of 0 and may overwrite w; add(cells, live) if it only
 *   counts; or add(cells, w, values) if VALUED. Every cell is valid, and the whole warp calls it;
 * - finish(), which adds the block's sums to the histogram. */
#pragma once

#include <type_traits>

#include "kernels/cuda/device/digits.cuh"
#include "kernels/cuda/device/locate.cuh"

template <typename Sink>
constexpr bool WEIGHTED = !std::is_same_v<typename Sink::Weight, Unweighted>;

/* The block's nentries and nfills. */
static __shared__ uint32_t block_tally[2];

/* Whether the histogram's cells are exact sums. With EITHER, the task says so at run time. */
enum Cells { PLAIN, EXACT, EITHER };

/* Where one of a block's local cells is in the histogram. */
struct Place {
    uint32_t cell;
    bool visible = true;

    /* `part` is the part that the block is adding (see sorter.cuh), or negative. */
    __device__ Place(const hk_task &task, int part, uint32_t local) : cell(task.first_cell) {
        if (part >= 0)
            local = (local / HK_PART_RUN * task.n_parts + part) * HK_PART_RUN + local % HK_PART_RUN;
        if (task.direct) {
            cell += local;
            return;
        }
#pragma unroll 1
        for (unsigned a = task.n_axes; a-- > 0;) {
            const hk_task_axis &axis = hk_axes_of(&task)[a];
            uint32_t index = local % axis.extent;
            local /= axis.extent;
            cell += index * axis.stride;
            visible &= !is_flow(axis, index);
        }
    }

    /* Adds to its count (0) or its sumw2 (1). */
    template <Cells KIND>
    __device__ void add(const hk_task &task, int sum, double x) const {
        const bool needed = x != 0;
        if (KIND == EXACT || (KIND == EITHER && task.cell_type == HK_EXACT_CELL))
            return needed ? add_exactly(task, cell, sum, x) : void();
        x *= sum ? task.counted * task.counted : task.counted;
        if (needed)
            atomicAdd(&static_cast<hk_cell *>(task.cells)[cell].count + sum, x);
    }
};

struct Work {
    const hk_task &task;
    uint32_t first, stop; /* rows */
    uint32_t shared;      /* the address of shared memory */
    int part = -1;

    __device__ Work(const hk_task &its_task, uint32_t block = blockIdx.x)
        : task(its_task), first(min(uint64_t(block) * task.block_rows, uint64_t(task.n))),
          stop(min(first + task.block_rows, task.n)),
          shared(in_register(__cvta_generic_to_shared(shared_memory))) {
        if (threadIdx.x < 2)
            block_tally[threadIdx.x] = 0;
    }

    /* A launch has as many blocks as its largest task needs. */
    __device__ bool is_idle() const { return first >= stop; }

    __device__ const hk_task_axis &axis(unsigned a) const { return hk_axes_of(&task)[a]; }

    template <typename T>
    __device__ T *bins() const {
        return reinterpret_cast<T *>(shared_memory + task.bins_at);
    }

    __device__ void clear_words(uint32_t n) const {
        for (uint32_t i = threadIdx.x; i < n; i += blockDim.x)
            bins<uint32_t>()[i] = 0;
    }

    /* Adds straight to the histogram, bypassing the block's slots. */
    template <Cells KIND>
    __device__ void spill(uint32_t local, double count, double sumw2) const {
        const Place place(task, part, local);
#pragma unroll 1
        for (int sum = 0; sum < 2; sum++)
            place.add<KIND>(task, sum, sum ? sumw2 : count);
    }

    /* Adds each thread's counts of entries to the block's. The whole warp must call it. */
    __device__ void tally(uint32_t nentries, uint32_t nfills) const {
        nentries = warp_sum(nentries);
        nfills = warp_sum(nfills);
        if (lane() < 2)
            atomicAdd(&block_tally[lane()], lane() ? nfills : nentries);
    }

    /* Then adds the block's counts to the histogram's. The whole block must call it. */
    __device__ void add_tally() const {
        __syncthreads();
        const unsigned all = threadIdx.x;
        if (all == 1 || (all == 0 && !task.in_flow))
            atomicAdd(reinterpret_cast<unsigned long long *>(task.tally) + all,
                      1ULL * block_tally[all] * task.n_weights);
    }

    /* Adds the block's cells to the histogram. read(cell, slot, copy, sum) gives a count or a
     * sumw2. Neighbouring threads take the two halves of a cell, so that their atomics coalesce.
     * Returns this thread's share of the visible counts. */
    template <Cells KIND, typename Read>
    __device__ double flush(Read read) const {
        double visible_counts = 0;
        uint32_t copies = task.copies;
        for (uint32_t i = threadIdx.x; i < 2 * task.local_cells; i += blockDim.x) {
            uint32_t cell = i / 2, sum = i % 2, slot = cell * copies;
            double total = 0;
            for (uint32_t turn = cell; turn < cell + copies; turn++) {
                uint32_t copy = turn & (copies - 1);
                total += read(cell, slot + copy, copy, sum);
            }
            if (total == 0)
                continue;
            const Place place(task, part, cell);
            place.add<KIND>(task, sum, total);
            visible_counts += place.visible && !sum ? total : 0;
        }
        return visible_counts;
    }
};

/* For kernels that have one task. Its address is then a constant for the compiler. */
__device__ inline const hk_task &only_task(const hk_batch &batch) {
    return *reinterpret_cast<const hk_task *>(batch.words);
}

/* The addresses of a lane's slots. With 32 copies, no two lanes use the same bank. */
struct Slots {
    uint32_t start, step; /* in bytes */

    __device__ Slots(const Work &work, uint32_t size)
        : start(in_register(work.shared + work.task.bins_at +
                            (threadIdx.x & (work.task.copies - 1)) * size)),
          step(in_register(work.task.copies * size)) {}

    __device__ uint32_t operator[](uint32_t cell) const { return start + cell * step; }
};
