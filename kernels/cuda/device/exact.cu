/* The kernels for exact sums. */
#include "kernels/cuda/device/by_part.cuh"
#include "kernels/cuda/device/dense.cuh"
#include "kernels/cuda/device/exact.cuh"
#include "kernels/cuda/device/general.cuh"

template <typename Sink, int GENERAL_THREADS>
static const void *kernel_for(hk_kernel k) {
    return k.loop == HK_GENERAL   ? address_of(general<Sink, GENERAL_THREADS>)
           : k.loop == HK_DENSE   ? dense_kernel<Sink, 1>(k)
           : k.loop == HK_BY_PART ? address_of(by_part<Sink>)
                                  : nullptr;
}

const void *hk_exact_kernel(hk_kernel k) {
    return k.sink != HK_TO_EXACT ? nullptr
           : k.w_size == 4       ? kernel_for<ExactLimbs<float>, HK_THREADS>(k)
           : k.w_size == 8       ? kernel_for<ExactLimbs<double>, HK_WIDE_THREADS>(k)
                                 : nullptr;
}
