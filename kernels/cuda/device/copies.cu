/* Kernels that move a histogram's memory: many small copies at once, and bins to dense arrays. */
#include "kernels/cuda/copies.h"
#include "kernels/cuda/device/warp.cuh"

static __global__ void copy_each(const __grid_constant__ hk_copies copies) {
    const hk_copy &copy = copies.list[blockIdx.x];
    const auto *from = static_cast<const uint32_t *>(copy.from);
    for (size_t i = threadIdx.x; i < copy.bytes / sizeof *from; i += blockDim.x)
        static_cast<uint32_t *>(copy.to)[i] = from ? from[i] : 0;
}

static __device__ void put(double *array, uint32_t at, double x, bool add) {
    if (array && add)
        atomicAdd(array + at, x);
    else if (array)
        array[at] = x;
}

static __global__ void export_blocks(const __grid_constant__ hk_export job) {
    uint32_t rest = blockIdx.x * blockDim.x + threadIdx.x, to = job.starts[blockIdx.y];
    size_t from = 0, cells = 1;
    for (uint32_t a = job.n_axes; a-- > 0;) {
        const hk_window &axis = job.axes[a];
        from += (axis.first + rest % axis.n) * cells;
        to += rest % axis.n * axis.stride;
        rest /= axis.n;
        cells *= axis.extent;
    }
    if (rest)
        return;
    const hk_cell cell = job.cells[blockIdx.y * cells + from];
    put(job.counts, to, cell.count, job.add);
    put(job.sumw2, to, cell.sumw2, job.add);
}

const void *hk_copy_kernel(void) {
    return address_of(copy_each);
}

const void *hk_export_kernel(void) {
    return address_of(export_blocks);
}
