/* Entering a GPU. */
#ifndef HK_DEVICE_H
#define HK_DEVICE_H

#include "src/histogram.h"
#include "src/storage/device.h"

/* Enters the device HIST_GPU or HIST_CUDA(number). */
hist_status hk_enter(hk_gpu_scope *scope, int device, void *stream);

#endif
