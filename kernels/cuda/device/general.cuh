/* The general fill kernel: one loop for any number of axes, column types and masks.
 *
 * Idea: every thread of a block takes the same branches, and takes each once for HK_ITEMS entries,
 * so they cost little beside the memory traffic. Only the sink is a template argument, and it sets
 * the accuracy. */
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

template <typename Sink>
__device__ void add_weighted(Sink &sink, const Tile &tile, const uint32_t (&cells)[N],
                             unsigned live) {
    const bool all = __all_sync(ALL_LANES, live == ALL_ITEMS);
    typename Sink::Weight w[N];
    tile.weigh(w);
    if (!all)
        EACH_ITEM w[u] = if_bit<typename Sink::Weight>(live, u, w[u], 0);
    if constexpr (Sink::VALUED) {
        double values[N];
        tile.load(hk_weights_of(&tile.work.task)[-1], values);
        sink.add(cells, w, values);
    } else {
        sink.add(cells, w);
    }
}

/* THREADS must be what threads_for() in plan/plan.c launches it with. */
template <typename Sink, int THREADS = HK_THREADS>
__global__ void __launch_bounds__(THREADS, 1) general(const __grid_constant__ hk_batch batch) {
    const Work work(*hk_task_of(&batch, blockIdx.y));
    if (work.is_idle())
        return;
    for (unsigned a = 0; a < work.task.n_axes; a++)
        share_tables(work.axis(a));
    Sink sink(work);
    __syncthreads();

    uint32_t nentries = 0, nfills = 0;
    for (Tile tile(work); !tile.is_empty(); tile.next()) {
        uint32_t live = tile.open(), cells[N];
        unsigned outside = find_cells(tile, WEIGHTED<Sink>, cells);
        nfills += __popc(live);
        if constexpr (WEIGHTED<Sink>) {
            nentries += __popc(live & ~outside);
            add_weighted(sink, tile, cells, live);
        } else {
            sink.add(cells, live);
        }
    }
    nentries += sink.finish();
    work.tally(nentries, nfills);
    work.add_tally();
}
