/* Weights that are the columns of a row-major matrix, such as an event's PDF variations.
 *
 * Idea: a warp reads each 32 rows in memory order. Its lanes then hold other entries than their
 * own, and fetch the cells from the lanes that found them. They also hold different weights, so
 * they add to different slots, and need few copies of the bins. */
#include "kernels/cuda/device/general.cuh"
#include "kernels/cuda/device/global.cuh"
#include "kernels/cuda/device/limbs.cuh"

/* One instruction, where the compiler would make a chain of two for each. */
__device__ inline const char *step_by(const char *start, int rows, int stride) {
    asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(start) : "r"(rows), "r"(stride));
    return start;
}

struct WeightMatrix {
    /* Enough to divide exactly any position among 32 rows by the number of weights. */
    static constexpr int DIVIDER_BITS = 22;
    uint32_t divider;

    __device__ WeightMatrix(const hk_task &task)
        : divider(afresh((1U << DIVIDER_BITS) / task.n_weights + 1)) {}

    /* `start` is the lane's weight in the first 32 rows, of which it has `row`. */
    template <typename Stored, typename Weight>
    static __device__ void load(const Tile &tile, const char *start, unsigned row, Weight (&w)[N]) {
        const uint32_t stride = hk_weights_of(&tile.work.task)->stride;
        auto at = [&](int rows) {
            return reinterpret_cast<const Stored *>(step_by(start, rows, stride));
        };
        if (tile.is_full())
            EACH_ITEM w[u] = __ldcs(at(u * 32));
        else
            EACH_ITEM w[u] = __ldg(at(min(u * 32, int(tile.stop - 1 - tile.first - row))));
    }

    template <typename Sink>
    __device__ void add(Sink &sink, const Tile &tile, const uint32_t (&found)[N],
                        unsigned live) const {
        const hk_task &task = tile.work.task;
        const hk_task_column &matrix = *hk_weights_of(&task);
        const uint32_t stride = matrix.stride, size = matrix.size, n = task.n_weights;
        const bool all = __all_sync(ALL_LANES, live == ALL_ITEMS);
        const char *corner = matrix.data + uint64_t(tile.first) * stride;
        /* Four lanes prefetch the weights that follow those of one item. */
        const uint32_t share = lane() / 4 * 32 * stride + lane() % 4 * N * size;
        const uint32_t lead = share + (32 - lane()) * size;
#pragma unroll 1
        for (unsigned position = lane(), left = n; left--; position += 32) {
            const unsigned row = position * divider >> DIVIDER_BITS, k = position - row * n;
            const char *start = corner + (row * stride + k * size);
            typename Sink::Weight w[N];
            if (sizeof *w == sizeof(float) || size == sizeof(float))
                load<float>(tile, start, row, w);
            else
                load<double>(tile, start, row, w);
            if (left ? tile.is_full() : tile.is_next_full())
                prefetch(left ? start + lead : corner + (tile.step() * stride + share));
            sink.select(k, row);
            uint32_t cells[N];
            EACH_ITEM cells[u] = __shfl_sync(ALL_LANES, found[u], row);
            if (!all)
                drop_dead(w, __shfl_sync(ALL_LANES, live, row));
            sink.add(cells, w);
        }
    }
};

const void *hk_matrix_kernel(hk_kernel k) {
    return k.loop != HK_MATRIX ? nullptr
           : k.sink == HK_TO_LIMBS && k.w_size == 4
               ? address_of(general<Limbs<float, false>, HK_WIDE_THREADS, WeightMatrix>)
           : k.sink == HK_TO_LIMBS && k.w_size == 8
               ? address_of(general<Limbs<double, false>, HK_WIDE_THREADS, WeightMatrix>)
           : k.sink == HK_TO_GLOBAL && k.w_size == 8
               ? address_of(general<GlobalCells, HK_WIDE_THREADS, WeightMatrix>)
               : nullptr;
}
