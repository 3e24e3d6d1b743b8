/* Many float weights on a few bins, as for the systematic variations of an analysis.
 *
 * Idea: there is an add for every four bytes read, which atomics cannot keep up with. But with so
 * few bins each thread can own a histogram of doubles in shared memory, and add to it with a plain
 * load and store. A thread keeps to one weight column, and finds the bins for itself: that costs
 * less than the barriers that sharing them would need. Every sum is a sum of doubles. */
#include "kernels/cuda/device/work.cuh"

constexpr int AHEAD = 1536; /* rows that are on their way to L2 */
constexpr int N = 24;       /* a block has few threads, so each keeps more loads in flight */

/* Thread (k, j) takes weight k of the rows j, j + 32 and so on. They are numbered in the order in
 * which the weights lie in memory. */
struct ThreadMap {
    const hk_task &task;
    __device__ uint32_t k() const {
        return task.interleaved ? threadIdx.x % task.n_weights : threadIdx.x / 32;
    }
    __device__ uint32_t j() const {
        return task.interleaved ? threadIdx.x / task.n_weights : lane();
    }
    __device__ uint32_t thread(uint32_t of_k, uint32_t of_j) const {
        return task.interleaved ? of_j * task.n_weights + of_k : of_k * 32 + of_j;
    }
};

/* Prefetches the tile at `first` into L2. Each thread asks for the line where N weights start. */
template <typename Real>
static __device__ void prefetch_tile(const Work &work, const hk_task_column &weights,
                                     uint32_t first) {
    const char *at = work.task.interleaved ? element(*hk_weights_of(&work.task), first) +
                                                 threadIdx.x * N * sizeof(float)
                                           : element(weights, first + lane() * N);
    prefetch(at);
    if (threadIdx.x < N * sizeof(Real))
        prefetch(element(work.axis(0).column, first) + threadIdx.x * 32);
}

/* Returns how many of the entries are visible. Calls reload() once x and w are free. */
template <typename Real, int N, typename Reload>
static __device__ uint32_t add(const Work &work, Real (&x)[N], const float (&w)[N], Reload reload) {
    const hk_task_axis &axis = work.axis(0);
    uint32_t index[N], visible = 0;
    float held[N];
    locate(axis, work.shared, x, index);
    EACH_ITEM held[u] = w[u];
    reload();
    /* Threads' cells alternate, so that lanes never meet in one bank. */
    double2 *own = work.bins<double2>() + threadIdx.x;
    EACH_ITEM {
        double2 cell = own[index[u] * blockDim.x];
        double weight = held[u];
        own[index[u] * blockDim.x] = {cell.x + weight, cell.y + weight * weight};
        visible += index[u] - 1 < axis.nbins;
    }
    return visible;
}

template <typename Real>
__global__ void __launch_bounds__(32 * HK_PRIVATE_WEIGHTS, 1)
    private_cells(const __grid_constant__ hk_batch batch) {
    const Work work(only_task(batch));
    share_tables(work.axis(0));
    work.clear_words(work.task.n_slots * (sizeof(hk_cell) / 4));
    __syncthreads();

    const ThreadMap threads{work.task};
    const hk_task_column weights = work.weight(threads.k());
    const Real *xs = reinterpret_cast<const Real *>(work.axis(0).column.data);
    const uint32_t whole = work.stop - (work.stop - work.first) % (32 * N);
    uint32_t row = work.first + threads.j(), nentries = 0;
    Real x[N];
    float w[N];
    auto load = [&] {
        if (row >= whole)
            return;
        if (row + AHEAD < whole)
            prefetch_tile<Real>(work, weights, row - threads.j() + AHEAD);
        const char *at = element(weights, row);
        EACH_ITEM x[u] = __ldg(xs + row + u * 32);
        EACH_ITEM w[u] = __ldcs(reinterpret_cast<const float *>(at + u * 32 * weights.stride));
    };
    for (load(); row < whole;) {
        row += 32 * N;
        nentries += add(work, x, w, load);
    }
    for (; row < work.stop; row += 32) {
        Real last_x[] = {xs[row]};
        float last_w[] = {*reinterpret_cast<const float *>(element(weights, row))};
        nentries += add(work, last_x, last_w, [] {});
    }

    __syncthreads();
    work.flush<PLAIN>([&](uint32_t cell, uint32_t, uint32_t j, bool second) {
        uint32_t k = cell / work.task.local_cells, index = cell % work.task.local_cells;
        return work.bins<double>()[2 * (index * blockDim.x + threads.thread(k, j)) + second];
    });
    work.tally(0, threads.k() ? 0 : nentries, threadIdx.x ? 0 : work.stop - work.first);
    work.add_tally();
}

const void *hk_private_kernel(hk_kernel k) {
    return k.loop != HK_PRIVATE || k.sink != HK_TO_LIMBS || k.w_size != 4 || k.n_axes != 1 ? nullptr
           : k.x_size == 4 ? address_of(private_cells<float>)
           : k.x_size == 8 ? address_of(private_cells<double>)
                           : nullptr;
}
