/* Runs a fill: reserves the scratch that its plan wants, and then sends the plan's launches. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "kernels/cuda/runtime.h"

enum {
    FREE_SHARE = 8,         /* the scratch takes at most an eighth of the free memory */
    SCRATCH_STEP = 32 << 20 /* so that fills of slowly rising size seldom allocate */
};

const void *hk_find_kernel(hk_kernel kernel) {
    static const void *(*const files[])(hk_kernel) = {
        hk_dense_kernel, hk_mixed_kernel, hk_general_kernel, hk_by_bin_kernel, hk_transpose_kernel,
        hk_parts_kernel, hk_exact_kernel, hk_profile_kernel, hk_set_kernel};
    const void *found = NULL;
    for (size_t i = 0; !found && i < sizeof files / sizeof *files; i++)
        found = files[i](kernel);
    return found;
}

static void trace(const hk_launch *launch) {
    static const char *const loops[HK_LOOPS] = {"general", "dense",  "mixed",
                                                "by-part", "by-bin", "transpose"};
    static const char *const sinks[HK_SINKS] = {"counters", "limbs", "exact", "profile",
                                                "global",   "parts", "set",   "registers",
                                                "regions",  "rows"};
    const hk_task *task = hk_task_of(&launch->batch, 0);
    const hk_kernel *kernel = &launch->kernel;
    fprintf(
        stderr,
        "histkit: %s %s w%u x%u blocks=%u tasks=%u rows=%u weights=%u parts=%u copies=%u slots=%u "
        "shared=%zu\n",
        loops[kernel->loop], sinks[kernel->sink], kernel->w_size, kernel->x_size, launch->blocks,
        launch->n_tasks, task->n, task->n_weights, task->n_parts, task->copies, task->n_slots,
        launch->shared_size);
}

int hk_send_launch(const hk_launch *launch, void *argument) {
    const hk_sender *sender = argument;
    if (getenv("HISTKIT_GPU_TRACE"))
        trace(launch);
    if (launch->clear_size)
        HK_CUDA(cudaMemsetAsync(sender->scratch, 0, launch->clear_size, sender->stream));
    HK_CUDA(cudaLaunchKernel(hk_find_kernel(launch->kernel),
                             (dim3){launch->blocks, launch->n_tasks, 1},
                             (dim3){launch->threads, 1, 1}, (void *[]){(void *)&launch->batch},
                             launch->shared_size, sender->stream));
    *sender->started = true;
    return 0;
}

static hk_gpu_error launch_fills(const hk_gpu_scope *scope, const hk_job *jobs, size_t n,
                                 void *argument, bool *started) {
    hk_scratch scratch = scope->stage_scratch ? (hk_scratch){scope->stage_scratch, HK_STAGE_SIZE}
                                              : *(const hk_scratch *)argument;
    hk_sender sender = {scope->stream, scratch.memory, started};
    return hk_plan_fills(&scope->context->card, jobs, n, scratch, hk_send_launch, &sender);
}

static void replace_scratch(hk_context *context, hk_scratch scratch) {
    if (context->scratch.memory) {
        cudaEventSynchronize(context->scratch_free);
        cudaFree(context->scratch.memory);
    }
    context->scratch = scratch;
}

void hk_gpu_release_scratch(const hk_gpu_scope *scope) {
    hk_context *context = scope->context;
    pthread_mutex_lock(&context->scratch_lock);
    replace_scratch(context, (hk_scratch){0});
    pthread_mutex_unlock(&context->scratch_lock);
}

/* Failing is no error, since the plan also works with less scratch or with none. */
static void grow_scratch(hk_context *context, size_t wanted) {
    size_t spare, total;
    if (wanted <= context->scratch.size || cudaMemGetInfo(&spare, &total))
        return;
    if (!context->scratch_free &&
        cudaEventCreateWithFlags(&context->scratch_free, cudaEventDisableTiming))
        return;
    size_t allowed = spare / FREE_SHARE / SCRATCH_STEP * SCRATCH_STEP;
    hk_scratch larger = {.size = MIN(roundup(wanted, SCRATCH_STEP), allowed)};
    if (larger.size > context->scratch.size && !cudaMalloc((void **)&larger.memory, larger.size))
        replace_scratch(context, larger);
}

/* Fills on all streams share the scratch, so each waits until the previous one is done with it. */
static hk_gpu_error fill_with_scratch(const hk_gpu_scope *scope, hk_job *jobs, size_t n,
                                      bool *started) {
    hk_context *context = scope->context;
    if (context->scratch.memory)
        HK_CUDA(cudaStreamWaitEvent(scope->stream, context->scratch_free, 0));
    hk_gpu_error error =
        hk_feed_with_ranks(scope, jobs, n, 1, launch_fills, &context->scratch, started);
    hk_gpu_error late = context->scratch.memory
                            ? (hk_gpu_error)cudaEventRecord(context->scratch_free, scope->stream)
                            : 0;
    return error ? error : late;
}

static bool has_host_columns(hk_job *jobs, size_t n) {
    for (hk_job *job = jobs; job < jobs + n; job++)
        for (size_t i = 0; i < hk_count_columns(job); i++)
            if (hk_on_host(hk_nth_column(job, i)))
                return true;
    return false;
}

hk_gpu_error hk_gpu_fill(const hk_gpu_scope *scope, hk_job *jobs, size_t n, size_t threads,
                         bool *started) {
    hk_context *context = scope->context;
    size_t wanted = hk_scratch_wanted(&context->card, jobs, n);
    /* Several threads launch slices of host columns at once, so each has its stage's scratch. */
    if (!wanted || has_host_columns(jobs, n))
        return hk_feed_with_ranks(scope, jobs, n, threads, launch_fills, &(hk_scratch){0}, started);
    pthread_mutex_lock(&context->scratch_lock);
    grow_scratch(context, wanted);
    hk_gpu_error error = fill_with_scratch(scope, jobs, n, started);
    pthread_mutex_unlock(&context->scratch_lock);
    return error;
}
