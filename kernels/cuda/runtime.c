/* Devices and their errors. Nothing here runs until a GPU is asked for. */
#include "kernels/cuda/runtime.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

bool hk_gpu_is_unfit(hk_gpu_error error) {
    return error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion ||
           error == cudaErrorJitCompilationDisabled || error == cudaErrorJitCompilerNotFound ||
           error == cudaErrorInvalidDeviceFunction;
}

hist_status hk_gpu_status(hk_gpu_error error) {
    if (hk_gpu_is_unfit(error))
        return HIST_ERROR_NO_GPU;
    switch (error) {
    case HK_NO_HOST_MEMORY:
    case cudaErrorMemoryAllocation:
        return HIST_ERROR_MEMORY;
    case HK_FORKED:
    case cudaErrorInitializationError:
    case cudaErrorNoDevice:
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorDevicesUnavailable:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
        return HIST_ERROR_NO_GPU;
    default:
        return HIST_ERROR_GPU;
    }
}

const char *hk_gpu_message(hk_gpu_error error) {
    switch (error) {
    case HK_NO_HOST_MEMORY:
        return "out of host memory";
    case cudaErrorMemoryAllocation:
        return "out of device memory";
    case HK_FORKED:
    case cudaErrorInitializationError:
        return "CUDA cannot start, as in any process forked after its parent used CUDA; "
               "fork first, or spawn the process instead";
    case cudaErrorInsufficientDriver:
        return "there is no NVIDIA driver, or it is older than the CUDA that built histkit";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorJitCompilationDisabled:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorInvalidDeviceFunction:
        return "this histkit has no kernel image for the card, and the driver cannot make one; "
               "build it with CUDAARCHS set to the card's architecture (a V100 needs CUDA 12)";
    default:
        return cudaGetErrorString(error);
    }
}

/* A forked child inherits CUDA's state but not its threads, so it must not call CUDA at all. */
static atomic_bool running, forked;

static void note_fork(void) {
    forked = true;
}

hk_gpu_error hk_gpu_start(void) {
    if (running)
        return forked ? HK_FORKED : 0;
    int count;
    HK_CUDA(cudaGetDeviceCount(&count));
    if (pthread_atfork(NULL, NULL, note_fork))
        return HK_NO_HOST_MEMORY;
    running = true;
    return 0;
}

hk_gpu_error hk_gpu_count(int *count) {
    HK_CUDA(hk_gpu_start());
    return cudaGetDeviceCount(count);
}

hk_gpu_error hk_gpu_name(int device, char *name, size_t size) {
    struct cudaDeviceProp properties;
    HK_CUDA(hk_gpu_start());
    if (device < 0)
        HK_CUDA(cudaGetDevice(&device));
    HK_CUDA(cudaGetDeviceProperties(&properties, device));
    snprintf(name, size, "%s", properties.name);
    return 0;
}

hk_gpu_error hk_gpu_place(const void *pointer, uint8_t *place, int *device) {
    HK_CUDA(hk_gpu_start());
    struct cudaPointerAttributes attributes;
    HK_CUDA(cudaPointerGetAttributes(&attributes, pointer));
    *place = attributes.type == cudaMemoryTypeUnregistered ? HK_PAGEABLE
             : attributes.type == cudaMemoryTypeHost       ? HK_PINNED
                                                           : HK_ON_DEVICE;
    if (attributes.type == cudaMemoryTypeDevice)
        *device = attributes.device;
    return 0;
}

/* Raises the shared memory limit of every kernel with this loop and sink, which also loads it.
 * Loading it at its first launch instead could run out of memory when a fill is half done. */
static hk_gpu_error load_kernels(const hk_card *card, hk_kernel k) {
    bool typed = k.loop == HK_DENSE || k.loop == HK_MIXED;
    const uint8_t largest = typed ? sizeof(double) : 0, most_axes = typed ? HK_MIXED_AXES : 0;
    for (k.w_size = 0; k.w_size <= 16; k.w_size += 4)
        for (k.x_size = 0; k.x_size <= largest; k.x_size += 4)
            for (k.n_axes = 0; k.n_axes <= most_axes; k.n_axes++) {
                const void *kernel = hk_find_kernel(k);
                if (kernel)
                    HK_CUDA(cudaFuncSetAttribute(kernel,
                                                 cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                 (int)card->shared_size));
            }
    return 0;
}

static hk_gpu_error read_card(hk_card *card, int device) {
    int multiprocessors, shared_size, cache_size;
    HK_CUDA(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    HK_CUDA(cudaDeviceGetAttribute(&shared_size, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
    HK_CUDA(cudaDeviceGetAttribute(&cache_size, cudaDevAttrL2CacheSize, device));
    *card = (hk_card){(size_t)multiprocessors, (size_t)shared_size - HK_STATIC_SHARED,
                      (size_t)cache_size};
    return 0;
}

static hk_gpu_error set_up(hk_context *context, int device) {
    HK_CUDA(read_card(&context->card, device));
    for (int pair = 0; pair < HK_LOOPS * HK_SINKS; pair++)
        HK_CUDA(load_kernels(&context->card,
                             (hk_kernel){.loop = pair / HK_SINKS, .sink = pair % HK_SINKS}));
    HK_CUDA(cudaFuncGetAttributes(&(struct cudaFuncAttributes){0}, hk_copy_kernel()));
    pthread_mutex_init(&context->buffer_lock, NULL);
    pthread_mutex_init(&context->scratch_lock, NULL);
    pthread_mutex_init(&context->stages_lock, NULL);
    pthread_mutex_init(&context->survey_lock, NULL);
    pthread_mutex_init(&context->ranks_lock, NULL);
    return cudaStreamCreateWithFlags(&context->service, cudaStreamNonBlocking);
}

static hk_gpu_error find_context(hk_gpu_scope *scope) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static hk_context *contexts;
    int count;
    HK_CUDA(cudaGetDeviceCount(&count));
    pthread_mutex_lock(&lock);
    if (!contexts)
        contexts = calloc((size_t)count, sizeof *contexts);
    hk_gpu_error error = HK_NO_HOST_MEMORY;
    if (contexts) {
        scope->context = &contexts[scope->device];
        error = scope->context->service ? 0 : set_up(scope->context, scope->device);
    }
    pthread_mutex_unlock(&lock);
    return error;
}

hk_gpu_error hk_gpu_enter(hk_gpu_scope *scope, int device, void *stream) {
    HK_CUDA(hk_gpu_start());
    HK_CUDA(cudaGetDevice(&scope->previous));
    scope->device = device < 0 ? scope->previous : device;
    scope->stream = stream;
    scope->stage_scratch = NULL;
    if (scope->device != scope->previous)
        HK_CUDA(cudaSetDevice(scope->device));
    hk_gpu_error error = find_context(scope);
    if (error)
        hk_gpu_leave(scope);
    return error;
}

hk_gpu_error hk_gpu_check(int device) {
    hk_gpu_scope scope;
    HK_CUDA(hk_gpu_enter(&scope, device, NULL));
    hk_gpu_leave(&scope);
    return 0;
}

void hk_gpu_leave(const hk_gpu_scope *scope) {
    if (scope->device != scope->previous)
        cudaSetDevice(scope->previous);
}

hk_gpu_error hk_gpu_wait(const hk_gpu_scope *scope) {
    return cudaStreamSynchronize(scope->stream);
}
