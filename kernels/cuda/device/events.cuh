/* Finds the event of each entry in a warp's tile of a jagged task.
 *
 * Idea: the warp goes through its rows in order, and through the offsets beside them. Each row has
 * a 16-bit mark in shared memory. Each offset that falls in the tile adds 1 to its row's mark, and
 * a running sum turns the marks into events. So there is one search for each warp, not one for each
 * entry. */
#pragma once

#include "kernels/cuda/device/work.cuh"

/* The last event in [first, stop) that starts at or before this row. */
__device__ inline uint32_t find_event(const hk_task &task, uint32_t first, uint32_t stop,
                                      uint32_t row) {
    for (uint32_t n = stop - first; n > 1; n -= n / 2)
        if (read_any_integer(element(task.offsets, first + n / 2), task.offsets.type) <=
            task.first_offset + row)
            first += n / 2;
    return first;
}

/* The same search by a whole warp, which divides the range by 32 at each step. */
__device__ inline uint32_t find_event_together(const hk_task &task, uint32_t first, uint32_t row) {
    for (uint32_t n = task.n_events - first; n > 1;) {
        uint32_t step = (n + 31) / 32, own = min(lane() * step, n);
        bool before = own < n && read_any_integer(element(task.offsets, first + own),
                                                  task.offsets.type) <= task.first_offset + row;
        __syncwarp();
        uint32_t skipped = __popc(__ballot_sync(ALL_LANES, before) >> 1) * step;
        first += skipped;
        n = min(n - skipped, step);
    }
    return first;
}

struct Events {
    static constexpr int N = 4; /* offsets that a lane loads at a time */
    /* A tile whose offsets take more rounds of loads than this is mostly empty events, which a
     * search skips faster. The limit also keeps the marks within 16 bits. */
    static constexpr int MOST_ROUNDS = 64;

    uint32_t first, last; /* no event of the tile is outside these */

    __device__ bool is_marked() const { return last - first < MOST_ROUNDS * N * 32; }
    static __device__ uint32_t marks(const Work &work) {
        return work.shared + not_hoisted(threadIdx.x) / 32 * HK_WARP_TILE * sizeof(uint16_t);
    }

    /* The marks of a lane's items are 32 apart. */
    static __device__ const uint16_t *own_marks(const Work &work) {
        return shared_at<uint16_t>(marks(work)) + lane();
    }

    __device__ void load(const hk_task &task, int64_t (&ends)[N]) const {
        const hk_task_column &offsets = task.offsets;
        auto at = [&](int u) { return min(last + 1 + u * 32 + lane(), task.n_events); };
        if (offsets.layout == HK_CONTIGUOUS && offsets.type == HIST_I64)
            EACH_ITEM ends[u] = __ldg(reinterpret_cast<const long long *>(offsets.data) + at(u));
        else if (offsets.layout == HK_CONTIGUOUS && offsets.type == HIST_I32)
            EACH_ITEM ends[u] = __ldg(reinterpret_cast<const int *>(offsets.data) + at(u));
        else
            change_each(ends, [&](int64_t, int u) {
                return hk_read_integer(element(offsets, at(u)), offsets.type);
            });
        prefetch(element(offsets, min(last + 2 * N * 32 + lane() * N, task.n_events)));
    }

    /* Moves on to the tile of n rows from `row`, which must follow the previous tile. */
    __device__ void advance(const Work &work, uint32_t row, uint32_t n) {
        uint32_t *words = shared_at<uint32_t>(marks(work));
        uint4 &own = reinterpret_cast<uint4 *>(words)[lane()];
        __syncwarp();
        own = {};
        __syncwarp();
        first = last;
        for (uint32_t taken = N * 32; taken == N * 32; last += taken) {
            if (!is_marked()) {
                last = find_event_together(work.task, last, row + n - 1);
                return;
            }
            int64_t ends[N] = {};
            load(work.task, ends);
            taken = 0;
            EACH_ITEM {
                uint64_t at = ends[u] - (work.task.first_offset + row);
                if (at < n)
                    atomicAdd(words + uint32_t(at) / 2, 1U << uint32_t(at) % 2 * 16);
                const uint32_t inside = __ballot_sync(ALL_LANES, at < n);
                taken += __popc(inside);
                if (inside != ALL_LANES)
                    break;
            }
        }
        __syncwarp();
        /* Times 0x10001 adds a word's low mark to its high one. */
        uint4 sums = own;
        sums.x *= 0x10001;
        sums.y = (sums.y + (sums.x >> 16)) * 0x10001;
        sums.z = (sums.z + (sums.y >> 16)) * 0x10001;
        sums.w = (sums.w + (sums.z >> 16)) * 0x10001;
        uint32_t below = (running_sum(sums.w >> 16) - (sums.w >> 16)) * 0x10001;
        own = {sums.x + below, sums.y + below, sums.z + below, sums.w + below};
        __syncwarp();
    }

    /* Turns a lane's rows into their events. */
    __device__ void find(const Work &work, uint32_t (&rows)[HK_ITEMS]) const {
        constexpr int N = HK_ITEMS;
        if (is_marked())
            EACH_ITEM rows[u] = first + own_marks(work)[u * 32];
        else
            change_each(rows, [&](uint32_t row, int) {
                return find_event(work.task, first, last + 1, row);
            });
    }
};
