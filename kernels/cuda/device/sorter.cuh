/* The first pass over a histogram too large for shared memory.
 *
 * Idea: L2 does far fewer atomics a second than shared memory does. So the cells are dealt out in
 * turn, HK_PART_RUN at a time, to parts that each fit a block's shared memory. This pass sorts each
 * tile of entries by part, and writes it to the scratch with 16-bit cell numbers. by_part.cuh then
 * adds each part.
 *
 * A hot cell needs no sorting: it is summed here, and goes straight to the histogram. */
#pragma once

#include "kernels/cuda/device/hot.cuh"
#include "kernels/cuda/device/tile.cuh"

/* W_SIZE is the bytes that are sorted along with each entry's cell, as in hk_kernel.w_size. */
template <unsigned W_SIZE>
struct Sorter {
    using Weight = std::conditional_t<W_SIZE <= sizeof(float), float, double>;
    static constexpr bool VALUED = W_SIZE > sizeof(double);
    static constexpr int RANK_BITS = 13;
    static_assert(HK_BLOCK_TILE <= 1 << RANK_BITS);

    struct Memory {
        uint32_t counters[HK_MOST_PARTS], warp_totals[32];
        uint16_t starts[HK_MOST_PARTS + 64];
        uint16_t keys[HK_BLOCK_TILE];
    };
    static_assert(sizeof(Memory) == HK_SORTING_SIZE + HK_BLOCK_TILE * sizeof(uint16_t));

    const Work &work;
    HotSums hot;
    uint32_t totals[2] = {}; /* of parts t and t + HK_THREADS, for thread t */

    __device__ Sorter(const Work &block) : work(block) { work.clear_words(HK_MOST_PARTS); }
    __device__ Memory &memory() const { return *work.bins<Memory>(); }
    __device__ Weight *weights() const { return reinterpret_cast<Weight *>(&memory() + 1); }

    __device__ void spill(uint32_t cell, double count, double sumw2) const {
        work.spill<W_SIZE ? PLAIN : EITHER>(cell, count, sumw2);
    }

    /* Sums the hot cell's items and takes them out of `live`. Not for profiles, nor for weights of
     * an exact histogram, since these sums are doubles. */
    __device__ void absorb_hot(const uint32_t (&cells)[N], const Weight (&w)[N], unsigned &live) {
        if (VALUED || (W_SIZE && work.task.cell_type == HK_EXACT_CELL))
            return;
        hot.watch(cells[0], [&] { hot.release(*this); });
        if (hot.cell != NO_CELL)
            EACH_ITEM if (cells[u] == hot.cell && live >> u & 1) {
                double weight = W_SIZE ? w[u] : 1;
                hot.count += weight;
                hot.sumw2 += weight * weight;
                live ^= 1U << u;
            }
    }

    /* Turns the counters into starts, and clears them. Each thread handles two counters. */
    __device__ void sum_counters() const {
        Memory &m = memory();
        __syncthreads();
        uint2 &own = reinterpret_cast<uint2 *>(m.counters)[threadIdx.x], counts = own;
        own = {};
        uint32_t end = running_sum(counts.x + counts.y);
        if (lane() == 31)
            m.warp_totals[threadIdx.x / 32] = end;
        __syncthreads();
        end += warp_sum(lane() < threadIdx.x / 32 ? m.warp_totals[lane()] : 0U);
        reinterpret_cast<uint32_t *>(m.starts)[threadIdx.x] =
            (end - counts.x - counts.y) | (end - counts.y) << 16;
        if (threadIdx.x == HK_THREADS - 1)
            m.starts[HK_MOST_PARTS] = end;
        __syncthreads();
    }

    /* Copies the first n items of an array, rounded up to 16 bytes. */
    template <unsigned SIZE>
    static __device__ void copy_out(char *to, const void *from, uint32_t n) {
#pragma unroll
        for (uint32_t turn = 0; turn < SIZE * N / 16; turn++) {
            uint32_t i = turn * HK_THREADS + threadIdx.x;
            if (i * 16 < n * SIZE)
                __stcs(reinterpret_cast<uint4 *>(to) + i, static_cast<const uint4 *>(from)[i]);
        }
    }

    __device__ void write_out(uint32_t tile) {
        const hk_task &task = work.task;
        const Memory &m = memory();
        char *record =
            task.scratch + HK_TOTALS_SIZE + size_t(tile) * hk_record_size(task.n_parts, W_SIZE);
        uint16_t *starts = reinterpret_cast<uint16_t *>(record);
#pragma unroll
        for (uint32_t turn = 0; turn < 2; turn++) {
            uint32_t part = turn * HK_THREADS + threadIdx.x;
            if (part >= task.n_parts)
                break;
            uint32_t end = m.starts[(part + 1) * task.copies];
            starts[part + 1] = end;
            totals[turn] += end - m.starts[part * task.copies];
        }
        if (threadIdx.x == 0)
            starts[0] = 0;
        uint32_t n = m.starts[HK_MOST_PARTS];
        __syncthreads();
        record += hk_starts_size(task.n_parts);
        copy_out<sizeof(uint16_t)>(record, m.keys, n);
        record += sizeof m.keys;
        if constexpr (W_SIZE > 0)
            copy_out<sizeof(Weight)>(record, weights(), n);
        if constexpr (VALUED)
            copy_out<sizeof(double)>(record + HK_BLOCK_TILE * sizeof(double),
                                     weights() + HK_BLOCK_TILE, n);
    }

    /* Sorts the block's tile and writes its record. A profile's values are loaded last, to save
     * registers. */
    __device__ void sort(const Tile &tile, uint32_t round, uint32_t (&cells)[N], Weight (&w)[N],
                         unsigned live) {
        const hk_task &task = work.task;
        Memory &m = memory();
        absorb_hot(cells, w, live);
        uint32_t places[N], copy = lane() & (task.copies - 1);
        EACH_ITEM {
            uint32_t run = cells[u] / HK_PART_RUN, turn = __umulhi(run, task.part_divider);
            uint32_t counter = (run - turn * task.n_parts) * task.copies + copy;
            cells[u] += (turn - run) * HK_PART_RUN;
            places[u] = (counter << RANK_BITS) + atomicAdd(&m.counters[counter], live >> u & 1);
        }
        sum_counters();
        EACH_ITEM {
            places[u] = m.starts[places[u] >> RANK_BITS] + places[u] % (1 << RANK_BITS);
            if (live >> u & 1)
                m.keys[places[u]] = cells[u];
            if (W_SIZE && live >> u & 1)
                weights()[places[u]] = w[u];
        }
        if constexpr (VALUED)
            if (!tile.is_empty()) {
                tile.load(hk_weights_of(&task)[-1], w);
                EACH_ITEM if (live >> u & 1) weights()[HK_BLOCK_TILE + places[u]] = w[u];
            }
        /* The blocks' records are interleaved, so that the second pass spreads a part of sorted
         * input over many blocks. */
        write_out(round * gridDim.x + blockIdx.x);
    }

    __device__ void finish() {
        hot.release(*this);
        uint32_t *all_totals = reinterpret_cast<uint32_t *>(work.task.scratch);
        for (uint32_t turn = 0; turn < 2; turn++)
            if (totals[turn])
                atomicAdd(all_totals + turn * HK_THREADS + threadIdx.x, totals[turn]);
    }
};
