/* The commonest fills, specialised: contiguous floats or doubles on a few axes, and one weight.
 *
 * At the full memory rate a float entry leaves time for about 30 instructions, and the general
 * kernel spends half of them asking what kind of fill this is. Here the types and the number of
 * axes are template arguments, so the lookup's numbers are operands from constant memory, and the
 * next tile is loaded while this one is added. The lookup and the sinks are the same code. */
#pragma once

#include <algorithm>

#include "kernels/cuda/device/work.cuh"

/* Of a thread's entries. */
struct Count {
    uint32_t visible = 0, dropped = 0;
};

/* For lane l of a warp: the entries l, l + 32, l + 64 and so on, from its row. */
template <typename Stored, int APART = 1, typename T, int N>
__device__ void load_items(const hk_task_column &column, uint32_t row, T (&out)[N]) {
    const Stored *start = reinterpret_cast<const Stored *>(column.data) + size_t(row) * APART;
    EACH_ITEM out[u] = __ldg(start + u * 32 * APART);
}

/* The weight's column follows the axes, and the first mask follows that. */
template <int AXES>
__device__ const hk_task_column *columns_after(const Work &work) {
    return reinterpret_cast<const hk_task_column *>(&work.axis(AXES));
}

template <int AXES, typename Real>
struct FloatColumns {
    static constexpr int N_AXES = AXES;
    /* As many entries as keep about 64 bytes in flight for each thread, and no more than fit in its
     * registers. */
    template <typename Sink>
    static constexpr int ITEMS = std::min<int>(WEIGHTED<Sink> ? 4 : 16, 64 / (AXES * sizeof(Real)));

    template <int N>
    struct Items {
        Real x[AXES][N];

        __device__ void load(const Work &work, uint32_t row) {
#pragma unroll
            for (int a = 0; a < AXES; a++)
                load_items<Real>(work.axis(a).column, row, x[a]);
        }

        __device__ bool is_kept(const Work &, int) const {
            return true;
        }

        __device__ void find(const Work &work, int a, uint32_t (&index)[N], bool (&visible)[N]) {
            locate(work.axis(a), work.shared, x[a], index);
            EACH_ITEM visible[u] &= index[u] - 1 < work.axis(a).nbins;
        }
    };
};

template <typename Columns, typename Sink, int N>
struct Entries {
    using Weight = typename Sink::Weight;
    typename Columns::template Items<N> items;
    Weight w[N];

    __device__ void load(const Work &work, uint32_t row) {
        items.load(work, row);
        if constexpr (WEIGHTED<Sink>)
            load_items<Weight>(*columns_after<Columns::N_AXES>(work), row, w);
    }

    /* Calls reload() as soon as the registers are free for the next entries. */
    template <typename Reload>
    __device__ void add(const Work &work, Sink &sink, bool present, Count &count, Reload reload) {
        uint32_t cells[N];
        bool visible[N];
        EACH_ITEM visible[u] = true;
#pragma unroll
        for (int a = 0; a < Columns::N_AXES; a++) {
            uint32_t index[N];
            items.find(work, a, index, visible);
            EACH_ITEM cells[u] = a ? cells[u] * work.axis(a).extent + index[u] : index[u];
        }
        Weight weights[N];
        EACH_ITEM {
            bool kept = items.is_kept(work, u);
            count.dropped += present & !kept;
            kept &= present;
            if constexpr (WEIGHTED<Sink>) {
                count.visible += kept & visible[u];
                weights[u] = kept ? w[u] : 0;
            } else {
                cells[u] = kept ? cells[u] : sink.waste();
            }
        }
        reload();
        if constexpr (WEIGHTED<Sink>)
            sink.add(cells, weights);
        else
            sink.add(cells);
    }
};

template <typename Columns, typename Sink>
__global__ void __launch_bounds__(HK_THREADS, 1) dense(const __grid_constant__ hk_batch batch) {
    constexpr int N = Columns::template ITEMS<Sink>;
    const Work work(only_task(batch));
    for (int a = 0; a < Columns::N_AXES; a++)
        share_tables(work.axis(a));
    Sink sink(work);
    __syncthreads();

    Count count;
    const uint32_t whole = work.stop - (work.stop - work.first) % (32 * N);
    uint32_t row = work.first + warp() * (32 * N);
    Entries<Columns, Sink, N> tile;
    if (row < whole)
        tile.load(work, row + lane());
    while (row < whole) {
        row += HK_THREADS * N;
        tile.add(work, sink, true, count, [&] {
            if (row < whole)
                tile.load(work, row + lane());
        });
    }

    /* What is left is less than a warp's tile, so the block takes it with one entry a thread. */
    if (whole + threadIdx.x - lane() < work.stop) {
        bool present = whole + threadIdx.x < work.stop;
        Entries<Columns, Sink, 1> last;
        last.load(work, present ? whole + threadIdx.x : whole);
        last.add(work, sink, present, count, [] {});
    }
    count.visible += sink.finish();
    work.tally(0, count.visible, (threadIdx.x ? 0 : work.stop - work.first) - count.dropped);
    work.add_tally();
}

/* The dense kernel with this sink, for up to AXES axes. */
template <typename Sink, int AXES>
const void *dense_kernel(hk_kernel k) {
    if constexpr (AXES > 1)
        if (k.n_axes < AXES)
            return dense_kernel<Sink, AXES - 1>(k);
    return k.n_axes != AXES ? nullptr
           : k.x_size == 4  ? address_of(dense<FloatColumns<AXES, float>, Sink>)
           : k.x_size == 8  ? address_of(dense<FloatColumns<AXES, double>, Sink>)
                            : nullptr;
}
