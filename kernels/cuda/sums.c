/* A histogram's memory on a device: its slots, its entry counts and its lookup tables. */
#include <sys/param.h>

#include "kernels/cuda/runtime.h"

enum { READ_WORDS = 8192 }; /* fetched at a time, on the stack, so that reading cannot run out */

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
                            const hk_tables *axis_tables, size_t ndim) {
    layout l = {.size = sizeof(hk_sums_head), .stream = scope->context->service};
    for (size_t a = 0; a < ndim; a++)
        put_tables(&l, axis_tables[a]);
    HK_CUDA(cudaMalloc((void **)&l.memory, l.size));
    sums->device = scope->device;
    sums->tally = (void *)l.memory;
    l.size = sizeof(hk_sums_head);
    l.error = cudaMemsetAsync(l.memory, 0, l.size, l.stream);
    for (size_t a = 0; a < ndim; a++) {
        sums->axis_tables[a] = put_tables(&l, axis_tables[a]);
        sums->axis_tables[HK_HOST_TWIN + a] = axis_tables[a];
    }
    /* Waiting here makes the memory ready for any stream. */
    hk_gpu_error error = l.error ? l.error : (hk_gpu_error)cudaStreamSynchronize(l.stream);
    if (error)
        cudaFree(l.memory);
    return error;
}

static size_t bytes_of(const hk_gpu_sums *sums, size_t slots, hk_exact_layout digits) {
    return slots * sums->block_cells * hk_gpu_cell_size(sums->cell_type, digits);
}

static hk_gpu_error wait_for_fills(const hk_gpu_sums *sums) {
    return sums->queued ? (hk_gpu_error)cudaEventSynchronize(sums->queued) : 0;
}

static bool needs_digits(const hk_gpu_sums *sums) {
    return memcmp(&sums->digits, &sums->planned_digits, sizeof sums->digits) != 0;
}

/* Copies n words of each exact cell in use into the wider cells. */
static hk_gpu_error copy_words(const hk_gpu_sums *sums, int64_t *to, size_t from, size_t n,
                               cudaStream_t stream) {
    return cudaMemcpy2DAsync(to, hk_gpu_cell_size(HK_EXACT_CELL, sums->planned_digits),
                             (const int64_t *)sums->cells + from,
                             hk_gpu_cell_size(HK_EXACT_CELL, sums->digits), n * sizeof *to,
                             sums->n_slots * sums->block_cells, cudaMemcpyDeviceToDevice, stream);
}

static hk_gpu_error widen_slots(const hk_gpu_sums *sums, int64_t *to, cudaStream_t stream) {
    hk_exact_layout old = sums->digits, wide = sums->planned_digits;
    HK_CUDA(copy_words(sums, to, 0, 1, stream));
    for (int sum = 0; sum < 2; sum++)
        if (old.n[sum])
            HK_CUDA(copy_words(sums,
                               to + hk_exact_offset(wide, sum) + (old.first[sum] - wide.first[sum]),
                               hk_exact_offset(old, sum), old.n[sum], stream));
    return 0;
}

static hk_gpu_error move_slots(const hk_gpu_sums *sums, void *to, size_t capacity,
                               cudaStream_t stream) {
    HK_CUDA(wait_for_fills(sums));
    HK_CUDA(cudaMemsetAsync(to, 0, bytes_of(sums, capacity, sums->planned_digits), stream));
    if (sums->n_slots && needs_digits(sums))
        HK_CUDA(widen_slots(sums, to, stream));
    else if (sums->n_slots)
        HK_CUDA(cudaMemcpyAsync(to, sums->cells, bytes_of(sums, sums->n_slots, sums->digits),
                                cudaMemcpyDeviceToDevice, stream));
    if (needs_digits(sums))
        HK_CUDA(cudaMemcpyAsync(&((hk_sums_head *)sums->tally)->digits, &sums->planned_digits,
                                sizeof sums->digits, cudaMemcpyHostToDevice, stream));
    return cudaStreamSynchronize(stream);
}

hk_gpu_error hk_sums_reserve(const hk_gpu_scope *scope, hk_gpu_sums *sums) {
    bool fits = sums->n_planned <= sums->capacity;
    if (!sums->n_planned || (fits && !needs_digits(sums)))
        return 0;
    size_t capacity =
        fits ? sums->capacity : MAX(sums->n_planned, sums->capacity + sums->capacity / 2);
    void *cells;
    if (cudaMalloc(&cells, bytes_of(sums, capacity, sums->planned_digits))) {
        capacity = sums->n_planned;
        hk_release_scratch(scope->context);
        HK_CUDA(cudaMalloc(&cells, bytes_of(sums, capacity, sums->planned_digits)));
    }
    hk_gpu_error error = move_slots(sums, cells, capacity, scope->context->service);
    void *unused = error ? cells : sums->cells;
    if (unused)
        cudaFree(unused);
    HK_CUDA(error);
    sums->cells = cells;
    sums->capacity = capacity;
    sums->digits = sums->planned_digits;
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

hk_gpu_error hk_sums_read(const hk_gpu_scope *scope, const hk_gpu_sums *sums, hk_cell_taker *take,
                          void *argument) {
    HK_CUDA(wait_for_fills(sums));
    int64_t part[READ_WORDS];
    size_t size = hk_gpu_cell_size(sums->cell_type, sums->digits), most = sizeof part / size;
    for (size_t first = 0, n_cells = sums->n_slots * sums->block_cells; first < n_cells;
         first += most) {
        size_t n = MIN(n_cells - first, most);
        HK_CUDA(hk_gpu_download(&(hk_gpu_scope){.stream = scope->context->service}, part,
                                (const char *)sums->cells + first * size, n * size));
        take(part, first, n, argument);
    }
    return 0;
}

hk_gpu_error hk_sums_empty(const hk_gpu_scope *scope, hk_gpu_sums *sums, hk_tally *tally) {
    cudaStream_t stream = scope->context->service;
    HK_CUDA(hk_gpu_download(&(hk_gpu_scope){.stream = stream}, tally, sums->tally, sizeof *tally));
    HK_CUDA(cudaMemsetAsync(sums->tally, 0, sizeof *tally, stream));
    if (sums->n_slots)
        HK_CUDA(
            cudaMemsetAsync(sums->cells, 0, bytes_of(sums, sums->n_slots, sums->digits), stream));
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
    for (size_t a = 0; a < ndim; a++)
        shape.nbins[a] = sums->axis_tables[a].nbins;
    const void *cells = sums->cells;
    return hk_launch_scan(scope, hk_extract_kernel(), (void *[]){&shape, &cells, &counts, &n});
}
