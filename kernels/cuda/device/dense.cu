/* The dense kernels for plain sums. */
#include "kernels/cuda/device/counts.cuh"
#include "kernels/cuda/device/dense.cuh"
#include "kernels/cuda/device/global.cuh"
#include "kernels/cuda/device/limbs.cuh"

const void *hk_dense_kernel(hk_kernel k) {
    return k.loop != HK_DENSE                          ? nullptr
           : k.sink == HK_TO_COUNTERS && k.w_size == 0 ? dense_kernel<Counters, HK_DENSE_AXES>(k)
           : k.sink == HK_TO_LIMBS && k.w_size == 4
               ? dense_kernel<Limbs<float, false>, HK_DENSE_AXES>(k)
           : k.sink == HK_TO_LIMBS && k.w_size == 8
               ? dense_kernel<Limbs<double, false>, HK_DENSE_AXES>(k)
           : k.sink == HK_TO_GLOBAL && k.w_size == 8 ? dense_kernel<GlobalCells, HK_DENSE_AXES>(k)
                                                     : nullptr;
}
