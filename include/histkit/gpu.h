/* GPUs, and results that stay on them. */
#ifndef HISTKIT_GPU_H
#define HISTKIT_GPU_H

#include "histkit/fill.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The library keeps streams and buffers on each GPU that it has used, so it cannot be used after
 * cudaDeviceReset. Fills cannot be captured in a CUDA graph. */

/* The number of GPUs. If none can run our kernels, it gives 0 and HIST_ERROR_NO_GPU. */
hist_status hist_gpu_count(int *count);
/* Writes the name of HIST_GPU or HIST_CUDA(number), cut to `size` bytes. */
hist_status hist_gpu_name(int device, char *name, size_t size);
/* Whether an asynchronous fill of h is still running. Reads wait by themselves. */
bool hist_gpu_busy(const hist_t *h);
/* Waits for the work on a cudaStream_t of the current GPU, for programs that do not link CUDA. */
hist_status hist_gpu_wait(void *stream);
/* The same on HIST_GPU or HIST_CUDA(number). */
hist_status hist_gpu_wait_on(int device, void *stream);
/* HIST_CUDA(number) of the GPU on which h was last filled, or else HIST_GPU. */
int hist_gpu_device(const hist_t *h);

/* hist_get_bins into device arrays, on the GPU that holds them and on the options' stream. With
 * HIST_ASYNC in the options it may return once the copy is queued. A plain histogram that was
 * filled only on this GPU, since it was made or reset, is read with no copy to the host. Flags:
 * HIST_FLOW. */
hist_status hist_gpu_get_bins(const hist_t *h, double *counts, double *sumw2, size_t n,
                              unsigned flags, const hist_fill_options *options);

/* Bins the input on the axes of `like`, which is not changed, and writes the n visible counts to
 * the device array `counts`, first axis slowest. It runs on the GPU that holds `counts`, and
 * takes no flags. Later calls with the same `like` reuse its lookup tables. */
hist_status hist_gpu_bincounts(const hist_t *like, const hist_input *input, double *counts,
                               size_t n, const hist_fill_options *options);
/* hist_lookup_columns into the device array `counts`, on the GPU that holds it. Each column may be
 * in host or device memory, and with `offsets`, as in a fill, HIST_PER_EVENT. It always waits. */
hist_status hist_gpu_lookup(const hist_t *h, const hist_column *coords, const hist_column *offsets,
                            size_t n, double *counts, unsigned flags,
                            const hist_fill_options *options);
/* Device memory, for programs that do not link CUDA. *device is HIST_GPU or HIST_CUDA(number), and
 * comes back as the latter. */
void *hist_gpu_alloc(size_t bytes, int *device);
void hist_gpu_free(void *memory);

#ifdef __cplusplus
}
#endif

#endif
