/* The object behind hist_binned_t. Nothing in it changes once it is made. */
#ifndef HK_BINNED_OBJECT_H
#define HK_BINNED_OBJECT_H

#include "histkit/binned.h"
#include "kernels/cpu/binned.h"
#include "kernels/cuda/binned.h"

struct hist_binned {
    hk_binned entries;
    size_t n_events, n_visible;
    int device;         /* HIST_CPU or HIST_CUDA(number) */
    hk_gpu_binned *gpu; /* NULL on the CPU */
};

#endif
