/* The second pass over a large histogram: blocks add the parts that sorter.cuh has sorted, each
 * with the sink of a small histogram.
 *
 * Idea: the parts are laid end to end and every block takes an equal stretch, so a part with many
 * entries is shared by many blocks. A part has one run of entries in the record of each tile, and a
 * few lanes add each run. */
#pragma once

#include "kernels/cuda/device/work.cuh"

/* A vector that one instruction loads, or two. */
template <typename T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Vector {
    T items[N];
};

template <typename T, int N>
__device__ void load_vector(const char *array, uint32_t at, T (&out)[N]) {
    const Vector<T, N> vector = *reinterpret_cast<const Vector<T, N> *>(array + at * sizeof(T));
    EACH_ITEM out[u] = vector.items[u];
}

template <typename Sink>
struct PartReader {
    using Weight = typename Sink::Weight;
    static constexpr int N = WEIGHTED<Sink> ? 4 : 8;
    static constexpr uint32_t LONG_STEPS = 12;
    static constexpr unsigned W_SIZE = WEIGHTED<Sink> ? sizeof(Weight) * (1 + Sink::VALUED) : 0;

    /* Adds those of the N items from `at` on that are in the run [run.x, run.y). `at` is a multiple
     * of N. Calls ahead() while the loads are in flight. */
    template <typename Ahead>
    static __device__ void add(const Work &work, Sink &sink, const char *keys, uint32_t at,
                               uint2 run, Ahead ahead) {
        const char *weights = keys + HK_BLOCK_TILE * sizeof(uint16_t);
        uint16_t narrow[N] = {};
        uint32_t cells[N];
        Weight w[N] = {};
        double values[N] = {};
        if (at < run.y) {
            load_vector(keys, at, narrow);
            if constexpr (WEIGHTED<Sink>)
                load_vector(weights, at, w);
            if constexpr (Sink::VALUED)
                load_vector(weights + HK_BLOCK_TILE * sizeof(Weight), at, values);
        }
        ahead();
        EACH_ITEM {
            bool live = at - run.x + u < run.y - run.x;
            if constexpr (WEIGHTED<Sink>) {
                /* Items outside the run add 0, each lane to a different cell to avoid
                 * collisions. */
                cells[u] = live ? narrow[u] : min(lane(), work.task.local_cells - 1);
                w[u] = live ? w[u] : 0;
            } else {
                cells[u] = live ? narrow[u] : sink.discard_cell();
            }
        }
        if constexpr (Sink::VALUED)
            sink.add(cells, w, values);
        else if constexpr (WEIGHTED<Sink>)
            sink.add(cells, w);
        else
            sink.add(cells);
    }

    static __device__ const char *record(const hk_task &task, uint32_t tile) {
        return task.scratch + HK_TOTALS_SIZE + size_t(tile) * hk_record_size(task.n_parts, W_SIZE);
    }

    static __device__ void prefetch_items(const char *keys, uint32_t at) {
        prefetch(keys + at * sizeof(uint16_t));
        if constexpr (WEIGHTED<Sink>)
            prefetch(keys + HK_BLOCK_TILE * sizeof(uint16_t) + at * sizeof(Weight));
    }

    /* Each group of `lanes` lanes adds its run. Each step prefetches for the following one. After
     * the last, that is the start of the `next` run, which lies `step` tiles further on. */
    static __device__ void add_runs(const Work &work, Sink &sink, uint32_t lanes, uint32_t tile,
                                    uint2 run, uint32_t step, uint2 next) {
        const hk_task &task = work.task;
        const char *keys = record(task, tile) + hk_starts_size(task.n_parts);
        const uint32_t own = (lane() & (lanes - 1)) * N;
        for (uint32_t at = run.x / N * N + own; __any_sync(ALL_LANES, at < run.y); at += lanes * N)
            add(work, sink, keys, at, run, [&] {
                bool more = at - own + lanes * N < run.y;
                uint32_t then = more ? at + lanes * N : next.x / N * N + own;
                if (then < (more ? run.y : next.y))
                    prefetch_items(keys + (more ? 0 : step * hk_record_size(task.n_parts, W_SIZE)),
                                   then);
            });
    }

    /* Gives each run enough lanes to finish a usual one in two to four steps. Runs that would take
     * more than LONG_STEPS, as in sorted input, then get the whole warp, one after another. */
    static __device__ void add_tiles(const Work &work, Sink &sink, uint32_t first, uint32_t stop,
                                     uint32_t usual_run) {
        const uint32_t lanes = 1U << (31 - __clz(min(max(usual_run / (2 * N), 4), 32)));
        const uint32_t step = blockDim.x / lanes, own = lane() & (lanes - 1);
        auto run_in = [&](uint32_t tile) {
            const uint16_t *starts =
                reinterpret_cast<const uint16_t *>(record(work.task, tile)) + work.part;
            return tile < stop ? uint2{__ldg(starts), __ldg(starts + 1)} : uint2{};
        };
        uint32_t tile = first + threadIdx.x / lanes;
        for (uint2 next = run_in(tile); __any_sync(ALL_LANES, tile < stop); tile += step) {
            const uint2 run = next;
            next = run_in(tile + step);
            const bool is_long = run.y - run.x > LONG_STEPS * lanes * N;
            uint32_t longs = __ballot_sync(ALL_LANES, is_long && own == 0);
            for (int from = -1;; from = __ffs(longs) - 1, longs &= longs - 1) {
                auto chosen = [&](uint32_t x) {
                    return __shfl_sync(ALL_LANES, x, from < 0 ? lane() : from);
                };
                const uint2 span = {chosen(run.x), chosen(run.y)};
                add_runs(work, sink, from < 0 ? lanes : 32, chosen(tile),
                         from < 0 && is_long ? uint2{} : span, step, from < 0 ? next : uint2{});
                if (!longs)
                    break;
            }
        }
    }
};

/* The cost of a part: its entries, plus its cells, which must be cleared and added. */
__device__ inline uint32_t length_of(const hk_task &task, uint32_t part) {
    uint32_t total =
        part < task.n_parts ? __ldg(reinterpret_cast<const uint32_t *>(task.scratch) + part) : 0;
    return total ? total + task.local_cells : 0;
}

template <typename Sink>
__global__ void __launch_bounds__(HK_THREADS, 1) by_part(const __grid_constant__ hk_batch batch) {
    Work work(only_task(batch));
    const hk_task &task = work.task;
    work.first = 0; /* the sink samples its weights from the whole task */
    work.stop = task.n;
    Sink sink(work);

    uint32_t all = 0, before = 0, part = 0;
    for (uint32_t p = lane(); p < task.n_parts; p += 32)
        all += length_of(task, p);
    all = warp_sum(all);
    const uint32_t from = uint64_t(all) * blockIdx.x / gridDim.x;
    const uint32_t to = uint64_t(all) * (blockIdx.x + 1) / gridDim.x;
    for (; from < to; part += 32) {
        uint32_t length = warp_sum(length_of(task, part + lane()));
        if (before + length > from)
            break;
        before += length;
    }
    for (uint32_t length; from < to && before < to; before += length, part++) {
        length = length_of(task, part);
        if (!length || before + length <= from)
            continue;
        uint32_t first = uint64_t(task.n_tiles) * (max(from, before) - before) / length;
        uint32_t stop = uint64_t(task.n_tiles) * min(to - before, length) / length;
        work.part = part;
        __syncthreads();
        PartReader<Sink>::add_tiles(work, sink, first, stop,
                                    (length - task.local_cells) / task.n_tiles);
        sink.finish();
        __syncthreads();
        if (before + length < to)
            sink.clear();
    }
}
