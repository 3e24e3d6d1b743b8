/* The kernels for histograms too large for shared memory: the loops that feed sorter.cuh, and the
 * second pass for plain sums. */
#include "kernels/cuda/device/by_part.cuh"
#include "kernels/cuda/device/counts.cuh"
#include "kernels/cuda/device/dense.cuh"
#include "kernels/cuda/device/general.cuh"
#include "kernels/cuda/device/limbs.cuh"
#include "kernels/cuda/device/sorter.cuh"

/* Prefetches this tile's weights, and its coordinates after the first. */
__device__ inline void prefetch_other_columns(const Tile &tile) {
    for (unsigned a = 1; a < tile.work.task.n_axes; a++)
        tile.prefetch_tile(tile.work.axis(a).column, tile.first);
    tile.prefetch_tile(*hk_weights_of(&tile.work.task), tile.first);
}

template <unsigned W_SIZE>
__global__ void __launch_bounds__(HK_THREADS, 1) sort(const __grid_constant__ hk_batch batch) {
    const Work work(only_task(batch));
    for (unsigned a = 0; a < work.task.n_axes; a++)
        share_tables(work.axis(a));
    Sorter<W_SIZE> sorter(work);
    __syncthreads();

    uint32_t nentries = 0, nfills = 0;
    const uint32_t rounds = work.task.block_rows / HK_BLOCK_TILE;
    /* If L2 has no room for the whole next tile, only its first column is prefetched during the
     * sort, and the others when that tile starts. */
    const bool by_halves = W_SIZE >= sizeof(double) && !work.task.prefetch;
    Tile tile(work);
    for (uint32_t round = 0; round < rounds; round++, tile.next()) {
        uint32_t live = 0, cells[N] = {};
        typename Sorter<W_SIZE>::Weight w[N] = {};
        if (!tile.is_empty()) {
            if (by_halves)
                prefetch_other_columns(tile);
            live = tile.open();
            nentries += __popc(live & ~find_cells(tile, true, cells));
            nfills += __popc(live);
            if (W_SIZE)
                tile.weigh(w);
            if (by_halves)
                tile.prefetch_tile(work.axis(0).column, tile.first + tile.step());
        }
        sorter.sort(tile, round, cells, w, live);
    }
    sorter.finish();
    work.tally(nentries, nfills);
    work.add_tally();
}

/* A contiguous column of floats, for the warp's tile that starts at this row. */
__device__ inline void load_floats(const Tile &tile, const hk_task_column &column, uint32_t first,
                                   float (&out)[N]) {
    if (first + HK_WARP_TILE <= tile.stop)
        return load_items<float>(column, first + lane(), out);
    const float *data = reinterpret_cast<const float *>(column.data);
    const uint32_t row = not_hoisted(first + lane());
    EACH_ITEM out[u] = __ldg(data + tile.clamped(row + u * 32));
}

/* `sort`, specialised as in dense.cuh for contiguous floats. The whole block sorts at once, so no
 * other warp can hide a load's latency. Instead, the next coordinates are loaded into registers
 * during the sort, and the next weights into L2. */
template <unsigned W_SIZE, int AXES>
__global__ void __launch_bounds__(HK_THREADS, 1)
    sort_floats(const __grid_constant__ hk_short_batch batch) {
    const Work work(batch.task);
    for (int a = 0; a < AXES; a++)
        share_tables(work.axis(a));
    Sorter<W_SIZE> sorter(work);
    __syncthreads();

    Tile tile(work);
    Entries<FloatColumns<AXES, float>, Sorter<W_SIZE>, N> entries;
    auto load_coordinates = [&](uint32_t first) {
#pragma unroll
        for (int a = 0; a < AXES; a++)
            load_floats(tile, work.axis(a).column, first, entries.raw[a]);
    };
    load_coordinates(tile.first);
    uint32_t nentries = 0;
    for (uint32_t round = 0; round < work.task.block_rows / HK_BLOCK_TILE; round++) {
        const uint32_t next = tile.first + HK_BLOCK_TILE;
        uint32_t cells[N];
        float w[N] = {};
        if (W_SIZE) {
            load_floats(tile, *columns_after<AXES>(work), tile.first, w);
            tile.prefetch_tile(*columns_after<AXES>(work), next);
        }
        const unsigned live = tile.is_empty() ? 0 : tile.present();
        nentries += __popc(live & ~entries.find_cells(work, cells));
        load_coordinates(next);
        sorter.sort(tile, round, cells, w, live);
        tile.first = next;
    }
    sorter.finish();
    work.tally(nentries, threadIdx.x ? 0 : work.stop - work.first);
    work.add_tally();
}

template <unsigned W_SIZE>
static const void *sort_floats_kernel(hk_kernel k) {
    static_assert(HK_SORTED_AXES == 2);
    return k.n_axes == 1   ? address_of(sort_floats<W_SIZE, 1>)
           : k.n_axes == 2 ? address_of(sort_floats<W_SIZE, 2>)
                           : nullptr;
}

const void *hk_parts_kernel(hk_kernel k) {
    if (k.loop == HK_DENSE && k.sink == HK_TO_PARTS && k.x_size == 4)
        return k.w_size == 0   ? sort_floats_kernel<0>(k)
               : k.w_size == 4 ? sort_floats_kernel<4>(k)
                               : nullptr;
    if (k.loop == HK_GENERAL && k.sink == HK_TO_PARTS)
        return k.w_size == 0    ? address_of(sort<0>)
               : k.w_size == 4  ? address_of(sort<4>)
               : k.w_size == 8  ? address_of(sort<8>)
               : k.w_size == 16 ? address_of(sort<16>)
                                : nullptr;
    return k.loop != HK_BY_PART                        ? nullptr
           : k.sink == HK_TO_COUNTERS && k.w_size == 0 ? address_of(by_part<Counters>)
           : k.sink == HK_TO_LIMBS && k.w_size == 4    ? address_of(by_part<Limbs<float>>)
           : k.sink == HK_TO_LIMBS && k.w_size == 8    ? address_of(by_part<Limbs<double>>)
                                                       : nullptr;
}
