/* A warp's sums over one run of runs.cuh, in registers: OneRegion or EightRegions.
 *
 * Each takes a range of the weights of every row. start(cell) begins a run, add(position, stop)
 * takes its next step() entries, and finish(first, stop) adds its sums to the histogram. */
#pragma once

#include "kernels/cuda/device/runs.cuh"

/* Stands for the type of the weights where the only weight is a constant. */
struct Constant {};

template <typename Stored>
struct RunSums {
    static constexpr bool CONSTANT = std::is_same_v<Stored, Constant>;
    using Loaded = std::conditional_t<CONSTANT, double, Stored>;
    const hk_task &task;
    const Runs &runs;
    uint32_t first_weight, n_weights;
    const char *column; /* the lane's first weight, in row 0 */
    int ahead;          /* how many weights there are from that one on */
    hk_cell *cells;     /* of the run, for the first weight */

    __device__ RunSums(const hk_task &its_task, const Runs &sorted, uint32_t first, uint32_t n,
                       uint32_t own)
        : task(its_task), runs(sorted), first_weight(first), n_weights(n),
          column(hk_weights_of(&task)->data + (first + own) * sizeof(Stored)),
          ahead(in_register(n - own)) {
        asm volatile("" : "+l"(column)); /* or the compiler recomputes it for every row */
    }

    __device__ void start(uint32_t cell) {
        cells = static_cast<hk_cell *>(task.cells) +
                (Place(task, -1, cell).cell + first_weight * task.layer_step);
    }

    __device__ hk_cell *cell_of(uint32_t region, uint32_t weight) const {
        return cells + (region * task.n_weights + weight) * task.layer_step;
    }

    /* Loads the lane's weights of one entry, which are APART columns apart. Those past the end are
     * 0. */
    template <int APART, int N>
    __device__ void load(uint32_t position, Loaded (&w)[N]) const {
        const hk_task_column &matrix = *hk_weights_of(&task);
        if constexpr (CONSTANT) {
            w[0] = ahead > 0 ? matrix.constant : 0;
        } else {
            const char *row = column + uint64_t(runs.rows[position]) * uint32_t(matrix.stride);
            EACH_ITEM w[u] =
                u * APART < ahead ? __ldca(reinterpret_cast<const Stored *>(row) + u * APART) : 0;
        }
    }

    __device__ double factor(uint32_t position) const {
        return task.has_factor ? runs.factors[position] : 1;
    }

    /* L2 serves a sector at a time, so two lanes add one cell's count and sumw2 together.
     * cell_for(lane) gives the cell for that lane's sums, or NULL. */
    template <typename CellFor>
    __device__ void add_to_histogram(hk_cell own, CellFor cell_for) const {
        const unsigned odd = lane() % 2;
        const double theirs = __shfl_xor_sync(ALL_LANES, odd ? own.count : own.sumw2, 1);
#pragma unroll
        for (unsigned turn = 0; turn < 2; turn++) {
            hk_cell *cell = cell_for(lane() - odd + turn);
            const double x = turn != odd ? theirs : odd ? own.sumw2 : own.count;
            if (cell && x != 0)
                atomicAdd(&cell->count + odd, x);
        }
    }
};

/* Up to 32 * WIDTH weights, WIDTH for each lane. With 16 weights or fewer the lanes form teams,
 * which take rows side by side. */
template <typename Stored, int WIDTH>
struct OneRegion : RunSums<Stored> {
    using Loaded = typename RunSums<Stored>::Loaded;
    /* The rows whose loads a team keeps in flight: as many as the registers hold. */
    static constexpr int N = (WIDTH > 1 ? 24 : 12) / WIDTH / (sizeof(Loaded) > 4 ? 2 : 1);
    uint32_t lanes, teams; /* lanes in each team */
    uint32_t team;
    hk_cell sums[WIDTH] = {};

    __device__ OneRegion(const hk_task &task, const Runs &runs, uint32_t first, uint32_t n)
        : RunSums<Stored>(task, runs, first, n, WIDTH > 1 ? lane() : lane() % n),
          lanes(WIDTH > 1 ? 32 : n), teams(32 / lanes), team(WIDTH > 1 ? 0 : lane() / n) {}

    __device__ uint32_t step() const { return N * teams; }

    __device__ void add(uint32_t position, uint32_t stop) {
        Loaded loaded[N][WIDTH];
        position += team;
        EACH_ITEM this->template load<32>(min(position + u * teams, stop - 1), loaded[u]);
        __syncwarp(); /* keeps the compiler from delaying each load until its add */
        EACH_ITEM {
            const uint32_t at = position + u * teams;
            const double factor = at < stop ? this->factor(at) : 0;
#pragma unroll
            for (int j = 0; j < WIDTH; j++) {
                const double w = __dmul_rn(at < stop ? loaded[u][j] : 0, factor);
                sums[j] = {sums[j].count + w, fma(w, w, sums[j].sumw2)};
            }
        }
    }

    __device__ void finish(uint32_t, uint32_t) {
#pragma unroll 1
        for (uint32_t distance = 1; distance < teams; distance *= 2) {
            const double count = __shfl_down_sync(ALL_LANES, sums->count, distance * lanes);
            const double sumw2 = __shfl_down_sync(ALL_LANES, sums->sumw2, distance * lanes);
            if (team + distance < teams)
                *sums = {sums->count + count, sums->sumw2 + sumw2};
        }
#pragma unroll
        for (int j = 0; j < WIDTH; j++) {
            this->add_to_histogram(sums[j], [&](uint32_t owner) {
                return owner + 32 * j < this->n_weights ? this->cell_of(0, owner + 32 * j)
                                                        : nullptr;
            });
            sums[j] = {};
        }
    }
};

/* c += a b, for matrices of 8 x 4 and 4 x 8. Lane 4 i + k holds a[i][k], b[k][i], and c[i][2 k] and
 * the next. From Ampere on it is one instruction. */
__device__ inline void add_product(double (&c)[2], double a, double b) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(c[0]), "+d"(c[1])
                 : "d"(a), "d"(b));
#else
#pragma unroll 1
    for (unsigned k = 0; k < 4; k++) {
        const double left = __shfl_sync(ALL_LANES, a, lane() / 4 * 4 + k);
        c[0] = fma(left, __shfl_sync(ALL_LANES, b, lane() % 4 * 8 + k), c[0]);
        c[1] = fma(left, __shfl_sync(ALL_LANES, b, lane() % 4 * 8 + 4 + k), c[1]);
    }
#endif
}

/* Eight regions, and up to 32 weights in tiles of eight. The sums of four entries are a matrix
 * product: (regions x entries) of 0 or 1, times (entries x weights). */
template <typename Stored>
struct EightRegions : RunSums<Stored> {
    using Loaded = typename RunSums<Stored>::Loaded;
    static constexpr int TILES = RunSums<Stored>::CONSTANT ? 1 : 4;
    static constexpr int N = sizeof(Loaded) > 4 ? 1 : 2; /* groups of four entries in flight */
    double counts[TILES][2] = {}, squares[TILES][2] = {};

    __device__ EightRegions(const hk_task &task, const Runs &runs, uint32_t first, uint32_t n)
        : RunSums<Stored>(task, runs, first, n, lane() / 4) {}

    __device__ uint32_t step() const { return 4 * N; }

    __device__ void add(uint32_t position, uint32_t stop) {
        Loaded loaded[N][TILES];
        position += lane() % 4;
        EACH_ITEM this->template load<8>(min(position + 4 * u, stop - 1), loaded[u]);
        __syncwarp();
        EACH_ITEM {
            const uint32_t at = min(position + 4 * u, stop - 1);
            const bool has = position + 4 * u < stop && this->runs.regions[at] >> lane() / 4 & 1;
            const double inside = has ? 1 : 0, factor = this->factor(at);
#pragma unroll
            for (int tile = 0; tile < TILES; tile++)
                if (8 * tile < this->n_weights) {
                    const double w = __dmul_rn(loaded[u][tile], factor);
                    add_product(counts[tile], inside, w);
                    add_product(squares[tile], inside, w * w);
                }
        }
    }

    __device__ void add_one_by_one(uint32_t position, uint32_t stop) const {
#pragma unroll 1
        for (position += lane() % 4; position < stop; position += 4) {
            Loaded loaded[TILES];
            this->template load<8>(position, loaded);
#pragma unroll 1
            for (uint32_t k = lane() / 4; k < this->n_weights; k += 8) {
                const double w = __dmul_rn(pick(loaded, k / 8), this->factor(position));
                for (unsigned left = this->runs.regions[position]; left; left &= left - 1)
                    add_to_cell(this->cell_of(__ffs(left) - 1, k), w, w * w);
            }
        }
        __syncwarp();
    }

    /* 0 times an infinity or NaN is NaN, which would reach every region. So a run with such a
     * weight is added again, one entry at a time. Otherwise the sums of regions and weights that do
     * not exist are 0, and are never added. */
    __device__ void finish(uint32_t first, uint32_t stop) {
        double all = 0;
#pragma unroll
        for (int i = 0; i < 2 * TILES; i++)
            all += squares[i / 2][i % 2];
        const bool spoiled = __any_sync(ALL_LANES, !isfinite(all));
#pragma unroll
        for (int i = 0; i < 2 * TILES; i++) {
            double &count = counts[i / 2][i % 2], &square = squares[i / 2][i % 2];
            if (!spoiled && i / 2 * 8 < this->n_weights)
                this->add_to_histogram({count, square}, [&](uint32_t owner) {
                    return this->cell_of(owner / 4, i / 2 * 8 + owner % 4 * 2 + i % 2);
                });
            count = square = 0;
        }
        if (spoiled)
            add_one_by_one(first, stop);
    }
};
