/* The commonest fills, specialised: contiguous floats or doubles on a few axes, and one weight.
 *
 * At the full memory rate a float entry leaves time for about 30 instructions, and the general
 * kernel spends half of them asking what kind of fill this is. Here the types and the number of
 * axes are template arguments, so the lookup's numbers are operands from constant memory, and the
 * next tile is loaded while this one is added. The lookup and the sinks are the same code. */
#pragma once

#include <algorithm>

#include "kernels/cuda/device/work.cuh"

/* N entries for each lane of a warp: l, l + 32, l + 64 and so on. */
template <int AXES, typename Real, typename Sink, int N>
struct Entries {
    using Weight = typename Sink::Weight;
    Real x[AXES][N];
    Weight w[N];

    template <typename T>
    static __device__ void load(const hk_task_column &column, uint32_t row, T (&out)[N]) {
        const T *start = reinterpret_cast<const T *>(column.data) + row;
        EACH_ITEM out[u] = __ldg(start + u * 32);
    }

    /* The weight's column follows the axes. */
    __device__ void load(const Work &work, uint32_t row) {
#pragma unroll
        for (int a = 0; a < AXES; a++)
            load(work.axis(a).column, row, x[a]);
        if constexpr (WEIGHTED<Sink>)
            load(*reinterpret_cast<const hk_task_column *>(&work.axis(AXES)), row, w);
    }

    /* Returns how many are visible, if the sink does not count them itself. */
    __device__ uint32_t find_cells(const Work &work, uint32_t (&cells)[N]) {
        bool visible[N];
#pragma unroll
        for (int a = 0; a < AXES; a++) {
            const hk_task_axis &axis = work.axis(a);
            uint32_t index[N];
            locate(axis, work.shared, x[a], index);
            EACH_ITEM {
                cells[u] = a ? cells[u] * axis.extent + index[u] : index[u];
                visible[u] = (!a || visible[u]) & (index[u] - 1 < axis.nbins);
            }
        }
        uint32_t n = 0;
        if constexpr (WEIGHTED<Sink>)
            EACH_ITEM n += visible[u];
        return n;
    }

    /* Calls reload() as soon as the registers are free for the next entries. */
    template <typename Reload>
    __device__ void add(Sink &sink, uint32_t (&cells)[N], bool live, Reload reload) {
        if constexpr (WEIGHTED<Sink>) {
            Weight weights[N];
            EACH_ITEM weights[u] = live ? w[u] : 0;
            reload();
            sink.add(cells, weights);
        } else {
            reload();
            sink.add(cells, live ? UINT32_MAX : 0);
        }
    }
};

/* As many entries as keep about 64 bytes in flight for each thread, and no more than fit in its
 * registers. */
template <int AXES, typename Real, typename Sink>
constexpr int ITEMS = std::min<int>(WEIGHTED<Sink> ? 4 : 16, 64 / (AXES * sizeof(Real)));

template <int AXES, typename Real, typename Sink>
__global__ void __launch_bounds__(HK_THREADS, 1) dense(const __grid_constant__ hk_batch batch) {
    constexpr int N = ITEMS<AXES, Real, Sink>;
    const Work work(only_task(batch));
    for (int a = 0; a < AXES; a++)
        share_tables(work.axis(a));
    Sink sink(work);
    __syncthreads();

    uint32_t nentries = 0;
    const uint32_t whole = work.stop - (work.stop - work.first) % (32 * N);
    uint32_t row = work.first + warp() * (32 * N);
    Entries<AXES, Real, Sink, N> tile;
    if (row < whole)
        tile.load(work, row + lane());
    while (row < whole) {
        uint32_t cells[N];
        nentries += tile.find_cells(work, cells);
        row += HK_THREADS * N;
        tile.add(sink, cells, true, [&] {
            if (row < whole)
                tile.load(work, row + lane());
        });
    }

    /* What is left is less than a warp's tile, so the block takes it with one entry a thread. */
    if (whole + threadIdx.x - lane() < work.stop) {
        bool live = whole + threadIdx.x < work.stop;
        Entries<AXES, Real, Sink, 1> last;
        last.load(work, live ? whole + threadIdx.x : whole);
        uint32_t cells[1];
        nentries += last.find_cells(work, cells) * live;
        last.add(sink, cells, live, [] {});
    }
    nentries += sink.finish();
    work.tally(0, nentries, threadIdx.x ? 0 : work.stop - work.first);
    work.add_tally();
}

/* The dense kernel with this sink, for up to AXES axes. */
template <typename Sink, int AXES>
const void *dense_kernel(hk_kernel k) {
    if constexpr (AXES > 1)
        if (k.n_axes < AXES)
            return dense_kernel<Sink, AXES - 1>(k);
    return k.n_axes != AXES ? nullptr
           : k.x_size == 4  ? address_of(dense<AXES, float, Sink>)
           : k.x_size == 8  ? address_of(dense<AXES, double, Sink>)
                            : nullptr;
}
