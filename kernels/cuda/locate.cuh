/* The stages of lookup.h on a thread's items, with each branch taken once for all of them. */
#pragma once

#include "kernels/cuda/tile.cuh"

template <typename Real>
struct Stages;

template <>
struct Stages<float> {
    static constexpr auto limit = hk_limit_f32;
    static constexpr auto linear_key = hk_linear_key_f32, log_key = hk_log_key_f32;
    static constexpr auto advance = hk_advance_f32;
};

template <>
struct Stages<double> {
    static constexpr auto limit = hk_limit_f64;
    static constexpr auto linear_key = hk_linear_key_f64, log_key = hk_log_key_f64;
    static constexpr auto advance = hk_advance_f64;
};

/* From slots to indices. Inlined twice, so that shared tables get shared-memory loads. */
template <typename Real>
__device__ __forceinline__ void search(const hk_slots &slots, const Real *edges,
                                       const uint32_t *first, const Real (&x)[HK_ITEMS],
                                       uint32_t (&index)[HK_ITEMS]) {
    if (slots.n_slots)
        EACH_ITEM index[u] = first[index[u]];
#pragma unroll 1
    for (uint32_t step = slots.step; step > 1; step /= 2)
        EACH_ITEM index[u] = Stages<Real>::advance(edges, index[u], step, x[u]);
    EACH_ITEM index[u] = Stages<Real>::advance(edges, index[u], 1, x[u]);
}

template <typename Real, typename Lookup, bool JAGGED>
__device__ void locate_numbers(const hk_task_axis &axis, const Lookup &lookup,
                               const Tile<JAGGED> &tile, uint32_t (&index)[HK_ITEMS]) {
    const hk_slots &slots = lookup.slots;
    Real x[HK_ITEMS];
    tile.load(axis.column, x);
    EACH_ITEM x[u] = Stages<Real>::limit(x[u], lookup.bottom, lookup.top);
    if (slots.log_base < 0)
        EACH_ITEM index[u] = Stages<Real>::linear_key(&lookup, x[u]);
    else
        EACH_ITEM index[u] = Stages<Real>::log_key(&lookup, x[u]);
    bool doubtful = false;
    EACH_ITEM {
        doubtful |= hk_is_doubtful(&slots, index[u]);
        index[u] >>= slots.shift;
    }
    if (!doubtful)
        return;
    if (axis.tables_at >= 0) {
        const Real *edges = reinterpret_cast<const Real *>(shared_memory + axis.tables_at);
        search(slots, edges, reinterpret_cast<const uint32_t *>(edges + slots.n_edges), x, index);
    } else {
        search(slots, lookup.edges, slots.first, x, index);
    }
}

static __device__ __noinline__ uint32_t find_category(const hk_task_axis &axis, int64_t category) {
    return hk_search_categories(axis.categories.sorted, axis.categories.bins, axis.nbins, category);
}

template <bool JAGGED>
__device__ void locate(const hk_task_axis &axis, const Tile<JAGGED> &tile,
                       uint32_t (&index)[HK_ITEMS]) {
    if (axis.method == HK_BY_F32) {
        locate_numbers<float>(axis, axis.f32, tile, index);
    } else if (axis.method == HK_BY_F64) {
        locate_numbers<double>(axis, axis.f64, tile, index);
    } else {
        int64_t categories[HK_ITEMS];
        tile.load(axis.column, categories);
        EACH_ITEM index[u] = find_category(axis, categories[u]);
    }
}

__device__ inline bool is_flow(const hk_task_axis &axis, uint32_t index) {
    return index - (axis.method != HK_BY_CATEGORY) >= axis.nbins;
}

template <typename Lookup>
__device__ void share_tables(const Lookup &lookup, int32_t at) {
    uint32_t *to = reinterpret_cast<uint32_t *>(shared_memory + at);
    uint32_t words = lookup.slots.n_edges * (sizeof *lookup.edges / sizeof *to);
    for (uint32_t i = threadIdx.x; i < words; i += HK_THREADS)
        to[i] = reinterpret_cast<const uint32_t *>(lookup.edges)[i];
    for (uint32_t i = threadIdx.x; i < lookup.slots.n_slots; i += HK_THREADS)
        to[words + i] = lookup.slots.first[i];
}

__device__ inline void share_tables(const hk_task_axis &axis) {
    if (axis.tables_at >= 0 && axis.method == HK_BY_F32)
        share_tables(axis.f32, axis.tables_at);
    else if (axis.tables_at >= 0)
        share_tables(axis.f64, axis.tables_at);
}
