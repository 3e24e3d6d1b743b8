/* The kernels for profiles. */
#include "kernels/cuda/device/by_part.cuh"
#include "kernels/cuda/device/general.cuh"
#include "kernels/cuda/device/profile.cuh"

const void *hk_profile_kernel(hk_kernel k) {
    return k.sink != HK_TO_PROFILE || k.w_size != 16 ? nullptr
           : k.loop == HK_GENERAL ? address_of(general<ProfileCells, HK_PROFILE_THREADS>)
           : k.loop == HK_BY_PART ? address_of(by_part<ProfileCells>)
                                  : nullptr;
}
