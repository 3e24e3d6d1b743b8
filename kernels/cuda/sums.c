/* A histogram's memory on a device: cells, entry counts and lookup tables, in one allocation. */
#include "kernels/cuda/runtime.h"

enum { FOLD_CELLS = 4096 }; /* fetched at a time, on the stack, so that folding cannot run out */

static size_t sums_size(size_t n_cells) {
    return n_cells * sizeof(hk_cell) + sizeof(hk_tally);
}

/* Lays tables out after the sums. With no memory yet, it only measures. */
typedef struct layout {
    char *memory;
    size_t size;
    cudaStream_t stream;
    hk_gpu_error error;
} layout;

static const void *put(layout *l, const void *table, size_t bytes) {
    if (!table)
        return NULL;
    char *at = l->memory ? l->memory + l->size : NULL;
    l->size += (bytes + 15) / 16 * 16;
    if (at && !l->error)
        l->error = cudaMemcpyAsync(at, table, bytes, cudaMemcpyHostToDevice, l->stream);
    return at;
}

static hk_tables put_tables(layout *l, hk_tables f) {
    f.f64.edges = put(l, f.f64.edges, f.f64.slots.n_edges * sizeof(double));
    f.f32.edges = put(l, f.f32.edges, f.f32.slots.n_edges * sizeof(float));
    f.f64.slots.table = put(l, f.f64.slots.table, f.f64.slots.n_slots * sizeof(uint32_t));
    f.f32.slots.table = put(l, f.f32.slots.table, f.f32.slots.n_slots * sizeof(uint32_t));
    f.categories = put(l, f.categories, (f.nbins + 1) * sizeof(int64_t));
    f.category_bins = put(l, f.category_bins, (f.nbins + 1) * sizeof(uint32_t));
    return f;
}

hk_gpu_error hk_sums_create(const hk_gpu_scope *scope, hk_gpu_sums *sums,
                            const hk_tables *axis_tables, size_t ndim, size_t n_cells) {
    layout l = {.size = sums_size(n_cells), .stream = scope->context->service};
    for (size_t a = 0; a < ndim; a++)
        put_tables(&l, axis_tables[a]);
    HK_CUDA(cudaMalloc((void **)&l.memory, l.size));
    *sums = (hk_gpu_sums){.device = scope->device, .cells = (void *)l.memory, .n_cells = n_cells};
    sums->tally = (hk_tally *)(sums->cells + n_cells);
    l.size = sums_size(n_cells);
    l.error = cudaMemsetAsync(l.memory, 0, l.size, l.stream);
    for (size_t a = 0; a < ndim; a++)
        sums->axis_tables[a] = put_tables(&l, axis_tables[a]);
    /* Waiting here makes the memory ready for any stream. */
    hk_gpu_error error = l.error ? l.error : (hk_gpu_error)cudaStreamSynchronize(l.stream);
    if (error)
        cudaFree(l.memory);
    return error;
}

hk_gpu_error hk_sums_mark_queued(const hk_gpu_scope *scope, hk_gpu_sums *sums) {
    cudaEvent_t *event = (cudaEvent_t *)&sums->queued;
    /* One event covers every stream, because each waits for the last before recording it again. */
    if (*event)
        HK_CUDA(cudaStreamWaitEvent(scope->stream, *event, 0));
    else if (cudaEventCreateWithFlags(event, cudaEventDisableTiming))
        return cudaStreamSynchronize(scope->stream); /* too late to fail: the fill is queued */
    return cudaEventRecord(*event, scope->stream);
}

hk_gpu_error hk_sums_fold(const hk_gpu_scope *scope, hk_gpu_sums *sums, hk_cell *cells,
                          hk_tally *tally) {
    cudaStream_t stream = scope->context->service;
    if (sums->queued)
        HK_CUDA(cudaEventSynchronize(sums->queued));
    for (size_t first = 0; first < sums->n_cells; first += FOLD_CELLS) {
        hk_cell part[FOLD_CELLS];
        size_t n = sums->n_cells - first < FOLD_CELLS ? sums->n_cells - first : FOLD_CELLS;
        HK_CUDA(hk_download(part, sums->cells + first, n * sizeof *part, stream));
        for (size_t i = 0; i < n; i++) {
            cells[first + i].count += part[i].count;
            cells[first + i].sumw2 += part[i].sumw2;
        }
    }
    HK_CUDA(hk_download(tally, sums->tally, sizeof *tally, stream));
    HK_CUDA(cudaMemsetAsync(sums->cells, 0, sums_size(sums->n_cells), stream));
    sums->filled = false;
    return cudaStreamSynchronize(stream);
}

bool hk_sums_busy(const hk_gpu_sums *sums) {
    hk_gpu_scope scope;
    if (!sums->queued || hk_gpu_enter(&scope, sums->device, NULL))
        return false;
    bool busy = cudaEventQuery(sums->queued) == cudaErrorNotReady;
    hk_gpu_leave(&scope);
    return busy;
}

void hk_sums_destroy(hk_gpu_sums *sums) {
    hk_gpu_scope scope;
    if (hk_gpu_enter(&scope, sums->device, NULL))
        return;
    if (sums->queued) {
        cudaEventSynchronize(sums->queued);
        cudaEventDestroy(sums->queued);
    }
    cudaFree(sums->cells);
    hk_gpu_leave(&scope);
}

hk_gpu_error hk_sums_extract(const hk_gpu_scope *scope, const hk_gpu_sums *sums, size_t ndim,
                             double *counts, size_t n) {
    hk_shape shape = {.ndim = (uint32_t)ndim};
    for (size_t a = 0; a < ndim; a++) {
        shape.nbins[a] = sums->axis_tables[a].nbins;
        shape.flow[a] = sums->axis_tables[a].f64.edges != NULL;
    }
    const hk_cell *cells = sums->cells;
    return hk_launch_scan(scope, hk_extract_kernel(), (void *[]){&shape, &cells, &counts, &n});
}
