/* The sums that a histogram keeps on GPUs. Histograms here are locked. */
#ifndef HK_DEVICE_H
#define HK_DEVICE_H

#include "kernels/cuda/gpu.h"
#include "src/histogram.h"

/* Records a GPU failure, if it is one. */
hist_status hk_from_gpu(hk_gpu_error error);
/* Enters the device HIST_GPU or HIST_CUDA(number). */
hist_status hk_enter(hk_gpu_scope *scope, int device, void *stream);

/* h's sums on the entered device, made if need be. */
hist_status hk_sums_on(hist_t *h, const hk_gpu_scope *scope, hk_gpu_sums **sums);
/* Fails if a device fault has lost some of h's sums. */
hist_status hk_check_whole(const hist_t *h);
hist_status hk_fold_gpus(hist_t *h);
void hk_drop_gpus(hist_t *h);

#endif
