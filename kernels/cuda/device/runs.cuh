/* Sorts a block's entries by cell, in shared memory, for by_bin.cu. */
#pragma once

#include "kernels/cuda/device/general.cuh"

/* The block's entries, sorted by cell, in shared memory. */
struct Runs {
    uint32_t *ends; /* of each cell's run */
    double *factors;
    uint32_t *rows;
    uint8_t *regions; /* for each entry, a bit for each region that keeps it */

    __device__ Runs(const Work &work) : ends(work.bins<uint32_t>()) {
        const hk_task &task = work.task;
        factors = reinterpret_cast<double *>(work.bins<char>() + hk_ends_size(task.local_cells));
        rows = reinterpret_cast<uint32_t *>(factors + task.has_factor * task.block_rows);
        regions = reinterpret_cast<uint8_t *>(rows + task.block_rows);
    }

    /* A prefix sum, by the whole block. Placing the entries then turns these starts into ends. */
    __device__ void turn_counts_into_starts(uint32_t n_cells) const {
        uint32_t *warp_totals = ends + n_cells, total = 0;
        const uint32_t each = (n_cells + blockDim.x - 1) / blockDim.x;
        const uint32_t first = threadIdx.x * each, stop = min(first + each, n_cells);
        for (uint32_t cell = first; cell < stop; cell++)
            total += ends[cell];
        __syncwarp();
        uint32_t start = running_sum(total);
        if (lane() == 31)
            warp_totals[threadIdx.x / 32] = start;
        __syncthreads();
        start += warp_sum(lane() < threadIdx.x / 32 ? warp_totals[lane()] : 0U) - total;
        for (uint32_t cell = first; cell < stop; cell++) {
            const uint32_t count = ends[cell];
            ends[cell] = start;
            start += count;
        }
    }

    /* The cell whose run has this position. */
    __device__ uint32_t cell_at(uint32_t position, uint32_t n_cells) const {
        uint32_t cell = 0;
        for (uint32_t n = n_cells; n > 1; n -= n / 2)
            cell += ends[cell + n / 2 - 1] <= position ? n / 2 : 0;
        return cell;
    }
};

/* Byte r has a bit for each item that region r keeps. */
__device__ inline uint64_t find_regions(const hk_variations &shared, const Tile &tile,
                                        unsigned live) {
    uint64_t kept = shared.n_regions ? 0 : live;
#pragma unroll 1
    for (unsigned r = 0; r < shared.n_regions; r++)
        kept |= uint64_t(live & ~tile.dropped_by(shared.regions[r])) << 8 * r;
    return kept;
}

constexpr uint64_t EACH_BYTE = 0x0101010101010101;

template <bool SEVERAL>
__device__ void place_entries(const Runs &runs, const Tile &tile, uint64_t kept,
                              uint32_t (&cells)[N]) {
    const hk_task &task = tile.work.task;
    uint32_t rows[N], live = 0;
    tile.find_rows(hk_weights_of(&task)->layout == HK_BY_EVENT, rows);
    EACH_ITEM if (kept >> u & EACH_BYTE) {
        live |= 1U << u;
        cells[u] = atomicAdd(&runs.ends[cells[u]], 1);
        runs.rows[cells[u]] = rows[u];
        if (SEVERAL) /* the product gathers the low bit of each byte */
            runs.regions[cells[u]] = (kept >> u & EACH_BYTE) * 0x0102040810204080 >> 56;
    }
    __syncwarp();
    if (!task.has_factor)
        return;
    double factors[N];
    tile.load_weights(*hk_factor_of(&task), factors);
    EACH_ITEM if (live >> u & 1) runs.factors[cells[u]] = factors[u];
}

/* A counting sort. Finding the cells twice costs less than the shared memory to keep them. */
template <bool SEVERAL>
__device__ void sort_entries(const Work &work, const hk_variations &shared, const Runs &runs) {
    uint32_t nentries = 0, nfills = 0;
#pragma unroll 1
    for (int placing = 0; placing < 2; placing++) {
        for (Tile tile(work); !tile.is_empty(); tile.next()) {
            const uint64_t kept = find_regions(shared, tile, tile.open());
            uint32_t cells[N];
            const unsigned outside = find_cells(tile, !placing, cells);
            if (placing) {
                place_entries<SEVERAL>(runs, tile, kept, cells);
            } else {
                nfills += __popcll(kept);
                nentries += __popcll(kept & ~(outside * EACH_BYTE));
                EACH_ITEM if (kept >> u & EACH_BYTE) atomicAdd(&runs.ends[cells[u]], 1);
            }
            __syncwarp();
        }
        __syncthreads();
        if (!placing)
            runs.turn_counts_into_starts(work.task.local_cells);
        __syncthreads();
    }
    work.tally(nentries, nfills);
}
