/* The general kernels for plain sums. */
#include "kernels/cuda/device/counts.cuh"
#include "kernels/cuda/device/general.cuh"
#include "kernels/cuda/device/global.cuh"
#include "kernels/cuda/device/limbs.cuh"

const void *hk_general_kernel(hk_kernel k) {
    return k.loop != HK_GENERAL                        ? nullptr
           : k.sink == HK_TO_COUNTERS && k.w_size == 0 ? address_of(general<Counters>)
           : k.sink == HK_TO_LIMBS && k.w_size == 4    ? address_of(general<Limbs<float>>)
           : k.sink == HK_TO_LIMBS && k.w_size == 8
               ? address_of(general<Limbs<double>, HK_WIDE_THREADS>)
           : k.sink == HK_TO_GLOBAL && k.w_size == 8 ? address_of(general<GlobalCells>)
                                                     : nullptr;
}
