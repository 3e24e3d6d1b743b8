/* Sums the segments of one round; plan/segments.h has the idea. */
#include <type_traits>

#include "kernels/cuda/binned.h"
#include "kernels/cuda/device/warp.cuh"
#include "kernels/cuda/plan/segments.h"

struct AnyType {};

/* With many bins, often no lane of a warp has more items than this. Such warps take a short
 * loop. */
constexpr int FEW_ITEMS = 4;

template <typename T>
static __device__ auto load(const hk_reweighting &r, uint32_t row) {
    const char *at = hk_element(&r.weight, row);
    if constexpr (std::is_same_v<T, AnyType>)
        return r.weight.data ? read_any_number(at, r.weight.type) : r.constant;
    else
        return __ldg(reinterpret_cast<const T *>(at));
}

/* A lane's share of a segment: its items from `first` on, `lanes` apart, within the next n. */
struct Share {
    uint32_t first, lanes;
    int n;

    __device__ bool has(int u) const { return u * int(lanes) < n; }
    __device__ uint32_t item(int u) const { return first + u * lanes; }
};

template <typename T, bool GATHERS, int N>
static __device__ hk_cell sum_weights(Share share, const uint32_t *rows, const hk_reweighting &r) {
    uint32_t row[N];
    decltype(load<T>(r, 0)) w[N];
    /* The rows are read once, and must not push the weights out of the cache. */
    EACH_ITEM row[u] = GATHERS && share.has(u) ? __ldcs(rows + share.item(u)) : share.item(u);
    EACH_ITEM w[u] = share.has(u) ? load<T>(r, row[u]) : 0;
    hk_cell sum = {};
    EACH_ITEM {
        sum.count += w[u];
        sum.sumw2 += double(w[u]) * w[u];
    }
    return sum;
}

static __device__ hk_cell sum_partials(Share share, const hk_cell *partials) {
    constexpr int N = HK_LANE_ITEMS;
    hk_cell sum = {};
    EACH_ITEM {
        double2 partial = {};
        if (share.has(u))
            partial = reinterpret_cast<const double2 *>(partials)[share.item(u)];
        sum.count += partial.x;
        sum.sumw2 += partial.y;
    }
    return sum;
}

template <typename T, bool GATHERS>
static __global__ void __launch_bounds__(HK_SEGMENT_THREADS)
    sum_segments(const __grid_constant__ hk_round round, const hk_segment_arrays arrays,
                 const __grid_constant__ hk_reweighting r) {
    const uint32_t number = blockIdx.x * (HK_SEGMENT_THREADS / 32) + warp();
    unsigned width = 0;
#pragma unroll
    for (int k = 1; k < HK_WIDTHS; k++)
        width += number >= round.first_warp[k];
    const unsigned lanes = 32 >> width, rank = lane() & (lanes - 1);
    const size_t i = round.first_segment[width] + ((number - round.first_warp[width]) << width) +
                     (lane() >> (5 - width));
    uint4 words = {0, 0, HK_NOWHERE, HK_NOWHERE};
    if (i < round.first_segment[width + 1])
        words = __ldcs(reinterpret_cast<const uint4 *>(arrays.segments) + i);
    const hk_segment segment = {words.x, words.y, words.z, words.w};
    const uint32_t to = r.flow ? segment.cell : segment.visible;
    const Share share = {segment.first + rank, lanes, to == HK_NOWHERE ? 0 : int(segment.n - rank)};

    const uint32_t *rows = r.weight.per_event ? arrays.events : arrays.entries;
    hk_cell sum;
    if constexpr (std::is_same_v<T, hk_cell>)
        sum = sum_partials(share, arrays.partials);
    else if (__any_sync(ALL_LANES, share.has(FEW_ITEMS)))
        sum = sum_weights<T, GATHERS, HK_LANE_ITEMS>(share, rows, r);
    else
        sum = sum_weights<T, GATHERS, FEW_ITEMS>(share, rows, r);
    for (unsigned distance = lanes / 2; distance; distance /= 2) {
        sum.count += __shfl_xor_sync(ALL_LANES, sum.count, distance);
        sum.sumw2 += __shfl_xor_sync(ALL_LANES, sum.sumw2, distance);
    }

    if (rank || to == HK_NOWHERE)
        return;
    if (to & HK_PARTIAL) {
        arrays.partials[to & ~HK_PARTIAL] = sum;
    } else if (round.adds) { /* no race, but an atomic does not wait for a read */
        atomicAdd(&r.sumw[to], sum.count);
        atomicAdd(&r.sumw2[to], sum.sumw2);
    } else {
        r.sumw[to] = sum.count;
        r.sumw2[to] = sum.sumw2;
    }
}

template <typename T>
static const void *kernel_for(bool gathers) {
    return gathers ? address_of(sum_segments<T, true>) : address_of(sum_segments<T, false>);
}

const void *hk_weight_segments_kernel(unsigned type, bool gathers) {
    return type == HIST_F32   ? kernel_for<float>(gathers)
           : type == HIST_F64 ? kernel_for<double>(gathers)
                              : kernel_for<AnyType>(gathers);
}

const void *hk_partial_segments_kernel(void) {
    return address_of(sum_segments<hk_cell, false>);
}
