/* A warp's next entries, and how to load a column for them.
 *
 * Lane l holds entries l, l + 32, l + 64 and so on, so every load is coalesced at any alignment.
 * Which type or layout a column has is decided once for all HK_ITEMS of them. */
#pragma once

#include "kernels/cuda/device/locate.cuh"

constexpr int N = HK_ITEMS;
constexpr unsigned ALL_ITEMS = (1 << N) - 1;

static __device__ __noinline__ int64_t read_any_integer(const char *at, unsigned type) {
    return hk_read_integer(at, type);
}

template <bool JAGGED>
struct Tile {
    uint32_t first, stop; /* this warp's first row, and the end of its block's */
    uint32_t events[JAGGED ? HK_ITEMS : 1];

    __device__ Tile(const hk_task &task, uint32_t first_row, uint32_t stop_row)
        : first(first_row), stop(stop_row) {
        if constexpr (JAGGED) {
            /* Half the lanes find each end of the tile, which narrows the searches that follow. */
            uint32_t end = find_event(task, 0, task.n_events, held(first + lane() / 16 * 255));
            uint32_t low = __shfl_sync(ALL_LANES, end, 0), high = __shfl_sync(ALL_LANES, end, 31);
            EACH_ITEM low = events[u] = find_event(task, low, high + 1, row(u));
        }
    }

    __device__ bool is_full() const { return first + HK_WARP_TILE <= stop; }
    /* Rows past the end read the last one instead, and are not live. */
    __device__ uint32_t held(uint32_t any_row) const { return min(any_row, stop - 1); }
    __device__ uint32_t row(int u) const { return held(first + u * 32 + lane()); }

    __device__ unsigned live() const {
        return is_full() ? ALL_ITEMS : (1U << (stop - first + 31 - lane()) / 32) - 1;
    }

    __device__ const char *element(const hk_column &column, int u) const {
        return hk_element(&column, JAGGED && column.per_event ? events[JAGGED ? u : 0] : row(u));
    }

    template <typename Stored, typename T>
    __device__ void load_as(const hk_column &column, T (&out)[N]) const {
        Stored raw[N];
        if (column.stride == sizeof(Stored) && is_full() && !(JAGGED && column.per_event)) {
            const Stored *start = reinterpret_cast<const Stored *>(column.data) + first;
            EACH_ITEM raw[u] = __ldcs(start + lane() + u * 32);
        } else {
            EACH_ITEM raw[u] = __ldg(reinterpret_cast<const Stored *>(element(column, u)));
        }
        EACH_ITEM out[u] = static_cast<T>(raw[u]);
    }

    __device__ void load(const hk_column &column, float (&out)[N]) const {
        load_as<float>(column, out);
    }

    __device__ void load(const hk_column &column, double (&out)[N]) const {
        if (column.type == HIST_F64)
            load_as<double>(column, out);
        else if (column.type == HIST_F32)
            load_as<float>(column, out);
        else if (column.type == HIST_I32)
            load_as<int>(column, out);
        else if (column.type == HIST_I64)
            load_as<long long>(column, out);
        else
            EACH_ITEM out[u] = read_any_type(element(column, u), column.type);
    }

    __device__ void load(const hk_column &column, int64_t (&out)[N]) const {
        if (column.type == HIST_I32)
            load_as<int>(column, out);
        else if (column.type == HIST_I64)
            load_as<long long>(column, out);
        else
            EACH_ITEM out[u] = read_any_integer(element(column, u), column.type);
    }

    /* A bit for each item. */
    __device__ unsigned kept_by(const hk_column &mask) const {
        unsigned bytes[N], bits = 0;
        load_as<unsigned char>(mask, bytes);
        EACH_ITEM bits |= (bytes[u] != 0) << u;
        return mask.type == HIST_NOT_BOOL ? ~bits : bits;
    }
};

static __device__ __noinline__ uint32_t find_category(const hk_task_axis &axis, int64_t category) {
    return hk_rank(&axis.categories.ranks, category);
}

/* As hk_joint_key, over this axis and those that follow it. */
static __device__ __noinline__ uint32_t find_combination(const hk_task_axis *axes, uint32_t row,
                                                         uint32_t event) {
    int64_t key = 0;
    for (const hk_task_axis *axis = axes; axis < axes + axes->categories.n_columns; axis++) {
        int64_t category = hk_integer_at(&axis->column, axis->column.per_event ? event : row);
        key = key * axis->categories.ranks.n + hk_rank(&axis->categories.ranks, category);
    }
    return hk_rank(&axes->categories.combinations, key);
}

template <bool JAGGED>
__device__ void load_and_locate(const hk_task_axis &axis, uint32_t shared, const Tile<JAGGED> &tile,
                                uint32_t (&index)[N]) {
    if (axis.method == HK_BY_F32) {
        float x[N];
        tile.load(axis.column, x);
        locate(axis, shared, x, index);
    } else if (axis.method == HK_BY_F64) {
        double x[N];
        tile.load(axis.column, x);
        locate(axis, shared, x, index);
    } else if (axis.method == HK_BY_CATEGORY) {
        int64_t categories[N];
        tile.load(axis.column, categories);
        EACH_ITEM index[u] = find_category(axis, categories[u]);
    } else if (axis.method == HK_BY_COMBINATION) {
        EACH_ITEM index[u] =
            find_combination(&axis, tile.row(u), JAGGED ? tile.events[JAGGED ? u : 0] : 0);
    } else {
        EACH_ITEM index[u] = 0;
    }
}
