/* The general fill kernel: one loop for any number of axes, column types, masks and weights.
 *
 * Every thread of a block takes the same branches, and takes each once for HK_ITEMS entries, so
 * they cost little beside the memory traffic. Only the sink, which is the place that sums go to,
 * and whether there are offsets, are template arguments. */
#include "kernels/cuda/device/counts.cuh"
#include "kernels/cuda/device/global.cuh"
#include "kernels/cuda/device/tile.cuh"
#include "kernels/cuda/device/weights.cuh"

/* Returns a bit for each item that is in a flow bin, if the sink needs them. */
template <typename Sink, bool JAGGED>
__device__ unsigned find_cells(const Work &work, const Tile<JAGGED> &tile, uint32_t (&cells)[N]) {
    unsigned outside = 0;
    EACH_ITEM cells[u] = 0;
#pragma unroll 1
    for (unsigned a = 0; a < work.task.n_axes; a++) {
        const hk_task_axis &axis = work.axis(a);
        uint32_t index[N];
        load_and_locate(axis, work.shared, tile, index);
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
                                     uint32_t (&cells)[N], double (&w)[N]) {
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

/* Prefetches the weights of the next round into L2, so that they arrive while this round's are
 * added. Each lane asks for N of them. */
template <bool JAGGED>
__device__ void prefetch_weights(const Work &work, const Tile<JAGGED> &tile, unsigned round) {
    bool last = round + 1 == work.task.n_weights;
    uint32_t first = tile.first + (last ? blockDim.x * N : 0), next = last ? 0 : round + 1;
    const hk_column &column = work.weight(work.task.interleaved ? 0 : next).column;
    if (JAGGED || !column.data || first + HK_WARP_TILE > tile.stop)
        return;
    uint32_t size = column.type == HIST_F64 ? 8 : 4;
    const char *at = work.task.interleaved ? hk_element(&column, first + lane() / 4 * 32) +
                                                 (next * 32 + lane() % 4 * N) * size
                                           : hk_element(&column, first + lane() * N);
    prefetch(at);
}

template <typename Sink, bool JAGGED>
__device__ void add_weights(const Work &work, Sink &sink, const Tile<JAGGED> &tile,
                            const uint32_t (&found)[N], bool all) {
#pragma unroll 1
    for (unsigned round = 0; round < work.task.n_weights; round++) {
        const hk_weight &weight = work.weight(round);
        uint32_t cells[N];
        double w[N];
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
        prefetch_weights(work, tile, round);
        uint32_t shift = sink.cell_of_weight(k);
        EACH_ITEM cells[u] += all || cells[u] != NO_CELL ? shift : 0;
        sink.add(cells, w, all);
    }
}

template <typename Sink, bool JAGGED>
__global__ void __launch_bounds__(HK_THREADS, 1) fill(const __grid_constant__ hk_batch batch) {
    const Work work(batch, blockIdx.y);
    if (work.first >= work.stop)
        return;
    for (unsigned a = 0; a < work.task.n_axes; a++)
        share_tables(work.axis(a));
    Sink sink(work);
    __syncthreads();

    uint32_t nentries = 0, nfills = 0;
    for (uint32_t first = work.first + warp() * HK_WARP_TILE; first < work.stop;
         first += HK_THREADS * N) {
        const Tile<JAGGED> tile(work.task, first, work.stop);
        unsigned live = tile.live();
#pragma unroll 1
        for (unsigned m = 0; m < work.task.n_masks; m++)
            live &= tile.kept_by(work.mask(m));
        uint32_t cells[N];
        unsigned outside = find_cells<Sink>(work, tile, cells);
        nfills += __popc(live);
        bool all = __all_sync(ALL_LANES, live == ALL_ITEMS);
        if (!all)
            EACH_ITEM cells[u] = live >> u & 1 ? cells[u] : NO_CELL;
        if constexpr (Sink::WEIGHTED) {
            nentries += __popc(live & ~outside);
            add_weights(work, sink, tile, cells, all);
        } else {
            sink.add(cells, all);
        }
    }
    nentries += sink.finish();
    work.add_tally(nentries, nfills);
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
