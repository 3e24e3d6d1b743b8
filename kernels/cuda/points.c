#include "kernels/cuda/points.h"

#include <sys/param.h>

#include "kernels/cuda/runtime.h"

enum { FEWEST_BLOCKS = 2 }; /* on each multiprocessor, to keep enough loads in flight */

hk_gpu_error hk_gpu_look_up(const hk_gpu_scope *scope, const hk_points *points) {
    const hk_card *card = &scope->context->card;
    const size_t most = card->shared_size / FEWEST_BLOCKS;
    const size_t shared = points->table_bytes <= most ? points->table_bytes : 0;
    const void *kernel = hk_points_kernel(shared);
    int resident;
    if (shared)
        HK_CUDA(
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)most));
    HK_CUDA(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, HK_POINT_THREADS, shared));
    size_t tiles = howmany(points->n, (size_t)HK_POINT_THREADS * HK_THREAD_POINTS);
    unsigned blocks = (unsigned)MIN(tiles, (size_t)resident * card->multiprocessors);
    return cudaLaunchKernel(kernel, (dim3){blocks, 1, 1}, (dim3){HK_POINT_THREADS, 1, 1},
                            (void *[]){(void *)points}, shared, scope->stream);
}
