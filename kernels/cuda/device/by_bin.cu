/* Many weights and regions, on bins that a block can count in shared memory.
 *
 * Idea: there is an add for every four bytes read, or several with regions, which no atomics keep
 * up with. So a block first sorts its entries by cell. Each warp then walks the runs of one cell,
 * with its lanes on the weights of a row and the sums of every region in registers, and touches the
 * histogram only where a run ends. A row is read once for all regions. Every sum is of doubles. */
#include "kernels/cuda/device/general.cuh"

constexpr int WARPS = HK_BY_BIN_THREADS / 32;

/* The block's entries, sorted by cell, in shared memory. */
struct Runs {
    uint32_t *ends; /* of each cell's run */
    double *factors;
    uint32_t *rows;
    uint8_t *regions; /* a bit for each that has the entry */

    __device__ Runs(const Work &work) : ends(work.bins<uint32_t>()) {
        const hk_task &task = work.task;
        factors = reinterpret_cast<double *>(work.bins<char>() + hk_ends_size(task.local_cells));
        rows = reinterpret_cast<uint32_t *>(factors + task.has_factor * task.block_rows);
        regions = reinterpret_cast<uint8_t *>(rows + task.block_rows);
    }

    /* For the whole block. Placing the entries then turns these starts into ends. */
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

/* PTX, so that it stays two predicated instructions. From C it becomes six. */
__device__ inline void add_if(unsigned wanted, hk_cell &sums, double w) {
    asm("{ .reg .pred p; setp.ne.u32 p, %2, 0;\n"
        "@p add.rn.f64 %0, %0, %3; @p fma.rn.f64 %1, %3, %3, %1; }"
        : "+d"(sums.count), "+d"(sums.sumw2)
        : "r"(wanted), "d"(w));
}

/* The type of the weights where there is one, and it is a constant. */
struct Constant {};

/* A warp's sums of up to 32 * WIDTH weights. A team of lanes takes one row, and each of its lanes
 * WIDTH weights. With few weights, several teams take rows side by side. */
template <int REGIONS, int WIDTH, typename Stored>
struct Walker {
    static constexpr bool CONSTANT = std::is_same_v<Stored, Constant>;
    using Loaded = std::conditional_t<CONSTANT, double, Stored>;
    /* Rows that a team has on their way, as far as the registers go. */
    static constexpr int N = CONSTANT ? 1 : WIDTH * sizeof(Loaded) > 16 ? 2 : 4;

    const hk_task &task;
    const Runs &runs;
    uint32_t first_weight, n_weights;
    uint32_t lanes, teams, team; /* lanes in each team */
    const char *columns[WIDTH];
    hk_cell sums[REGIONS][WIDTH];

    __device__ Walker(const hk_task &its_task, const Runs &sorted, uint32_t first, uint32_t n)
        : task(its_task), runs(sorted), first_weight(first), n_weights(n),
          lanes((n + WIDTH - 1) / WIDTH), teams(32 / lanes), team(lane() / lanes) {
        /* A lane with no weight of its own reads the last, and its sums are never used. */
#pragma unroll
        for (int j = 0; j < WIDTH; j++)
            columns[j] = hk_weights_of(&task)->data +
                         (first + min(lane() - team * lanes + j * lanes, n - 1)) * sizeof(Stored);
    }

    template <typename Visit>
    __device__ void each_sum(Visit visit) {
#pragma unroll
        for (int i = 0; i < REGIONS * WIDTH; i++)
            visit(sums[i / WIDTH][i % WIDTH], i / WIDTH, i % WIDTH);
    }

    __device__ Loaded load(int j, uint32_t row) const {
        const hk_task_column &matrix = *hk_weights_of(&task);
        if constexpr (CONSTANT)
            return matrix.constant;
        else
            return __ldg(reinterpret_cast<const Stored *>(columns[j] +
                                                          uint64_t(row) * uint32_t(matrix.stride)));
    }

    /* Positions past the run read its last, and are in no region. */
    __device__ void add_rows(uint32_t position, uint32_t stop) {
        Loaded loaded[N][WIDTH];
        EACH_ITEM {
            const uint32_t row = runs.rows[min(position + u * teams, stop - 1)];
#pragma unroll
            for (int j = 0; j < WIDTH; j++)
                loaded[u][j] = load(j, row);
        }
        EACH_ITEM {
            const uint32_t at = min(position + u * teams, stop - 1);
            const unsigned regions = position + u * teams >= stop ? 0
                                     : REGIONS > 1                ? runs.regions[at]
                                                                  : 1;
            const double factor = task.has_factor ? runs.factors[at] : 1;
            each_sum([&](hk_cell &to, int r, int j) {
                add_if(regions & 1U << r, to, __dmul_rn(loaded[u][j], factor));
            });
        }
    }

    /* Leaves the totals in team 0. */
    __device__ void join_teams() {
#pragma unroll 1
        for (uint32_t distance = 1; distance < teams; distance *= 2)
            each_sum([&](hk_cell &own, int, int) {
                const double count = __shfl_down_sync(ALL_LANES, own.count, distance * lanes);
                const double sumw2 = __shfl_down_sync(ALL_LANES, own.sumw2, distance * lanes);
                if (team + distance < teams)
                    own = {own.count + count, own.sumw2 + sumw2};
            });
    }

    /* L2 serves a sector at a time, so two lanes add one cell's halves together. The sums of a
     * region that is not there are 0. */
    __device__ void add_to_histogram(uint32_t cell) {
        const unsigned odd = lane() % 2;
        each_sum([&](hk_cell &own, int r, int j) {
            const double theirs = __shfl_xor_sync(ALL_LANES, odd ? own.count : own.sumw2, 1);
#pragma unroll
            for (unsigned turn = 0; turn < 2; turn++) {
                const uint32_t owner = lane() - odd + turn, k = owner + j * lanes;
                const uint32_t layer = r * task.n_weights + first_weight + k;
                const double x = turn != odd ? theirs : odd ? own.sumw2 : own.count;
                if (owner < lanes && k < n_weights && x != 0)
                    atomicAdd(
                        &static_cast<hk_cell *>(task.cells)[cell + layer * task.layer_step].count +
                            odd,
                        x);
            }
        });
    }

    __device__ void walk(uint32_t position, uint32_t stop) {
        for (uint32_t cell = runs.cell_at(position, task.local_cells); position < stop; cell++) {
            const uint32_t end = uniform(min(runs.ends[cell], stop));
            if (end <= position)
                continue;
            each_sum([](hk_cell &own, int, int) { own = {}; });
#pragma unroll 1
            for (; position < end; position += N * teams)
                add_rows(position + team, end);
            position = end;
            join_teams();
            add_to_histogram(Place(task, -1, cell).cell);
        }
    }
};

/* Each warp takes an equal share of the sorted entries, with weights `first` up to `stop`. */
template <int REGIONS, int WIDTH, typename Stored>
__device__ void walk(const hk_task &task, const Runs &runs, uint32_t first, uint32_t stop) {
    const uint32_t n = uniform(runs.ends[task.local_cells - 1]);
    const uint32_t from = n * warp() / WARPS, to = n * (warp() + 1) / WARPS;
#pragma unroll 1
    for (; first < stop; first += 32 * WIDTH)
        Walker<REGIONS, WIDTH, Stored>(task, runs, first, min(stop - first, 32 * WIDTH))
            .walk(from, to);
}

/* Leaves out the entries of events whose weights come in another launch. */
__device__ inline void keep_to_events(Work &work, const hk_variations &shared) {
    const hk_task &task = work.task;
    auto start_of = [&](uint32_t event) {
        const int64_t row =
            read_any_integer(element(task.offsets, event), task.offsets.type) - task.first_offset;
        return uint32_t(min(max(row, int64_t(0)), int64_t(task.n)));
    };
    work.first = uniform(max(work.first, start_of(shared.first_event)));
    work.stop = uniform(min(work.stop, start_of(shared.stop_event)));
}

template <int REGIONS, int WIDTH>
__global__ void __launch_bounds__(HK_BY_BIN_THREADS, 2)
    by_bin(const __grid_constant__ hk_batch batch) {
    const hk_variations &shared = *reinterpret_cast<const hk_variations *>(batch.words);
    /* Blocks that read the same rows run together, so that all but one find them in L2. */
    const uint32_t number = blockIdx.y * gridDim.x + blockIdx.x, in_task = number / gridDim.y;
    Work work(*hk_task_of(&batch, number % gridDim.y), in_task / shared.n_groups);
    const hk_task &task = work.task;
    const hk_task_column &weights = *hk_weights_of(&task);
    if (weights.layout == HK_BY_EVENT)
        keep_to_events(work, shared);
    if (work.is_idle())
        return;
    for (unsigned a = 0; a < task.n_axes; a++)
        share_tables(work.axis(a));
    work.clear_words(task.local_cells);
    __syncthreads();

    const Runs runs(work);
    sort_entries<(REGIONS > 1)>(work, shared, runs);
    const uint32_t first = in_task % shared.n_groups * shared.group_weights;
    const uint32_t stop = min(first + shared.group_weights, uint32_t(task.n_weights));
    if (first == 0)
        work.add_tally();
    if (weights.layout == HK_CONSTANT)
        walk<REGIONS, 1, Constant>(task, runs, first, stop);
    else if (weights.type == HIST_F32)
        walk<REGIONS, WIDTH, float>(task, runs, first, stop);
    else if (weights.type == HIST_F64)
        walk<REGIONS, WIDTH, double>(task, runs, first, stop);
    else
        walk<REGIONS, WIDTH, uint8_t>(task, runs, first, stop);
}

const void *hk_by_bin_kernel(hk_kernel k) {
    return k.loop != HK_BY_BIN || k.w_size ? nullptr
           : k.sink == HK_TO_REGISTERS     ? address_of(by_bin<1, 4>)
           : k.sink == HK_TO_REGIONS       ? address_of(by_bin<HK_MOST_REGIONS, 1>)
                                           : nullptr;
}
