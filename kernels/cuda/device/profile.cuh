/* The sink for profiles, in shared memory as far as they fit.
 *
 * Idea: a cell's pivot may move with any entry, so its five numbers change together, under a lock.
 * A thread takes the lock by swapping sumw2 for a negative number, and releases it by storing the
 * new sumw2. Many copies keep threads apart, and each thread has a slot of its own for its warp's
 * hot cell.
 *
 * Bound: the arithmetic is that of kernels/profile.h, as on the CPU. */
#pragma once

#include "kernels/cuda/device/hot.cuh"
#include "kernels/cuda/device/work.cuh"

constexpr double LOCKED = -1;

/* Adds to the slot at a shared address. False if another thread holds its lock. */
__device__ inline bool try_to_pool(uint32_t address, const hk_profile_cell &more) {
    hk_profile_cell *at = shared_at<hk_profile_cell>(address);
    double sumw2;
    asm volatile("atom.acquire.cta.shared.exch.b64 %0, [%1 + 8], %2;"
                 : "=d"(sumw2)
                 : "r"(address), "d"(LOCKED)
                 : "memory");
    if (sumw2 == LOCKED)
        return false;
    hk_profile_cell cell = {at->sumw, sumw2, at->pivot, at->sumwd, at->sumwd2};
    /* Nearly always the cell is the heavier and keeps its pivot, which spares hk_pool's tests. */
    if (more.sumw2 < sumw2) {
        const hk_profile_cell moved = hk_repivoted(more, cell.pivot);
        cell = {cell.sumw + moved.sumw, sumw2 + moved.sumw2, cell.pivot, cell.sumwd + moved.sumwd,
                cell.sumwd2 + moved.sumwd2};
    } else {
        hk_pool(&cell, more);
        at->pivot = cell.pivot;
    }
    at->sumw = cell.sumw;
    at->sumwd = cell.sumwd;
    at->sumwd2 = cell.sumwd2;
    asm volatile("st.release.cta.shared.f64 [%0 + 8], %1;" ::"r"(address), "d"(cell.sumw2)
                 : "memory");
    return true;
}

__device__ inline void pool_in_histogram(const hk_task &task, int part, uint32_t local,
                                         hk_profile_cell more) {
    volatile hk_profile_cell *at =
        static_cast<hk_profile_cell *>(task.cells) + Place(task, part, local).cell;
    for (bool done = more.sumw == 0 && more.sumw2 == 0; !done;) {
        double sumw2;
        asm volatile("atom.acquire.gpu.exch.b64 %0, [%1], %2;"
                     : "=d"(sumw2)
                     : "l"(&at->sumw2), "d"(LOCKED)
                     : "memory");
        if (sumw2 == LOCKED)
            continue;
        hk_profile_cell cell = {at->sumw, sumw2, at->pivot, at->sumwd, at->sumwd2};
        hk_pool(&cell, more);
        at->sumw = cell.sumw;
        at->pivot = cell.pivot;
        at->sumwd = cell.sumwd;
        at->sumwd2 = cell.sumwd2;
        asm volatile("st.release.gpu.f64 [%0], %1;" ::"l"(&at->sumw2), "d"(cell.sumw2) : "memory");
        done = true;
    }
}

/* Leaves the total of each group of `lanes` in its first lane. */
__device__ inline void pool_lanes(hk_profile_cell &cell, unsigned lanes) {
#pragma unroll 1
    for (unsigned distance = lanes / 2; distance; distance /= 2) {
        auto other = [=](double x) { return __shfl_xor_sync(ALL_LANES, x, distance); };
        hk_pool(&cell, {other(cell.sumw), other(cell.sumw2), other(cell.pivot), other(cell.sumwd),
                        other(cell.sumwd2)});
    }
}

/* Moves the sums in each lane's own slot to the hot cell's slot at `address`, or to the histogram
 * if `address` is NO_CELL. */
__device__ inline void release_slots(const hk_task &task, int part, uint32_t local, uint32_t own,
                                     uint32_t address) {
    hk_profile_cell total = *shared_at<hk_profile_cell>(own);
    *shared_at<hk_profile_cell>(own) = {};
    pool_lanes(total, 32);
    if (lane() == 0 && address == NO_CELL)
        pool_in_histogram(task, part, local, total);
    for (bool waiting = lane() == 0 && address != NO_CELL; __any_sync(ALL_LANES, waiting);)
        waiting = waiting && !try_to_pool(address, total);
}

struct ProfileCells {
    using Weight = double;
    static constexpr bool VALUED = true;
    static constexpr uint32_t SIZE = sizeof(hk_profile_cell);
    const Work &work;
    Slots slots;
    HotCell hot;

    __device__ ProfileCells(const Work &block) : work(block), slots(block, SIZE) { clear(); }

    __device__ void clear() {
        hot.cell = NO_CELL;
        work.clear_words((work.task.n_slots + HK_THREADS) * (SIZE / 4));
    }

    /* The threads' own slots come last. */
    __device__ uint32_t address_of(uint32_t slot) const {
        return work.shared + work.task.bins_at + slot * SIZE;
    }
    __device__ uint32_t own() const { return address_of(work.task.n_slots + threadIdx.x); }

    __device__ void release() const {
        const hk_task &task = work.task;
        uint32_t copy = threadIdx.x / 32 & (task.copies - 1);
        uint32_t address = task.n_slots ? address_of(hot.cell * task.copies + copy) : NO_CELL;
        release_slots(task, work.part, hot.cell, own(), address);
    }

    static __device__ hk_profile_cell entry(double w, double y) { return {w, w * w, y, 0, 0}; }

    template <int N>
    __device__ void add(const uint32_t (&cells)[N], double (&w)[N], const double (&y)[N]) {
        hot.watch(cells[0], [&] { release(); });
        if (!work.task.n_slots) {
#pragma unroll 1
            for (int item = 0; item < N; item++) {
                if (pick(cells, item) != hot.cell)
                    pool_in_histogram(work.task, work.part, pick(cells, item),
                                      entry(pick(w, item), pick(y, item)));
                __syncwarp();
            }
            EACH_ITEM w[u] = cells[u] == hot.cell ? w[u] : 0;
        }
        EACH_ITEM {
            uint32_t address = cells[u] == hot.cell ? own() : slots[cells[u]];
            bool waiting = w[u] != 0;
            do
                waiting = waiting && !try_to_pool(address, entry(w[u], y[u]));
            while (__any_sync(ALL_LANES, waiting));
        }
    }

    /* A few lanes share the copies of each cell. */
    __device__ uint32_t finish() {
        if (hot.cell != NO_CELL)
            release();
        __syncthreads();
        const hk_task &task = work.task;
        uint32_t lanes = max(task.copies / 8, 1), n = task.local_cells * lanes;
        for (uint32_t at = threadIdx.x; at - lane() < n; at += blockDim.x) {
            uint32_t cell = at / lanes;
            hk_profile_cell total = {};
            for (uint32_t copy = at % lanes; at < n && copy < task.copies; copy += lanes)
                hk_pool(&total, work.bins<hk_profile_cell>()[cell * task.copies + copy]);
            pool_lanes(total, lanes);
            if (at < n && at % lanes == 0)
                pool_in_histogram(task, work.part, cell, total);
            __syncwarp();
        }
        return 0;
    }
};
