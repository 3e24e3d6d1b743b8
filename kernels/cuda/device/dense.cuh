/* The commonest fills, specialised: contiguous floats or doubles on a few axes, and one weight.
 *
 * Idea: at the full memory rate a float entry leaves time for about 30 instructions, and the
 * general kernel spends half of them asking what kind of fill this is. Here the types and the
 * number of axes are template arguments, so the lookup's numbers are operands from constant memory,
 * and the next tile is loaded while this one is added. The lookup and the sinks are the general
 * kernel's, so the same bounds hold. */
#pragma once

#include <algorithm>

#include "kernels/cuda/device/work.cuh"

/* How many of a thread's entries were in visible bins, and how many were masked. */
struct Count {
    uint32_t visible = 0, dropped = 0;
};

/* Loads the entries row, row + 32, row + 64 and so on. Each is APART elements of Stored wide. */
template <typename Stored, int APART = 1, typename T, int N>
__device__ void load_items(const hk_task_column &column, uint32_t row, T (&out)[N]) {
    const Stored *start = reinterpret_cast<const Stored *>(column.data) + size_t(row) * APART;
    EACH_ITEM out[u] = __ldcs(start + u * 32 * APART);
}

/* The weight's column follows the axes, and the first mask follows that. */
template <int AXES>
__device__ const hk_task_column *columns_after(const Work &work) {
    return reinterpret_cast<const hk_task_column *>(&work.axis(AXES));
}

template <int AXES, typename Real>
struct FloatColumns {
    static constexpr int N_AXES = AXES;
    static constexpr bool MASKED = false;
    /* As many entries as keep about 64 bytes in flight for each thread, and no more than fit in its
     * registers. */
    template <typename Sink>
    static constexpr int ITEMS = !WEIGHTED<Sink> ? 64 / (AXES * sizeof(Real))
                                 : AXES * sizeof(Real) + sizeof(typename Sink::Weight) == 8
                                     ? 8
                                     : std::min<int>(4, 64 / (AXES * sizeof(Real)));
    using Raw = Real;

    template <int N>
    static __device__ void load(const hk_task_column &column, uint32_t row, Real (&x)[N]) {
        load_items<Real>(column, row, x);
    }

    static __device__ uint32_t first_visible(const hk_task_axis &) { return 1; }

    template <int N>
    static __device__ void find(const Work &work, const hk_task_axis &axis, Real (&x)[N],
                                uint32_t (&index)[N]) {
        locate(axis, work.shared, x, index);
    }
};

/* A thread's entries, which are loaded a round ahead. */
template <typename Columns, typename Sink, int N>
struct Entries {
    using Weight = typename Sink::Weight;
    static constexpr int AXES = Columns::N_AXES;
    /* Where the coordinates take many registers, the weights are not loaded a round ahead, but
     * while the cells are found. They then take no registers during the previous round's adds. */
    static constexpr bool LATE =
        WEIGHTED<Sink> && N * (AXES * sizeof(typename Columns::Raw) + sizeof(Weight)) > 32;
    typename Columns::Raw raw[AXES][N];
    uint32_t mask_bytes[N];
    Weight w[N];

    static __device__ bool has_mask(const Work &work) {
        return Columns::MASKED && work.task.n_masks;
    }

    __device__ void load_weights_and_mask(const Work &work, uint32_t row) {
        if constexpr (WEIGHTED<Sink>)
            load_items<Weight>(columns_after<AXES>(work)[0], row, w);
        if (has_mask(work))
            load_items<uint8_t>(columns_after<AXES>(work)[1], row, mask_bytes);
    }

    __device__ void load(const Work &work, uint32_t row) {
#pragma unroll
        for (int a = 0; a < AXES; a++)
            Columns::load(work.axis(a).column, row, raw[a]);
        if constexpr (!LATE)
            load_weights_and_mask(work, row);
    }

    /* Returns a bit for each item that is in a flow bin, unless the sink counts those itself. */
    __device__ unsigned find_cells(const Work &work, uint32_t (&cells)[N]) {
        unsigned outside = 0;
#pragma unroll
        for (int a = 0; a < AXES; a++) {
            const hk_task_axis &axis = work.axis(a);
            uint32_t index[N];
            Columns::find(work, axis, raw[a], index);
            EACH_ITEM cells[u] = a ? cells[u] * axis.extent + index[u] : index[u];
            if constexpr (WEIGHTED<Sink>)
                EACH_ITEM set_bit_if_past(outside, u, index[u] - Columns::first_visible(axis),
                                          axis.nbins);
        }
        return outside;
    }

    /* Makes the items for which is_dropped(item) holds add nothing, and returns a bit for each. */
    template <typename Test>
    __device__ unsigned drop(const Sink &sink, uint32_t (&cells)[N], Test is_dropped) {
        unsigned dropped = 0;
        EACH_ITEM if (is_dropped(u)) {
            dropped |= 1U << u;
            if constexpr (WEIGHTED<Sink>)
                w[u] = 0;
            else
                cells[u] = sink.discard_cell();
        }
        return dropped;
    }

    /* Adds the entries, or nothing for a lane that is not `present`. Calls reload() as soon as the
     * registers are free for the next ones. */
    template <typename Reload>
    __device__ void add(const Work &work, Sink &sink, uint32_t row, bool present, Count &count,
                        Reload reload) {
        if constexpr (LATE)
            load_weights_and_mask(work, row);
        uint32_t cells[N];
        unsigned hidden = find_cells(work, cells);
        if (!present) {
            hidden = drop(sink, cells, [](int) { return true; });
        } else if (has_mask(work)) {
            const bool inverted = columns_after<AXES>(work)[1].type == HIST_NOT_BOOL;
            unsigned dropped = drop(sink, cells, [&](int u) { return !mask_bytes[u] != inverted; });
            count.dropped += __popc(dropped);
            hidden |= dropped;
        }
        if constexpr (WEIGHTED<Sink>) {
            count.visible += N - __popc(hidden);
            Weight weights[N];
            EACH_ITEM weights[u] = w[u];
            reload();
            sink.add(cells, weights);
        } else {
            reload();
            sink.add(cells);
        }
    }
};

template <typename Columns, typename Sink>
__global__ void __launch_bounds__(HK_THREADS, 1)
    dense(const __grid_constant__ hk_short_batch batch) {
    constexpr int N = Columns::template ITEMS<Sink>;
    const Work work(batch.task);
    for (int a = 0; a < Columns::N_AXES; a++)
        share_tables(work.axis(a));
    Sink sink(work);
    __syncthreads();

    Count count;
    const uint32_t rows = work.stop - work.first;
    const uint32_t whole = rows <= HK_FEW_ROWS ? work.first : work.stop - rows % (32 * N);
    uint32_t row = in_register(work.first + warp() * (32 * N) + lane());
    Entries<Columns, Sink, N> tile;
    bool more = __any_sync(ALL_LANES, row < whole);
    if (more)
        tile.load(work, row);
    while (more)
        tile.add(work, sink, row, true, count, [&] {
            row += HK_THREADS * N;
            more = __any_sync(ALL_LANES, row < whole);
            if (more)
                tile.load(work, row);
        });

        /* The rows that fill no whole tile go one to a thread. */
#pragma unroll 1
    for (uint32_t first = whole + warp() * 32; first < work.stop; first += HK_THREADS) {
        bool present = first + lane() < work.stop;
        Entries<Columns, Sink, 1> last;
        row = present ? first + lane() : first;
        last.load(work, row);
        last.add(work, sink, row, present, count, [] {});
    }
    count.visible += sink.finish();
    work.tally(count.visible, (threadIdx.x ? 0 : rows) - count.dropped);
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
