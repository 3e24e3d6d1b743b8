/* Reading bins into device arrays. */
#include "histkit/gpu.h"
#include "src/fill/steps.h"
#include "src/storage/dense.h"
#include "src/tables.h"

/* Copies the options, and sets their device to the GPU that holds the arrays. Either array may be
 * NULL. */
static hist_status read_options(hist_fill_options *chosen, const hist_fill_options *options,
                                const double *counts, const double *sumw2) {
    HK_TRY(hk_read_sized(hist_fill_options, chosen, options));
    chosen->size = sizeof *chosen;
    chosen->device = chosen->device == HIST_CPU ? HIST_GPU : chosen->device;
    if (counts)
        HK_TRY(hk_check_on_device(&(hk_column){(const char *)counts, .type = HIST_F64}, "counts",
                                  &chosen->device));
    if (sumw2)
        HK_TRY(hk_check_on_device(&(hk_column){(const char *)sumw2, .type = HIST_F64}, "sumw2",
                                  &chosen->device));
    return HIST_OK;
}

static hist_status upload(const hist_t *h, const hk_gpu_scope *scope, const hk_dense *dense,
                          hk_member member, double *to, size_t n) {
    if (!to)
        return HIST_OK;
    double *numbers = hk_alloc(n, sizeof *numbers);
    if (!numbers)
        return HIST_ERROR_MEMORY;
    hk_read_dense(h, dense, member, numbers);
    hk_gpu_error error = hk_gpu_upload(scope, to, numbers, n * sizeof *to);
    free(numbers);
    return hk_from_gpu(error);
}

static hist_status read_bins(const hist_t *h, const hk_gpu_scope *scope, double *counts,
                             double *sumw2, size_t n, unsigned flags) {
    hk_box box;
    HK_TRY(hk_check_whole(h));
    HK_TRY(hk_whole_box(h, n, flags, &box));
    hk_dense dense = hk_dense_over(h, &box, false);
    if (hk_is_only_on(h->storage, scope))
        return hk_export_cells(h->storage, scope, flags & HIST_FLOW, dense.stride, counts, sumw2,
                               n);
    HK_TRY(hk_fetch(h));
    HK_TRY(upload(h, scope, &dense, HK_COUNTS, counts, n));
    return upload(h, scope, &dense, HK_SUMW2, sumw2, n);
}

hist_status hist_gpu_get_bins(const hist_t *h, double *counts, double *sumw2, size_t n,
                              unsigned flags, const hist_fill_options *options) {
    hist_fill_options chosen;
    hk_gpu_scope scope;
    HK_TRY(hk_given(h));
    HK_TRY(hk_check_flags(flags, HIST_FLOW));
    HK_TRY(read_options(&chosen, options, counts, sumw2));
    HK_TRY(hk_check_flags(chosen.flags, HIST_ASYNC));
    HK_TRY(hk_enter(&scope, chosen.device, chosen.stream));
    hk_lock(h);
    hist_status status = read_bins(h, &scope, counts, sumw2, n, flags);
    hk_unlock(h);
    if (!status && !(chosen.flags & HIST_ASYNC))
        status = hk_from_gpu(hk_gpu_wait(&scope));
    hk_gpu_leave(&scope);
    return status;
}

static hist_status count_into(hist_t *h, const hist_input *input, double *counts, size_t n,
                              hist_fill_options options) {
    size_t size = hist_size(h, 0);
    if (n != size)
        return hk_fail(HIST_ERROR_VALUE, "there are %zu bins, but room for %zu counts", size, n);
    options.flags = HIST_ASYNC;
    HK_TRY(hist_fill_columns(h, input, &options));
    options.flags = 0;
    return hist_gpu_get_bins(h, counts, NULL, n, 0, &options);
}

/* Fills a temporary histogram that borrows the axes and the lookup tables of `like`. Any tables
 * that the fill makes stay with `like`, for the next call. */
static hist_status count_like(hist_t *like, const hist_input *input, double *counts, size_t n,
                              hist_fill_options options) {
    HK_TRY(hk_make_tables(like));
    hist_axis_t axes[HIST_MAX_AXES];
    hist_t h = {.ndim = like->ndim,
                .flags = like->flags,
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .axis_tables = like->axis_tables,
                .device_tables = like->device_tables};
    for (size_t a = 0; a < h.ndim; a++) {
        axes[a] = *like->axes[a];
        /* The caller could not tell which counts belong to a new category. */
        axes[a].flags &= ~(unsigned)HIST_GROW;
        h.axes[a] = &axes[a];
    }
    h.storage = hk_new_storage(hk_kind_of(like->storage), h.axes, h.ndim);
    hist_status status = h.storage ? count_into(&h, input, counts, n, options) : hist_last_status();
    hk_free_storage(h.storage);
    like->device_tables = h.device_tables;
    return status;
}

hist_status hist_gpu_bincounts(const hist_t *like, const hist_input *input, double *counts,
                               size_t n, const hist_fill_options *options) {
    hist_fill_options chosen;
    HK_TRY(hk_given(like));
    HK_TRY(hk_given(counts));
    HK_TRY(read_options(&chosen, options, counts, NULL));
    HK_TRY(hk_check_flags(chosen.flags, 0));
    hk_lock(like);
    hist_status status = count_like((hist_t *)like, input, counts, n, chosen);
    hk_unlock(like);
    return status;
}
