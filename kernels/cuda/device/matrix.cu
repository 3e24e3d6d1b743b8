/* Weights that are the columns of a row-major matrix, such as an event's PDF variations.
 *
 * Idea: a warp reads each 32 rows in memory order. Its lanes then hold other entries than their
 * own, and fetch the cells from the lanes that found them. They also hold different weights, so
 * they add to different slots, and need few copies of the bins. */
#include "kernels/cuda/device/general.cuh"
#include "kernels/cuda/device/global.cuh"
#include "kernels/cuda/device/limbs.cuh"

/* Of element number `position` among 32 rows. */
struct MatrixPlace {
    unsigned row, k;

    __device__ MatrixPlace(unsigned position, unsigned n_weights) {
        row = __float2uint_rz(__fdividef(position + 0.5f, n_weights));
        k = position - row * n_weights;
    }
};

struct WeightMatrix {
    template <typename Stored, typename Weight>
    static __device__ void load(const Tile &tile, unsigned round, MatrixPlace at, Weight (&w)[N]) {
        const hk_task &task = tile.work.task;
        const uint32_t stride = hk_weights_of(&task)->stride, last = tile.stop - 1 - tile.first;
        const char *start = hk_weights_of(&task)->data + uint64_t(tile.first) * stride;
        auto address = [&](uint32_t row, uint32_t k) {
            return reinterpret_cast<const Stored *>(start +
                                                    (row * stride + k * uint32_t(sizeof(Stored))));
        };
        if (!tile.is_full()) {
            EACH_ITEM w[u] = __ldg(address(min(at.row + u * 32, last), at.k));
            return;
        }
        const char *own = reinterpret_cast<const char *>(address(at.row, at.k));
        EACH_ITEM w[u] =
            __ldcs(reinterpret_cast<const Stored *>(own + uint64_t(stride) * (u * 32)));
        /* The next round's weights, of which each lane asks for N. */
        bool ends = round + 1 == task.n_weights;
        const MatrixPlace next((ends ? 0 : round + 1) * 32 + lane() % 4 * N, task.n_weights);
        if (ends && !tile.is_next_full())
            return;
        prefetch(address(ends * tile.step() + lane() / 4 * 32 + next.row, next.k));
    }

    template <typename Sink>
    static __device__ void add(Sink &sink, const Tile &tile, const uint32_t (&found)[N],
                               unsigned live) {
        const hk_task &task = tile.work.task;
        const bool all = __all_sync(ALL_LANES, live == ALL_ITEMS);
#pragma unroll 1
        for (unsigned round = 0; round < task.n_weights; round++) {
            const MatrixPlace at(round * 32 + lane(), task.n_weights);
            typename Sink::Weight w[N];
            if (sizeof *w == sizeof(float) || hk_weights_of(&task)->size == sizeof(float))
                load<float>(tile, round, at, w);
            else
                load<double>(tile, round, at, w);
            sink.select(at.k, at.row);
            uint32_t cells[N];
            EACH_ITEM cells[u] = __shfl_sync(ALL_LANES, found[u], at.row);
            if (!all)
                drop_dead(w, __shfl_sync(ALL_LANES, live, at.row));
            sink.add(cells, w);
        }
    }
};

const void *hk_matrix_kernel(hk_kernel k) {
    return k.loop != HK_MATRIX ? nullptr
           : k.sink == HK_TO_LIMBS && k.w_size == 4
               ? address_of(general<Limbs<float, false>, WeightMatrix>)
           : k.sink == HK_TO_LIMBS && k.w_size == 8
               ? address_of(general<Limbs<double, false>, WeightMatrix>)
           : k.sink == HK_TO_GLOBAL && k.w_size == 8
               ? address_of(general<GlobalCells, WeightMatrix>)
               : nullptr;
}
