/* The general fill kernel: one loop for any number of axes, column types, masks and weights.
 *
 * Every thread of a block takes the same branches, and takes each once for HK_ITEMS entries, so
 * they cost little beside the memory traffic. Only the sink and the order of the weights are
 * template arguments. */
#pragma once

#include "kernels/cuda/device/categories.cuh"

template <typename Real>
__device__ void load_and_locate(const hk_task_axis &axis, const Tile &tile, uint32_t (&index)[N]) {
    Real x[N];
    tile.load(axis.column, x);
    /* Doubles go in two halves, to fit the registers. */
    constexpr int AT_ONCE = N * sizeof(float) / sizeof(Real);
#pragma unroll
    for (int first = 0; first < N; first += AT_ONCE)
        locate(axis, tile.work.shared, reinterpret_cast<Real(&)[AT_ONCE]>(x[first]),
               reinterpret_cast<uint32_t(&)[AT_ONCE]>(index[first]));
}

/* With `find_outside`, returns a bit for each item that is in a flow bin. */
__device__ inline unsigned find_cells(const Tile &tile, bool find_outside, uint32_t (&cells)[N]) {
    unsigned outside = 0;
    const hk_task_axis &head = tile.work.axis(0);
    const bool joint = tile.work.task.n_axes && head.method == HK_BY_COMBINATION;
    EACH_ITEM cells[u] = 0;
    if (joint)
        from_joint_keys(head, tile, cells, [&](int64_t key) {
            return hk_rank(&head.categories.combinations, key) * head.local_stride;
        });
#pragma unroll 1
    for (unsigned a = joint ? head.categories.n_columns : 0; a < tile.work.task.n_axes; a++) {
        const hk_task_axis &axis = tile.work.axis(a);
        uint32_t index[N];
        if (axis.method == HK_BY_F32)
            load_and_locate<float>(axis, tile, index);
        else if (axis.method == HK_BY_F64)
            load_and_locate<double>(axis, tile, index);
        else
            rank_categories(axis, tile, index);
        EACH_ITEM cells[u] += index[u] * axis.local_stride;
        if (find_outside && axis.method < HK_BY_CATEGORY)
            EACH_ITEM set_bit_if_past(outside, u, index[u] - 1, axis.nbins);
    }
    return outside;
}

/* An entry that several regions keep is added once, to the layer for that set of regions. Returns
 * the items that any keeps. */
__device__ inline unsigned sort_into_regions(const Work &work, uint32_t kept, unsigned outside,
                                             uint32_t (&cells)[N]) {
#pragma unroll 1
    for (unsigned r = 0; r < work.task.n_regions; r++) {
        unsigned bits = kept >> 8 * r & ALL_ITEMS;
        work.tally(r, __popc(bits & ~outside), __popc(bits));
    }
    EACH_ITEM cells[u] += ((kept >> u & 0x01010101) * 0x01020408 >> 24) * work.task.local_cells;
    kept |= kept >> 16;
    return (kept | kept >> 8) & ALL_ITEMS;
}

template <typename Weight>
__device__ void drop_dead(Weight (&w)[N], unsigned live) {
    EACH_ITEM w[u] = if_bit<Weight>(live, u, w[u], 0);
}

/* Weights that are columns of their own. */
struct WeightColumns {
    __device__ WeightColumns(const hk_task &) {}

    /* With several, L2 has no room for the next tile of each. So each asks for the one after it. */
    static __device__ void prefetch_next(const Tile &tile, unsigned k) {
        const hk_task &task = tile.work.task;
        const bool last = k + 1 == task.n_weights;
        tile.ask_for(hk_weights_of(&task)[last ? 0 : k + 1], tile.first + (last ? tile.step() : 0));
    }

    template <typename Sink>
    __device__ void add(Sink &sink, const Tile &tile, const uint32_t (&cells)[N],
                        unsigned live) const {
        const hk_task &task = tile.work.task;
        const hk_task_column *columns = hk_weights_of(&task);
        const bool all = __all_sync(ALL_LANES, live == ALL_ITEMS), several = task.n_weights > 1;
#pragma unroll 1
        for (unsigned k = 0; k < task.n_weights; k++) {
            typename Sink::Weight w[N];
            if (columns[k].layout == HK_CONSTANT)
                EACH_ITEM w[u] = columns[k].constant;
            else
                tile.load(columns[k], w, !several);
            if (several) {
                prefetch_next(tile, k);
                sink.select(k, threadIdx.x);
            }
            if (!all)
                drop_dead(w, live);
            if constexpr (Sink::VALUED) {
                double values[N];
                tile.load(columns[-1], values, k == 0);
                sink.add(cells, w, values);
            } else {
                sink.add(cells, w);
            }
        }
    }
};

/* THREADS must be what the plan launches it with. */
template <typename Sink, int THREADS = HK_THREADS, typename Weights = WeightColumns>
__global__ void __launch_bounds__(THREADS, 1) general(const __grid_constant__ hk_batch batch) {
    const Work work(*hk_task_of(&batch, blockIdx.y));
    if (work.is_idle())
        return;
    for (unsigned a = 0; a < work.task.n_axes; a++)
        share_tables(work.axis(a));
    Sink sink(work);
    __syncthreads();

    const bool regions = work.task.n_regions > 1;
    const Weights weights(work.task);
    uint32_t nentries = 0, nfills = 0;
    for (Tile tile(work); !tile.is_empty(); tile.next()) {
        uint32_t live = tile.open(), cells[N];
        unsigned outside = find_cells(tile, WEIGHTED<Sink> || regions, cells);
        if (regions)
            live = sort_into_regions(work, live, outside, cells);
        nfills += __popc(live);
        if constexpr (WEIGHTED<Sink>) {
            nentries += __popc(live & ~outside);
            weights.add(sink, tile, cells, live);
        } else {
            sink.add(cells, live);
        }
    }
    nentries += sink.finish();
    if (!regions)
        work.tally(0, nentries, nfills);
    work.add_tally();
}
