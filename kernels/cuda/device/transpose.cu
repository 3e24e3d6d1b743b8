/* Copies columns of weights into the rows that by_bin.cu reads, a tile at a time through shared
 * memory, so that both the loads and the stores are coalesced. */
#include "kernels/cuda/device/work.cuh"

constexpr int N = HK_TRANSPOSED_ROWS / 32;

template <typename Real>
static __device__ void load(const hk_task_column &column, uint32_t first, uint32_t last,
                            Real (&out)[N]) {
    auto at = [&](int u) { return element(column, min(first + u * 32 + lane(), last)); };
    if (column.layout == HK_CONSTANT)
        EACH_ITEM out[u] = column.constant;
    else if (column.type == HIST_F32)
        EACH_ITEM out[u] = __ldcs(reinterpret_cast<const float *>(at(u)));
    else if (column.type == HIST_F64)
        EACH_ITEM out[u] = __ldcs(reinterpret_cast<const double *>(at(u)));
    else
        change_each(out, [&](Real, int u) { return hk_read_double(at(u), column.type); });
}

template <typename Real>
static __global__ void __launch_bounds__(HK_TRANSPOSE_THREADS)
    transpose(const __grid_constant__ hk_batch batch) {
    const hk_task &task = only_task(batch);
    auto *tile = reinterpret_cast<Real(*)[HK_TRANSPOSED_ROWS + 1]>(shared_memory);
    const uint32_t first_row = blockIdx.x * HK_TRANSPOSED_ROWS, first_column = blockIdx.y * 32;
    const uint32_t n_rows = min(task.n - first_row, uint32_t(HK_TRANSPOSED_ROWS));
    const uint32_t n_columns = min(task.n_weights - first_column, 32U);
    for (uint32_t k = warp(); k < n_columns; k += blockDim.x / 32) {
        Real items[N] = {};
        load(hk_weights_of(&task)[first_column + k], first_row, task.n - 1, items);
        EACH_ITEM tile[k][u * 32 + lane()] = items[u];
    }
    __syncthreads();
    Real *corner =
        reinterpret_cast<Real *>(task.scratch) + size_t(first_row) * task.layer_step + first_column;
    for (uint32_t row = threadIdx.x / 32; row < n_rows && lane() < n_columns;
         row += blockDim.x / 32)
        corner[row * task.layer_step + lane()] = tile[lane()][row];
}

const void *hk_transpose_kernel(hk_kernel k) {
    return k.loop != HK_TRANSPOSE || k.sink != HK_TO_ROWS ? nullptr
           : k.w_size == 4                                ? address_of(transpose<float>)
           : k.w_size == 8                                ? address_of(transpose<double>)
                                                          : nullptr;
}
