/* The commonest fills, specialised: contiguous floats or doubles on a few axes, and one weight.
 *
 * At the full memory rate a float entry leaves time for about 30 instructions, and the general
 * kernel spends half of them asking what kind of fill this is. Here the types and the number of
 * axes are template arguments, so the lookup's numbers are operands from constant memory, and the
 * next tile is loaded while this one is added. The lookup and the sinks are the same code. */
#include <algorithm>
#include <type_traits>

#include "kernels/cuda/device/counts.cuh"
#include "kernels/cuda/device/weights.cuh"

struct Unweighted {};

/* N entries for each lane of a warp: l, l + 32, l + 64 and so on. */
template <int AXES, typename Real, typename Weight, int N>
struct Entries {
    static constexpr bool WEIGHTED = !std::is_same_v<Weight, Unweighted>;
    Real x[AXES][N];
    Weight w[N];

    template <typename T>
    static __device__ void load(const hk_column &column, uint32_t row, T (&out)[N]) {
        const T *start = reinterpret_cast<const T *>(column.data) + row;
        EACH_ITEM out[u] = __ldg(start + u * 32);
    }

    __device__ void load(const hk_batch &batch, uint32_t row) {
#pragma unroll
        for (int a = 0; a < AXES; a++)
            load(batch.axes[a].column, row, x[a]);
        if constexpr (WEIGHTED)
            load(batch.weights[0].column, row, w);
    }

    /* Returns how many are visible, if the sink does not count them itself. */
    __device__ uint32_t find_cells(const Work &work, uint32_t (&cells)[N]) {
        bool visible[N];
#pragma unroll
        for (int a = 0; a < AXES; a++) {
            const hk_task_axis &axis = work.batch.axes[a];
            uint32_t index[N];
            locate(axis, work.shared, x[a], index);
            EACH_ITEM {
                cells[u] = a ? cells[u] * axis.extent + index[u] : index[u];
                visible[u] = (!a || visible[u]) & (index[u] - 1 < axis.nbins);
            }
        }
        uint32_t n = 0;
        if constexpr (WEIGHTED)
            EACH_ITEM n += visible[u];
        return n;
    }

    /* Calls reload() as soon as the registers are free for the next entries. */
    template <typename Sink, typename Reload>
    __device__ void add(Sink &sink, uint32_t (&cells)[N], bool all, Reload reload) {
        if constexpr (WEIGHTED) {
            double weights[N];
            EACH_ITEM weights[u] = w[u];
            reload();
            sink.add(cells, weights, all);
        } else {
            reload();
            sink.add(cells, all);
        }
    }
};

template <typename Weight>
using SinkFor = std::conditional_t<std::is_same_v<Weight, Unweighted>, SharedCounts, SharedWeights>;

/* As many entries as keep about 64 bytes in flight for each thread, and no more than fit in its
 * registers. */
template <int AXES, typename Real, typename Weight>
constexpr int ITEMS = std::min<int>(SinkFor<Weight>::WEIGHTED ? 4 : 16, 64 / (AXES * sizeof(Real)));

template <int AXES, typename Real, typename Weight>
__global__ void __launch_bounds__(HK_THREADS, 1) dense(const __grid_constant__ hk_batch batch) {
    constexpr int N = ITEMS<AXES, Real, Weight>;
    using Tile = Entries<AXES, Real, Weight, N>;
    const Work work(batch, 0);
    if (work.first >= work.stop)
        return;
    for (int a = 0; a < AXES; a++)
        share_tables(batch.axes[a]);
    SinkFor<Weight> sink(work);
    __syncthreads();

    uint32_t nentries = 0;
    const uint32_t whole = work.stop - (work.stop - work.first) % (32 * N);
    uint32_t row = work.first + warp() * (32 * N);
    Tile tile;
    if (row < whole)
        tile.load(batch, row + lane());
    while (row < whole) {
        uint32_t cells[N];
        nentries += tile.find_cells(work, cells);
        row += HK_THREADS * N;
        tile.add(sink, cells, true, [&] {
            if (row < whole)
                tile.load(batch, row + lane());
        });
    }

    /* What is left is less than a warp's tile, so the block takes it with one entry a thread. */
    if (whole + threadIdx.x - lane() < work.stop) {
        bool live = whole + threadIdx.x < work.stop;
        Entries<AXES, Real, Weight, 1> last;
        last.load(batch, live ? whole + threadIdx.x : whole);
        uint32_t cells[1];
        nentries += last.find_cells(work, cells) * live;
        cells[0] = live ? cells[0] : NO_CELL;
        last.add(sink, cells, false, [] {});
    }
    nentries += sink.finish();
    work.add_tally(nentries, threadIdx.x ? 0 : work.stop - work.first);
}

template <int AXES, typename Real>
static const void *kernel_for(unsigned w_size) {
    return reinterpret_cast<const void *>(w_size == 0   ? dense<AXES, Real, Unweighted>
                                          : w_size == 4 ? dense<AXES, Real, float>
                                                        : dense<AXES, Real, double>);
}

template <int AXES>
static const void *kernel_for(unsigned n_axes, unsigned x_size, unsigned w_size) {
    if constexpr (AXES < HK_DENSE_AXES)
        if (n_axes > AXES)
            return kernel_for<AXES + 1>(n_axes, x_size, w_size);
    return x_size == 4 ? kernel_for<AXES, float>(w_size) : kernel_for<AXES, double>(w_size);
}

const void *hk_dense_kernel(unsigned n_axes, unsigned x_size, unsigned w_size) {
    return kernel_for<1>(n_axes, x_size, w_size);
}
