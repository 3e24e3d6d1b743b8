/* Sends the tables that rank a call's categories to the device. */
#include "kernels/cuda/runtime.h"

static hk_ranks *nth_ranks(hk_job *job, size_t i) {
    return i < job->n_labels ? &job->axes[i].ranks : &job->combinations;
}

static size_t padded_bytes(const hk_ranks *r) {
    return (hk_ranks_bytes(r) + 15) / 16 * 16;
}

static hk_gpu_error reserve(hk_context *context, size_t bytes) {
    if (bytes <= context->ranks_size)
        return 0;
    cudaFree(context->ranks);
    context->ranks = NULL;
    context->ranks_size = 0;
    HK_CUDA(cudaMalloc((void **)&context->ranks, 2 * bytes));
    context->ranks_size = 2 * bytes;
    return 0;
}

static hk_gpu_error send(const hk_gpu_scope *scope, hk_job *jobs, size_t n) {
    char *at = scope->context->ranks;
    for (hk_job *job = jobs; job < jobs + n; job++)
        for (size_t i = 0; i <= job->n_labels; i++) {
            hk_ranks *r = nth_ranks(job, i);
            if (!r->ranks)
                continue;
            HK_CUDA(cudaMemcpyAsync(at, r->ranks, hk_ranks_bytes(r), cudaMemcpyHostToDevice,
                                    scope->stream));
            r->ranks = (const uint32_t *)at;
            r->keys = r->keys ? (const int64_t *)(r->ranks + r->size) : NULL;
            at += padded_bytes(r);
        }
    return 0;
}

hk_gpu_error hk_feed_with_ranks(const hk_gpu_scope *scope, hk_job *jobs, size_t n, size_t threads,
                                hk_launcher *launch, void *argument, bool *started) {
    size_t bytes = 0;
    for (hk_job *job = jobs; job < jobs + n; job++)
        for (size_t i = 0; i <= job->n_labels; i++)
            bytes += padded_bytes(nth_ranks(job, i));
    if (!bytes)
        return hk_feed(scope, jobs, n, threads, launch, argument, started);
    pthread_mutex_lock(&scope->context->ranks_lock);
    hk_gpu_error error = reserve(scope->context, bytes);
    if (!error)
        error = send(scope, jobs, n);
    if (!error)
        error = hk_feed(scope, jobs, n, threads, launch, argument, started);
    hk_gpu_error late = hk_gpu_wait(scope);
    pthread_mutex_unlock(&scope->context->ranks_lock);
    return error ? error : late;
}
