/* Copies to, from and within a device. A call of CUDA costs microseconds however little it moves,
 * so small copies go together, through one pinned buffer. */
#include <sys/param.h>

#include "kernels/cuda/runtime.h"

enum {
    BUFFER_SIZE = 4 << 20,
    LARGEST_GATHERED = BUFFER_SIZE / HK_MOST_COPIES / 16 * 16, /* bytes of one upload */
    LARGEST_CLEARED = 256 << 10,                               /* bytes that one block clears */
    COPY_THREADS = 256
};

hk_gpu_scope hk_gpu_aside(const hk_gpu_scope *scope) {
    hk_gpu_scope aside = *scope;
    aside.stream = scope->context->service;
    return aside;
}

hk_gpu_error hk_gpu_download(const hk_gpu_scope *scope, void *to, const void *from, size_t bytes) {
    HK_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, scope->stream));
    return hk_gpu_wait(scope);
}

hk_gpu_error hk_gpu_upload(const hk_gpu_scope *scope, void *to, const void *from, size_t bytes) {
    HK_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, scope->stream));
    return hk_gpu_wait(scope);
}

hk_gpu_error hk_gpu_copy_rows(const hk_gpu_scope *scope, void *to, size_t to_pitch,
                              const void *from, size_t from_pitch, size_t bytes, size_t rows) {
    const enum cudaMemcpyKind kind = cudaMemcpyDeviceToDevice;
    HK_CUDA(
        to_pitch == bytes && from_pitch == bytes
            ? cudaMemcpyAsync(to, from, rows * bytes, kind, scope->stream)
            : cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, bytes, rows, kind, scope->stream));
    return hk_gpu_wait(scope);
}

hk_gpu_error hk_gpu_clear(const hk_gpu_scope *scope, void *memory, size_t bytes) {
    return cudaMemsetAsync(memory, 0, bytes, scope->stream);
}

/* Allocates the buffer on first use. On success the caller must unlock it. */
static hk_gpu_error lock_buffer(hk_context *context) {
    pthread_mutex_lock(&context->buffer_lock);
    if (context->buffer || !cudaHostAlloc((void **)&context->buffer, BUFFER_SIZE, 0))
        return 0;
    pthread_mutex_unlock(&context->buffer_lock);
    return HK_NO_HOST_MEMORY;
}

static hk_gpu_error launch_copies(const hk_gpu_scope *scope, hk_copies *copies) {
    return cudaLaunchKernel(hk_copy_kernel(), (dim3){(unsigned)copies->n, 1, 1},
                            (dim3){COPY_THREADS, 1, 1}, (void *[]){copies}, 0, scope->stream);
}

static hk_gpu_error send_uploads(const hk_gpu_scope *scope, hk_copies *copies) {
    HK_CUDA(lock_buffer(scope->context));
    char *at = scope->context->buffer;
    for (hk_copy *copy = copies->list; copy < copies->list + copies->n; copy++) {
        copy->from = memcpy(at, copy->from, copy->bytes);
        at += roundup(copy->bytes, 16);
    }
    hk_gpu_error error = launch_copies(scope, copies);
    error = error ? error : hk_gpu_wait(scope);
    pthread_mutex_unlock(&scope->context->buffer_lock);
    return error;
}

hk_gpu_error hk_gpu_send(const hk_gpu_scope *scope, hk_copies *copies) {
    const hk_copy *first = copies->list;
    hk_gpu_error error = !copies->n       ? 0
                         : first->from    ? send_uploads(scope, copies)
                         : copies->n == 1 ? hk_gpu_clear(scope, first->to, first->bytes)
                                          : launch_copies(scope, copies);
    copies->n = 0;
    return error;
}

hk_gpu_error hk_gpu_gather(const hk_gpu_scope *scope, hk_copies *copies, hk_copy copy) {
    if (copy.from && copy.bytes > LARGEST_GATHERED)
        return hk_gpu_upload(scope, copy.to, copy.from, copy.bytes);
    if (copy.bytes > LARGEST_CLEARED)
        return hk_gpu_clear(scope, copy.to, copy.bytes);
    if (copies->n == HK_MOST_COPIES)
        HK_CUDA(hk_gpu_send(scope, copies));
    copies->list[copies->n++] = copy;
    return 0;
}

hk_gpu_error hk_gpu_read(const hk_gpu_scope *scope, const char *memory, hk_tally *tally,
                         size_t n_cells, size_t size, hk_cell_taker *take, void *argument) {
    HK_CUDA(lock_buffer(scope->context));
    char *buffer = scope->context->buffer;
    size_t most = (BUFFER_SIZE - HK_CELLS_AT) / size, first = 0;
    hk_gpu_error error;
    do {
        size_t n = MIN(n_cells - first, most), skipped = first ? HK_CELLS_AT : 0;
        error = hk_gpu_download(scope, buffer + skipped, memory + skipped + first * size,
                                HK_CELLS_AT - skipped + n * size);
        if (!error && n)
            take(buffer + HK_CELLS_AT, first, n, argument);
        first += n;
    } while (!error && first < n_cells);
    memcpy(tally, buffer, sizeof *tally);
    pthread_mutex_unlock(&scope->context->buffer_lock);
    return error;
}

hk_gpu_error hk_gpu_export(const hk_gpu_scope *scope, const hk_export *job) {
    size_t each = 1;
    for (size_t a = 0; a < job->n_axes; a++)
        each *= job->axes[a].n;
    const dim3 grid = {(unsigned)howmany(each, COPY_THREADS), job->n_blocks, 1};
    return cudaLaunchKernel(hk_export_kernel(), grid, (dim3){COPY_THREADS, 1, 1},
                            (void *[]){(void *)job}, 0, scope->stream);
}
