/* The stages of lookup.h on a thread's items, with each branch taken once for all of them. */
#pragma once

#include "kernels/cuda/device/warp.cuh"

template <typename Real>
struct Stages;

template <>
struct Stages<float> {
    static constexpr auto limit = hk_limit_f32;
    static constexpr auto confine = hk_confine_f32;
    static constexpr auto linear_key = hk_linear_key_f32, log_key = hk_log_key_f32;
    static constexpr auto advance = hk_advance_f32;
    static __device__ const hk_lookup_f32 &lookup(const hk_task_axis &axis) { return axis.f32; }
};

template <>
struct Stages<double> {
    static constexpr auto limit = hk_limit_f64;
    static constexpr auto confine = hk_confine_f64;
    static constexpr auto linear_key = hk_linear_key_f64, log_key = hk_log_key_f64;
    static constexpr auto advance = hk_advance_f64;
    static __device__ const hk_lookup_f64 &lookup(const hk_task_axis &axis) { return axis.f64; }
};

template <int N, typename Real>
__device__ __forceinline__ void advance(const Real *edges, uint32_t step, const Real *x,
                                        uint32_t *index) {
    EACH_ITEM index[u] = Stages<Real>::advance(edges, index[u], step, x[u]);
}

/* Turns the keys of a regular axis into indices. */
template <int N, typename Real>
__device__ __forceinline__ void settle(const hk_task_axis &axis, uint32_t shared, const Real *x,
                                       uint32_t *keys) {
    const auto &lookup = Stages<Real>::lookup(axis);
    uint32_t highest = 0; /* of the keys' low bits */
    EACH_ITEM {
        highest = max(highest, keys[u] & ((1U << lookup.slots.shift) - 1));
        keys[u] >>= lookup.slots.shift;
    }
    if (highest < lookup.slots.sure)
        return;
    /* Written twice, so that shared edges get shared-memory loads. */
    if (axis.tables_at >= 0)
        advance<N>(shared_at<Real>(shared + axis.tables_at), 1, x, keys);
    else
        advance<N>(lookup.edges, 1, x, keys);
}

/* Turns keys into indices where the table is crowded, or too large for shared memory. */
template <typename Real, int N>
__device__ __forceinline__ void search(const hk_task_axis &axis, uint32_t shared,
                                       const Real (&x)[N], uint32_t (&keys)[N]) {
    const hk_slots &slots = Stages<Real>::lookup(axis).slots;
    const Real *edges = Stages<Real>::lookup(axis).edges;
    const uint32_t *table = slots.table;
    if (axis.tables_at >= 0) {
        edges = shared_at<Real>(shared + axis.tables_at);
        table = reinterpret_cast<const uint32_t *>(edges + slots.n_edges);
    }
    EACH_ITEM {
        uint32_t entry = table[keys[u] >> slots.shift];
        keys[u] = hk_is_crowded(&slots) ? entry : (keys[u] + entry) >> slots.shift;
    }
#pragma unroll 1
    for (uint32_t step = slots.step; step; step /= 2)
        advance<N>(edges, step, x, keys);
}

/* Finds the index of each x, and overwrites x. `shared` is the address of shared memory. */
template <typename Real, int N>
__device__ __forceinline__ void locate(const hk_task_axis &axis, uint32_t shared, Real (&x)[N],
                                       uint32_t (&index)[N]) {
    const auto &lookup = Stages<Real>::lookup(axis);
    const hk_slots &slots = lookup.slots;
    if (axis.clamp)
        EACH_ITEM x[u] = Stages<Real>::confine(&lookup, x[u]);
    else
        EACH_ITEM x[u] = Stages<Real>::limit(x[u], lookup.bottom, lookup.top);
    EACH_ITEM index[u] = Stages<Real>::linear_key(&lookup, x[u]);
    if (slots.n_slots) {
        if (slots.log_base >= 0)
            EACH_ITEM index[u] = Stages<Real>::log_key(&lookup, x[u]);
        if (axis.quick_table < 0)
            return search(axis, shared, x, index);
        const uint32_t *table = shared_at<uint32_t>(shared + axis.quick_table);
        EACH_ITEM index[u] += table[index[u] >> slots.shift];
    }
    /* A few items at a time, because with many bins most warps have a doubtful key somewhere among
     * all their items. */
    constexpr int MOST = 32 / sizeof(Real), GROUP = N % MOST ? N : MOST;
#pragma unroll
    for (int first = 0; first < N; first += GROUP)
        settle<GROUP>(axis, shared, x + first, index + first);
}

/* As hk_rank, where there is no hash table. Any rank will do for a masked entry, so the low words
 * of the categories are enough. */
template <int N>
__device__ void rank_low_words(const hk_ranks &ranks, uint32_t (&index)[N]) {
    EACH_ITEM index[u] = min(index[u] - uint32_t(ranks.first), ranks.size - 1);
    if (ranks.ranks)
        EACH_ITEM index[u] = __ldg(ranks.ranks + index[u]);
}

__device__ inline bool is_flow(const hk_task_axis &axis, uint32_t index) {
    return index - (axis.method < HK_BY_CATEGORY) >= axis.nbins;
}

template <typename Lookup>
__device__ void share_tables(const Lookup &lookup, int32_t at) {
    uint32_t *to = reinterpret_cast<uint32_t *>(shared_memory + at);
    uint32_t words = lookup.slots.n_edges * (sizeof *lookup.edges / sizeof *to);
    for (uint32_t i = threadIdx.x; i < words; i += blockDim.x)
        to[i] = reinterpret_cast<const uint32_t *>(lookup.edges)[i];
    for (uint32_t i = threadIdx.x; i < lookup.slots.n_slots; i += blockDim.x)
        to[words + i] = lookup.slots.table[i];
}

__device__ inline void share_tables(const hk_task_axis &axis) {
    if (axis.tables_at >= 0 && axis.method == HK_BY_F32)
        share_tables(axis.f32, axis.tables_at);
    else if (axis.tables_at >= 0)
        share_tables(axis.f64, axis.tables_at);
}
