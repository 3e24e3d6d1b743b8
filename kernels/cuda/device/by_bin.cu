/* Fills of many weights and regions, into few enough cells for a block to count in shared memory.
 *
 * Idea: such a fill has an add for every four bytes read, or several with regions, and no atomics
 * keep up with that. So a block first sorts its entries by cell. Each warp then walks along the
 * sorted entries, with its lanes on the weights of a row and the sums of every region in registers.
 * It touches the histogram only where the cell changes, and reads a row once for all regions.
 *
 * Bound: every sum is a plain sum of doubles. */
#include "kernels/cuda/device/run_sums.cuh"

constexpr int WARPS = HK_BY_BIN_THREADS / 32;

/* Each warp takes an equal share of the sorted entries. */
template <typename Sums>
__device__ void walk(Sums sums) {
    const Runs &runs = sums.runs;
    const uint32_t n_cells = sums.task.local_cells, n = uniform(runs.ends[n_cells - 1]);
    uint32_t position = n * warp() / WARPS;
    const uint32_t stop = n * (warp() + 1) / WARPS;
    for (uint32_t cell = runs.cell_at(position, n_cells); position < stop; cell++) {
        const uint32_t end = uniform(min(runs.ends[cell], stop));
        if (end <= position)
            continue;
        sums.start(cell);
#pragma unroll 1
        for (uint32_t at = position; at < end; at += sums.step())
            sums.add(at, end);
        sums.finish(position, end);
        position = end;
    }
}

/* Adds the weights from `first` up to `stop`. With one region, a warp reads all of a row's at once,
 * so that no sector is fetched twice. */
template <bool SEVERAL, typename Stored>
__device__ void add_weights(const hk_task &task, const Runs &runs, uint32_t first, uint32_t stop) {
    const uint32_t n = stop - first;
    if constexpr (SEVERAL) {
#pragma unroll 1
        for (; first < stop; first += 32)
            walk(EightRegions<Stored>(task, runs, first, min(stop - first, 32)));
    } else if (std::is_same_v<Stored, Constant> || n <= 32) {
        walk(OneRegion<Stored, 1>(task, runs, first, n));
    } else if (n <= 64) {
        walk(OneRegion<Stored, 2>(task, runs, first, n));
    } else {
        walk(OneRegion<Stored, 4>(task, runs, first, n));
    }
}

/* Leaves out the entries of events whose weights come in another launch. */
__device__ inline void keep_to_events(Work &work, const hk_variations &shared) {
    const hk_task &task = work.task;
    auto start_of = [&](uint32_t event) {
        const int64_t row =
            read_any_integer(element(task.offsets, event), task.offsets.type) - task.first_offset;
        return uint32_t(min(max(row, int64_t(0)), int64_t(task.n)));
    };
    work.first = uniform(max(work.first, start_of(shared.first_event)));
    work.stop = uniform(min(work.stop, start_of(shared.stop_event)));
}

template <bool SEVERAL>
__global__ void __launch_bounds__(HK_BY_BIN_THREADS, 2)
    by_bin(const __grid_constant__ hk_batch batch) {
    const hk_variations &shared = *reinterpret_cast<const hk_variations *>(batch.words);
    /* Blocks that read the same rows run together, so that all but one find them in L2. */
    const uint32_t number = blockIdx.y * gridDim.x + blockIdx.x, in_task = number / gridDim.y;
    Work work(*hk_task_of(&batch, number % gridDim.y), in_task / shared.n_groups);
    const hk_task &task = work.task;
    const hk_task_column &weights = *hk_weights_of(&task);
    if (weights.layout == HK_BY_EVENT)
        keep_to_events(work, shared);
    if (work.is_idle())
        return;
    for (unsigned a = 0; a < task.n_axes; a++)
        share_tables(work.axis(a));
    work.clear_words(task.local_cells);
    __syncthreads();

    const Runs runs(work);
    sort_entries<SEVERAL>(work, shared, runs);
    const uint32_t first = in_task % shared.n_groups * shared.group_weights;
    const uint32_t stop = min(first + shared.group_weights, uint32_t(task.n_weights));
    if (first == 0)
        work.add_tally();
    if (weights.layout == HK_CONSTANT)
        add_weights<SEVERAL, Constant>(task, runs, first, stop);
    else if (weights.type == HIST_F32)
        add_weights<SEVERAL, float>(task, runs, first, stop);
    else if (weights.type == HIST_F64)
        add_weights<SEVERAL, double>(task, runs, first, stop);
    else
        add_weights<SEVERAL, uint8_t>(task, runs, first, stop);
}

const void *hk_by_bin_kernel(hk_kernel k) {
    return k.loop != HK_BY_BIN || k.w_size ? nullptr
           : k.sink == HK_TO_REGISTERS     ? address_of(by_bin<false>)
           : k.sink == HK_TO_REGIONS       ? address_of(by_bin<true>)
                                           : nullptr;
}
