/* The fill kernel: one loop for any number of axes, column types, masks and weights.
 *
 * It is not specialised for them. Every thread of a block takes the same branches, and takes each
 * once for HK_ITEMS entries, so they cost little beside the memory traffic. Only the place that
 * sums go to, and whether there are offsets, are template arguments. */
#include "kernels/cuda/counts.cuh"
#include "kernels/cuda/global.cuh"
#include "kernels/cuda/weights.cuh"

/* Returns a bit for each item that is in a flow bin, if the sink needs them. */
template <typename Sink, bool JAGGED>
__device__ unsigned find_cells(const Work &work, const Tile<JAGGED> &tile,
                               uint32_t (&cells)[HK_ITEMS]) {
    unsigned outside = 0;
    EACH_ITEM cells[u] = 0;
#pragma unroll 1
    for (unsigned a = 0; a < work.task.n_axes; a++) {
        const hk_task_axis &axis = work.axis(a);
        uint32_t index[HK_ITEMS];
        locate(axis, tile, index);
        EACH_ITEM cells[u] += index[u] * axis.local_stride;
        if constexpr (Sink::WEIGHTED)
            EACH_ITEM if (is_flow(axis, index[u])) outside |= 1U << u;
    }
    return outside;
}

/* Step `round` of reading a row-major matrix of weights in memory order. Lanes then hold other
 * entries than their own, and fetch the cells from the lanes that found them. */
template <typename Stored, bool JAGGED>
__device__ unsigned load_interleaved(const Work &work, const Tile<JAGGED> &tile, unsigned round,
                                     uint32_t (&cells)[HK_ITEMS], double (&w)[HK_ITEMS]) {
    const hk_column &matrix = work.weight(0).column;
    unsigned n = work.task.n_weights, position = round * 32 + lane();
    unsigned owner = __float2uint_rz((position + 0.5f) * __frcp_rn(n)), k = position - owner * n;
    const char *start = matrix.data + k * sizeof(Stored);
    if (tile.is_full()) {
        start += (tile.first + owner) * matrix.stride;
        EACH_ITEM w[u] = __ldcs(reinterpret_cast<const Stored *>(start + u * 32 * matrix.stride));
    } else {
        EACH_ITEM w[u] = __ldg(reinterpret_cast<const Stored *>(
            start + tile.held(tile.first + u * 32 + owner) * matrix.stride));
    }
    EACH_ITEM cells[u] = __shfl_sync(ALL_LANES, cells[u], owner);
    return k;
}

template <typename Sink, bool JAGGED>
__device__ void add_weights(const Work &work, Sink &sink, const Tile<JAGGED> &tile,
                            const uint32_t (&found)[HK_ITEMS]) {
#pragma unroll 1
    for (unsigned round = 0; round < work.task.n_weights; round++) {
        const hk_weight &weight = work.weight(round);
        uint32_t cells[HK_ITEMS];
        double w[HK_ITEMS];
        unsigned k = round;
        EACH_ITEM cells[u] = found[u];
        if (!weight.column.data)
            EACH_ITEM w[u] = weight.constant;
        else if (!work.task.interleaved)
            tile.load(weight.column, w);
        else if (weight.column.type == HIST_F32)
            k = load_interleaved<float>(work, tile, round, cells, w);
        else
            k = load_interleaved<double>(work, tile, round, cells, w);
        uint32_t shift = sink.cell_of_weight(k);
        if (shift)
            EACH_ITEM cells[u] += cells[u] == NO_CELL ? 0 : shift;
        sink.add(cells, w);
    }
}

__device__ void add_tally(const Work &work, uint32_t nentries, uint32_t nfills) {
    __shared__ uint32_t totals[2];
    if (threadIdx.x < 2)
        totals[threadIdx.x] = 0;
    __syncthreads();
    nentries = warp_sum(work.task.in_flow ? 0 : nentries);
    nfills = warp_sum(nfills);
    if (lane() < 2)
        atomicAdd(&totals[lane()], lane() ? nfills : nentries);
    __syncthreads();
    if (threadIdx.x < 2)
        atomicAdd(reinterpret_cast<unsigned long long *>(work.task.tally) + threadIdx.x,
                  1ULL * totals[threadIdx.x] * work.task.n_weights);
}

template <typename Sink, bool JAGGED>
__global__ void __launch_bounds__(HK_THREADS, 1) fill(const __grid_constant__ hk_batch batch) {
    const Work work(batch);
    if (work.first >= work.stop)
        return;
    for (unsigned a = 0; a < work.task.n_axes; a++)
        share_tables(work.axis(a));
    Sink sink(work);
    __syncthreads();

    uint32_t nentries = 0, nfills = 0;
    for (uint32_t first = work.first + threadIdx.x / 32 * HK_WARP_TILE; first < work.stop;
         first += HK_BLOCK_TILE) {
        const Tile<JAGGED> tile(work.task, first, work.stop);
        unsigned live = tile.live();
#pragma unroll 1
        for (unsigned m = 0; m < work.task.n_masks; m++)
            live &= tile.kept_by(work.mask(m));
        uint32_t cells[HK_ITEMS];
        unsigned outside = find_cells<Sink>(work, tile, cells);
        nfills += __popc(live);
        if constexpr (Sink::WEIGHTED) {
            nentries += __popc(live & ~outside);
            if (live != ALL_ITEMS)
                EACH_ITEM cells[u] = live >> u & 1 ? cells[u] : NO_CELL;
            add_weights(work, sink, tile, cells);
        } else {
            sink.add(cells, live);
        }
    }
    nentries += sink.finish();
    add_tally(work, nentries, nfills);
}

template <typename Sink>
static const void *kernel_for(bool jagged) {
    return reinterpret_cast<const void *>(jagged ? fill<Sink, true> : fill<Sink, false>);
}

const void *hk_fill_kernel(hk_sink sink, bool jagged) {
    return sink == HK_SHARED_COUNTS    ? kernel_for<SharedCounts>(jagged)
           : sink == HK_SHARED_WEIGHTS ? kernel_for<SharedWeights>(jagged)
                                       : kernel_for<GlobalCells>(jagged);
}
