/* Summing prebinned entries on a GPU, as an addition to gpu.h. */
#ifndef HK_GPU_BINNED_H
#define HK_GPU_BINNED_H

#ifdef __cplusplus
extern "C" {
#endif

#include "kernels/binned.h"
#include "kernels/cuda/gpu.h"

/* The device memory and the launch plan for one set of prebinned entries. */
typedef struct hk_gpu_binned hk_gpu_binned;

/* The caller frees *made, even on failure. */
hk_gpu_error hk_gpu_prebin(const hk_gpu_scope *scope, const hk_binned *b, hk_gpu_binned **made);
void hk_gpu_free_binned(hk_gpu_binned *g);
hk_gpu_error hk_gpu_reweight(const hk_gpu_scope *scope, hk_gpu_binned *g, const hk_reweighting *r,
                             bool wait);
hk_gpu_error hk_gpu_wait_for_binned(hk_gpu_binned *g);

/* The parameters of both kernels are an hk_round, hk_segment_arrays and an hk_reweighting. */
const void *hk_weight_segments_kernel(unsigned type, bool gathers);
const void *hk_partial_segments_kernel(void);

#ifdef __cplusplus
}
#endif

#endif
