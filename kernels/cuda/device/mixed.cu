/* The loop of dense.cuh, for a mask, integers, narrow types and columns of categories.
 *
 * Only the number of axes is a template argument. That still puts every column's description at a
 * known place in constant memory, where asking for its type costs next to nothing. */
#include "kernels/cuda/device/convert.cuh"
#include "kernels/cuda/device/counts.cuh"
#include "kernels/cuda/device/dense.cuh"
#include "kernels/cuda/device/limbs.cuh"

template <int AXES>
struct MixedColumns {
    static constexpr int N_AXES = AXES;
    template <typename Sink>
    static constexpr int ITEMS = WEIGHTED<Sink> || AXES > 2 ? 4
                                 : AXES == 2                ? 8
                                                            : 12;

    template <int N>
    struct Items {
        uint32_t raw[AXES][N], mask_bytes[N] = {};

        static __device__ const hk_task_column &mask(const Work &work) {
            return columns_after<AXES>(work)[1];
        }

        /* Of a category of eight bytes it takes the low four. */
        __device__ void load(const Work &work, uint32_t row) {
#pragma unroll
            for (int a = 0; a < AXES; a++) {
                const hk_task_column &column = work.axis(a).column;
                if (column.size == 4)
                    load_items<uint32_t>(column, row, raw[a]);
                else if (column.size == 8)
                    load_items<uint32_t, 2>(column, row, raw[a]);
                else if (column.size == 2)
                    load_items<uint16_t>(column, row, raw[a]);
                else
                    load_items<uint8_t>(column, row, raw[a]);
            }
            if (work.task.n_masks)
                load_items<uint8_t>(mask(work), row, mask_bytes);
        }

        __device__ bool is_kept(const Work &work, int item) const {
            return (mask_bytes[item] != 0) == (work.task.n_masks && mask(work).type == HIST_BOOL);
        }

        __device__ void find(const Work &work, int a, uint32_t (&index)[N], bool (&visible)[N]) {
            const hk_task_axis &axis = work.axis(a);
            const bool edges = axis.method == HK_BY_F32;
            if (edges) {
                float x[N];
                EACH_ITEM x[u] = __uint_as_float(raw[a][u]);
                if (axis.column.type != HIST_F32)
                    convert_native(axis.column.type, axis.column.size, raw[a], x);
                locate(axis, work.shared, x, index);
            } else {
                EACH_ITEM index[u] = raw[a][u];
                if (axis.column.size < 4)
                    convert_native(axis.column.type, axis.column.size, raw[a], index);
                rank_low_words(axis.categories.ranks, index);
            }
            EACH_ITEM visible[u] &= index[u] - edges < axis.nbins;
        }
    };
};

template <typename Sink, int AXES = HK_MIXED_AXES>
static const void *kernel_for(unsigned n_axes) {
    if constexpr (AXES > 1)
        if (n_axes < AXES)
            return kernel_for<Sink, AXES - 1>(n_axes);
    return n_axes == AXES ? address_of(dense<MixedColumns<AXES>, Sink>) : nullptr;
}

const void *hk_mixed_kernel(hk_kernel k) {
    return k.loop != HK_MIXED || k.x_size              ? nullptr
           : k.sink == HK_TO_COUNTERS && k.w_size == 0 ? kernel_for<Counters>(k.n_axes)
           : k.sink == HK_TO_LIMBS && k.w_size == 4    ? kernel_for<Limbs<float>>(k.n_axes)
           : k.sink == HK_TO_LIMBS && k.w_size == 8    ? kernel_for<Limbs<double>>(k.n_axes)
                                                       : nullptr;
}
