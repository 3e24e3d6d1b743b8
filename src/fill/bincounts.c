/* Counts that stay on the device. */
#include "histkit/gpu.h"
#include "src/device.h"

/* With plain sums and no categories, the one slot holds the bins in their order. */
static hist_status extract(const hist_t *h, const hk_gpu_scope *scope, double *counts, size_t n) {
    HK_TRY(hk_from_gpu(hk_sums_extract(scope, h->gpus, h->ndim, counts, n)));
    return hk_from_gpu(hk_gpu_wait(scope));
}

static hist_status copy_through_host(const hist_t *h, const hk_gpu_scope *scope, double *counts,
                                     size_t n) {
    double *on_host = hk_alloc(n, sizeof *on_host);
    hist_status status = on_host ? hist_get_bins(h, on_host, NULL, n, 0) : HIST_ERROR_MEMORY;
    if (!status)
        status = hk_from_gpu(hk_gpu_upload(scope, counts, on_host, n * sizeof *counts));
    free(on_host);
    return status;
}

static hist_status count_into(hist_t *h, const hist_input *input, double *counts, size_t n,
                              const hist_fill_options *options) {
    HK_TRY(hist_fill_columns(h, input, options));
    size_t size = hist_size(h, 0);
    if (n != size)
        return hk_fail(HIST_ERROR_VALUE, "there are %zu bins, but room for %zu counts", size, n);
    hk_gpu_scope scope;
    HK_TRY(hk_enter(&scope, HIST_CUDA(h->gpus->device), options->stream));
    bool in_order = !hk_key_length(h->storage) && h->gpus->n_slots && hk_is_plain_sums(h);
    hist_status status = (in_order ? extract : copy_through_host)(h, &scope, counts, n);
    hk_gpu_leave(&scope);
    return status;
}

static hist_status choose_device(const double *counts, int *device) {
    uint8_t place;
    int number = -1;
    HK_TRY(hk_from_gpu(hk_gpu_place(counts, &place, &number)));
    if (place != HK_ON_DEVICE || (uintptr_t)counts % sizeof *counts)
        return hk_fail(HIST_ERROR_VALUE, "counts must be an aligned array in device memory");
    if (number >= 0 && *device >= HIST_CUDA(0) && *device != HIST_CUDA(number))
        return hk_fail(HIST_ERROR_VALUE, "counts is on GPU %d, but the options ask for GPU %d",
                       number, *device - HIST_CUDA(0));
    *device = number >= 0 ? HIST_CUDA(number) : *device == HIST_CPU ? HIST_GPU : *device;
    return HIST_OK;
}

hist_status hist_gpu_bincounts(const hist_t *like, const hist_input *input, double *counts,
                               size_t n, const hist_fill_options *options) {
    HK_TRY(hk_given(like));
    HK_TRY(hk_given(counts));
    hist_fill_options chosen;
    HK_TRY(hk_read_sized(hist_fill_options, &chosen, options));
    chosen.size = sizeof chosen;
    HK_TRY(hk_check_flags(chosen.flags, 0));
    HK_TRY(choose_device(counts, &chosen.device));
    hk_lock(like);
    hist_t *h = hk_empty_like(like);
    hk_unlock(like);
    if (!h)
        return hist_last_status();
    /* The caller could not tell which counts belong to a new category. */
    for (size_t a = 0; a < h->ndim; a++)
        h->axes[a]->flags &= ~(unsigned)HIST_GROW;
    hist_status status = count_into(h, input, counts, n, &chosen);
    hist_free(h);
    return status;
}
