/* Sends the plan of plan/segments.h to a device, and launches its rounds. */
#include "kernels/cuda/binned.h"

#include <stdlib.h>
#include <sys/param.h>

#include "kernels/cuda/plan/segments.h"
#include "kernels/cuda/runtime.h"

struct hk_gpu_binned {
    hk_segment_plan plan;     /* its arrays are freed once they are uploaded */
    hk_segment_arrays arrays; /* on the device, in one allocation that starts at `segments` */
    pthread_mutex_t lock;     /* one sum at a time, since all use the same partial sums */
    cudaEvent_t done;         /* recorded after the latest sum that was not waited for */
    bool queued;              /* that sum may still be running */
};

/* CUDA loads a kernel on first use, which can run out of memory. Loading them all now keeps that
 * from happening halfway through a sum. */
static hk_gpu_error load_kernels(void) {
    static const unsigned TYPES[] = {HIST_F32, HIST_F64, HIST_I8};
    struct cudaFuncAttributes unused;
    for (size_t i = 0; i < 2 * sizeof TYPES / sizeof *TYPES; i++)
        HK_CUDA(cudaFuncGetAttributes(&unused, hk_weight_segments_kernel(TYPES[i / 2], i % 2)));
    return cudaFuncGetAttributes(&unused, hk_partial_segments_kernel());
}

static hk_gpu_error send_plan(const hk_gpu_scope *scope, hk_gpu_binned *g) {
    const hk_segment_plan *plan = &g->plan;
    hk_segment_arrays *to = &g->arrays;
    size_t segments = plan->n_segments * sizeof(hk_segment);
    size_t entries = plan->n_items * sizeof(uint32_t), events = plan->arrays.events ? entries : 0;
    if (!segments)
        return 0;
    HK_CUDA(hk_gpu_alloc((void **)&to->segments,
                         segments + plan->n_partials * sizeof(hk_cell) + entries + events));
    to->partials = (hk_cell *)(to->segments + plan->n_segments);
    to->entries = (uint32_t *)(to->partials + plan->n_partials);
    to->events = to->entries + plan->n_items;
    HK_CUDA(hk_gpu_upload(scope, to->segments, plan->arrays.segments, segments));
    HK_CUDA(hk_gpu_upload(scope, to->entries, plan->arrays.entries, entries));
    return events ? hk_gpu_upload(scope, to->events, plan->arrays.events, events) : 0;
}

hk_gpu_error hk_gpu_prebin(const hk_gpu_scope *scope, const hk_binned *b, hk_gpu_binned **made) {
    hk_gpu_binned *g = *made = calloc(1, sizeof *g);
    if (!g)
        return HK_NO_HOST_MEMORY;
    pthread_mutex_init(&g->lock, NULL);
    HK_CUDA(load_kernels());
    HK_CUDA(cudaEventCreateWithFlags(&g->done, cudaEventDisableTiming));
    hk_gpu_error error = hk_plan_segments(&g->plan, b, scope->context->card.cache_size)
                             ? send_plan(scope, g)
                             : HK_NO_HOST_MEMORY;
    hk_free_segment_arrays(&g->plan.arrays);
    return error;
}

/* Waiting for our own event is safe even while this thread captures a graph. */
hk_gpu_error hk_gpu_wait_for_binned(hk_gpu_binned *g) {
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    HK_CUDA(cudaThreadExchangeStreamCaptureMode(&mode));
    hk_gpu_error error = g->done ? (hk_gpu_error)cudaEventSynchronize(g->done) : 0;
    cudaThreadExchangeStreamCaptureMode(&mode);
    return error;
}

void hk_gpu_free_binned(hk_gpu_binned *g) {
    if (g->done) {
        hk_gpu_wait_for_binned(g);
        cudaEventDestroy(g->done);
    }
    if (g->arrays.segments)
        hk_gpu_free(g->arrays.segments);
    pthread_mutex_destroy(&g->lock);
    free(g->plan.rounds);
    free(g);
}

static hk_gpu_error launch_rounds(hk_gpu_binned *g, const hk_reweighting *r, cudaStream_t stream) {
    bool gathers = !r->ordered && r->weight.data;
    const void *of_weights =
        hk_weight_segments_kernel(r->weight.data ? r->weight.type : HIST_I8, gathers);
    hk_round *round = g->plan.rounds + (gathers ? g->plan.first_gathering : 0);
    for (; round < g->plan.rounds + (gathers ? g->plan.n_rounds : g->plan.n_ordered); round++) {
        unsigned blocks = howmany(round->first_warp[HK_WIDTHS], HK_SEGMENT_THREADS / 32);
        HK_CUDA(cudaLaunchKernel(round->of_partials ? hk_partial_segments_kernel() : of_weights,
                                 (dim3){blocks, 1, 1}, (dim3){HK_SEGMENT_THREADS, 1, 1},
                                 (void *[]){round, &g->arrays, (void *)r}, 0, stream));
    }
    return 0;
}

static hk_gpu_error take_turn(hk_gpu_binned *g, const hk_reweighting *r, cudaStream_t stream,
                              bool wait) {
    enum cudaStreamCaptureStatus capturing;
    HK_CUDA(cudaStreamIsCapturing(stream, &capturing));
    if (capturing) /* a graph cannot wait for the stream or for an outside event */
        return wait ? (hk_gpu_error)cudaErrorStreamCaptureUnsupported : launch_rounds(g, r, stream);
    if (g->queued)
        HK_CUDA(cudaStreamWaitEvent(stream, g->done, 0));
    HK_CUDA(launch_rounds(g, r, stream));
    g->queued = !wait;
    if (wait)
        return cudaStreamSynchronize(stream);
    return cudaEventRecord(g->done, stream);
}

hk_gpu_error hk_gpu_reweight(const hk_gpu_scope *scope, hk_gpu_binned *g, const hk_reweighting *r,
                             bool wait) {
    pthread_mutex_lock(&g->lock);
    hk_gpu_error error = take_turn(g, r, scope->stream, wait);
    pthread_mutex_unlock(&g->lock);
    return error;
}
