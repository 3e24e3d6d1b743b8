/* The ranks of a tile's categories. */
#pragma once

#include "kernels/cuda/device/tile.cuh"

/* As hk_joint_key, for the columns of categories that start at `axes`. */
__device__ inline int64_t joint_key(const hk_task_axis *axes, uint32_t row, uint32_t event) {
    int64_t key = 0;
    for (const hk_task_axis *axis = axes; axis < axes + axes->categories.n_columns; axis++) {
        const char *at = element(axis->column, axis->column.layout == HK_BY_EVENT ? event : row);
        key = key * axis->categories.ranks.n +
              hk_rank(&axis->categories.ranks, read_any_integer(at, axis->column.type));
    }
    return key;
}

/* Sets each item to convert(its joint key). */
template <typename T, typename Convert>
__device__ void from_joint_keys(const hk_task_axis &axis, const Tile &tile, T (&out)[N],
                                Convert convert) {
    uint32_t events[N];
    tile.find_rows(tile.work.task.offsets.data, events);
    EACH_ITEM out[u] = events[u];
    change_each(out, [&](uint32_t event, int u) {
        return convert(joint_key(&axis, tile.clamped(tile.first + u * 32 + lane()), event));
    });
}

/* As hk_rank, with each branch taken once for all items. */
__device__ inline void rank_categories(const hk_task_axis &axis, const Tile &tile,
                                       uint32_t (&index)[N]) {
    const hk_ranks &ranks = axis.categories.ranks;
    int64_t values[N];
    tile.load(axis.column, values);
    if (ranks.keys)
        change_each(values, [&](int64_t value, int) { return hk_rank(&ranks, value); });
    EACH_ITEM index[u] = values[u];
    if (!ranks.keys)
        rank_low_words(ranks, index);
}
