/* A histogram's memory on a device: its slots, its entry counts and its lookup tables. */
#include <sys/param.h>

#include "kernels/cuda/runtime.h"

enum { FOLD_CELLS = 4096 }; /* fetched at a time, on the stack, so that folding cannot run out */

/* Lays tables out after the entry counts. With no memory yet, it only measures. */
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
    return f;
}

hk_gpu_error hk_sums_create(const hk_gpu_scope *scope, hk_gpu_sums *sums,
                            const hk_tables *axis_tables, size_t ndim, size_t block_cells) {
    layout l = {.size = sizeof(hk_tally), .stream = scope->context->service};
    for (size_t a = 0; a < ndim; a++)
        put_tables(&l, axis_tables[a]);
    HK_CUDA(cudaMalloc((void **)&l.memory, l.size));
    *sums = (hk_gpu_sums){
        .device = scope->device, .tally = (void *)l.memory, .block_cells = block_cells};
    l.size = sizeof(hk_tally);
    l.error = cudaMemsetAsync(l.memory, 0, l.size, l.stream);
    for (size_t a = 0; a < ndim; a++)
        sums->axis_tables[a] = put_tables(&l, axis_tables[a]);
    /* Waiting here makes the memory ready for any stream. */
    hk_gpu_error error = l.error ? l.error : (hk_gpu_error)cudaStreamSynchronize(l.stream);
    if (error)
        cudaFree(l.memory);
    return error;
}

static size_t bytes_of(const hk_gpu_sums *sums, size_t slots) {
    return slots * sums->block_cells * sizeof(hk_cell);
}

static hk_gpu_error wait_for_fills(const hk_gpu_sums *sums) {
    return sums->queued ? (hk_gpu_error)cudaEventSynchronize(sums->queued) : 0;
}

static hk_gpu_error move_slots(const hk_gpu_sums *sums, char *to, size_t capacity,
                               cudaStream_t stream) {
    size_t used = bytes_of(sums, sums->n_slots);
    HK_CUDA(wait_for_fills(sums));
    if (used)
        HK_CUDA(cudaMemcpyAsync(to, sums->cells, used, cudaMemcpyDeviceToDevice, stream));
    HK_CUDA(cudaMemsetAsync(to + used, 0, bytes_of(sums, capacity) - used, stream));
    return cudaStreamSynchronize(stream);
}

hk_gpu_error hk_sums_reserve(const hk_gpu_scope *scope, hk_gpu_sums *sums) {
    if (sums->n_planned <= sums->capacity)
        return 0;
    size_t capacity = MAX(sums->n_planned, sums->capacity + sums->capacity / 2);
    void *cells;
    if (cudaMalloc(&cells, bytes_of(sums, capacity))) {
        capacity = sums->n_planned;
        HK_CUDA(cudaMalloc(&cells, bytes_of(sums, capacity)));
    }
    hk_gpu_error error = move_slots(sums, cells, capacity, scope->context->service);
    void *unused = error ? cells : sums->cells;
    if (unused)
        cudaFree(unused);
    HK_CUDA(error);
    sums->cells = cells;
    sums->capacity = capacity;
    return 0;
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

/* Adds n cells of the slots, from cell `first` on, to their blocks. */
static void add_part(const hk_gpu_sums *sums, const hk_cell *part, size_t first, size_t n,
                     hk_cell *cells) {
    size_t size = sums->block_cells;
    for (size_t done = 0, slot = first / size, at = first % size; done < n; slot++, at = 0) {
        hk_cell *block = cells + sums->blocks[slot] * size;
        for (; at < size && done < n; at++, done++)
            hk_add(&block[at], part[done]);
    }
}

hk_gpu_error hk_sums_fold(const hk_gpu_scope *scope, hk_gpu_sums *sums, hk_cell *cells,
                          hk_tally *tally) {
    cudaStream_t stream = scope->context->service;
    HK_CUDA(wait_for_fills(sums));
    size_t n_cells = sums->n_slots * sums->block_cells;
    for (size_t first = 0; first < n_cells; first += FOLD_CELLS) {
        hk_cell part[FOLD_CELLS];
        size_t n = MIN(n_cells - first, FOLD_CELLS);
        HK_CUDA(hk_download(part, sums->cells + first, n * sizeof *part, stream));
        add_part(sums, part, first, n, cells);
    }
    HK_CUDA(hk_download(tally, sums->tally, sizeof *tally, stream));
    HK_CUDA(cudaMemsetAsync(sums->tally, 0, sizeof *tally, stream));
    if (n_cells)
        HK_CUDA(cudaMemsetAsync(sums->cells, 0, n_cells * sizeof *cells, stream));
    sums->filled = false;
    sums->n_slots = 0;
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
    cudaFree(sums->tally);
    hk_gpu_leave(&scope);
}

hk_gpu_error hk_sums_extract(const hk_gpu_scope *scope, const hk_gpu_sums *sums, size_t ndim,
                             double *counts, size_t n) {
    hk_shape shape = {.ndim = (uint32_t)ndim};
    for (size_t a = 0; a < ndim; a++) {
        shape.nbins[a] = sums->axis_tables[a].nbins;
        shape.flow[a] = 1;
    }
    const hk_cell *cells = sums->cells;
    return hk_launch_scan(scope, hk_extract_kernel(), (void *[]){&shape, &cells, &counts, &n});
}
