/* Lets dense.cuh's loop take a mask, integers, mixed types and categories.
 *
 * Idea: only the number of axes and the bytes kept of each entry are template arguments. That still
 * puts every column's description at a known place in constant memory, where asking for its type
 * costs next to nothing. */
#include "kernels/cuda/device/convert.cuh"
#include "kernels/cuda/device/counts.cuh"
#include "kernels/cuda/device/dense.cuh"
#include "kernels/cuda/device/global.cuh"
#include "kernels/cuda/device/limbs.cuh"

template <int AXES, typename Bits>
struct MixedColumns {
    static constexpr int N_AXES = AXES, WORDS = AXES * sizeof(Bits) / 4;
    static constexpr bool MASKED = true, WIDE = sizeof(Bits) == 8;
    /* As many items as fit in the registers. */
    template <typename Sink>
    static constexpr int ITEMS = std::max(4, !WEIGHTED<Sink> ? 16 - 4 * WORDS
                                             : sizeof(typename Sink::Weight) == sizeof(float)
                                                 ? 7 - WORDS
                                                 : 0);
    using Raw = Bits;

    /* If Raw has four bytes, a column of eight holds categories, whose low words are enough. */
    template <int N>
    static __device__ void load(const hk_task_column &column, uint32_t row, Raw (&raw)[N]) {
        if (column.size == 4)
            load_items<uint32_t>(column, row, raw);
        else if (column.size == 8)
            load_items<Raw, 8 / sizeof(Raw)>(column, row, raw);
        else if (column.size == 2)
            load_items<uint16_t>(column, row, raw);
        else
            load_items<uint8_t>(column, row, raw);
    }

    static __device__ uint32_t first_visible(const hk_task_axis &axis) {
        return axis.method < HK_BY_CATEGORY;
    }

    template <int N>
    static __device__ void find(const Work &work, const hk_task_axis &axis, Raw (&raw)[N],
                                uint32_t (&index)[N]) {
        const hk_task_column &column = axis.column;
        EACH_ITEM index[u] = raw[u];
        if (axis.method == HK_BY_F32) {
            float x[N];
            EACH_ITEM x[u] = __uint_as_float(index[u]);
            if (column.type != HIST_F32 && (!WIDE || column.size < 8))
                convert_native(column.type, column.size, index, x);
            else if constexpr (WIDE)
                if (column.size == 8)
                    convert_native(column.type, raw, x);
            return locate(axis, work.shared, x, index);
        }
        if constexpr (WIDE)
            if (axis.method == HK_BY_F64) {
                double x[N];
                convert_native(column.type, raw, x);
                return locate(axis, work.shared, x, index);
            }
        if (column.size < 4)
            convert_native(column.type, column.size, index, index);
        rank_low_words(axis.categories.ranks, index);
    }
};

/* The mixed kernel for up to AXES axes. */
template <typename Bits, int AXES>
static const void *mixed_kernel(hk_kernel k) {
    if constexpr (AXES > 1)
        if (k.n_axes < AXES)
            return mixed_kernel<Bits, AXES - 1>(k);
    using Columns = MixedColumns<AXES, Bits>;
    return k.loop != HK_MIXED || k.x_size != sizeof(Bits) || k.n_axes != AXES ? nullptr
           : k.sink == HK_TO_COUNTERS && k.w_size == 0 ? address_of(dense<Columns, Counters>)
           : k.sink == HK_TO_LIMBS && k.w_size == 4    ? address_of(dense<Columns, Limbs<float>>)
           : k.sink == HK_TO_LIMBS && k.w_size == 8    ? address_of(dense<Columns, Limbs<double>>)
           : k.sink == HK_TO_GLOBAL && k.w_size == 8   ? address_of(dense<Columns, GlobalCells>)
                                                       : nullptr;
}

const void *hk_mixed_kernel(hk_kernel k) {
    return k.x_size == 8 ? mixed_kernel<unsigned long long, HK_WIDE_AXES>(k)
                         : mixed_kernel<uint32_t, HK_MIXED_AXES>(k);
}
