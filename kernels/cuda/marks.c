/* Orders the work of several streams on one histogram. One event covers them all, because each
 * stream waits for it before setting it again. */
#include "kernels/cuda/runtime.h"

static bool is_default(const hk_gpu_scope *scope) {
    return !scope->stream || scope->stream == cudaStreamLegacy;
}

hk_gpu_error hk_gpu_follow(const hk_gpu_scope *scope, const hk_gpu_mark *mark) {
    if (!mark->pending || (mark->on_default && is_default(scope)))
        return 0;
    return cudaStreamWaitEvent(scope->stream, mark->event, 0);
}

hk_gpu_error hk_gpu_set_mark(const hk_gpu_scope *scope, hk_gpu_mark *mark) {
    if (!mark->event &&
        cudaEventCreateWithFlags((cudaEvent_t *)&mark->event, cudaEventDisableTiming))
        return hk_gpu_wait(scope); /* too late to fail: the work is queued */
    mark->pending = true;
    mark->on_default = is_default(scope);
    return cudaEventRecord(mark->event, scope->stream);
}

hk_gpu_error hk_gpu_await(hk_gpu_mark *mark) {
    if (!mark->pending)
        return 0;
    HK_CUDA(hk_gpu_start());
    HK_CUDA(cudaEventSynchronize(mark->event));
    mark->pending = false;
    return 0;
}

bool hk_gpu_is_pending(const hk_gpu_mark *mark) {
    return mark->pending && !hk_gpu_start() && cudaEventQuery(mark->event) == cudaErrorNotReady;
}

void hk_gpu_free_mark(hk_gpu_mark *mark) {
    hk_gpu_await(mark);
    if (mark->event && !hk_gpu_start())
        cudaEventDestroy(mark->event);
}
