#include "src/device.h"

#include <stdlib.h>

#include "histkit/gpu.h"
#include "src/fill/steps.h"
#include "src/fill/tables.h"

hist_status hk_from_gpu(hk_gpu_error error) {
    if (!error)
        return HIST_OK;
    hist_status status = hk_gpu_status(error);
    const char *kind = status == HIST_ERROR_NO_GPU ? "no usable GPU" : "GPU failure";
    return hk_fail(status, "%s: %s", kind, hk_gpu_message(error));
}

/* Entering a device takes memory on it, so the others are tried only if the current one fails. A
 * card that is merely full or taken still counts, as it may be free by the time of the fill. */
static hist_status check_any_runs(int count) {
    hk_gpu_error error = hk_gpu_check(-1);
    for (int number = 0; error && hk_gpu_is_unfit(error) && number < count; number++)
        error = hk_gpu_check(number);
    return error && hk_gpu_is_unfit(error) ? hk_from_gpu(error) : HIST_OK;
}

hist_status hist_gpu_count(int *count) {
    HK_TRY(hk_given(count));
    int found = *count = 0;
    HK_TRY(hk_from_gpu(hk_gpu_count(&found)));
    HK_TRY(check_any_runs(found));
    *count = found;
    return HIST_OK;
}

static hist_status check_number(int number) {
    int count = 0;
    HK_TRY(hk_from_gpu(hk_gpu_count(&count)));
    if (number < 0 || number >= count)
        return hk_fail(HIST_ERROR_VALUE, "there is no GPU %d: the numbers run from 0 to %d", number,
                       count - 1);
    return HIST_OK;
}

static hist_status check_device(int device) {
    if (device != HIST_GPU && device < HIST_CUDA(0))
        return hk_fail(HIST_ERROR_VALUE, "device %d is neither HIST_GPU nor HIST_CUDA(number)",
                       device);
    return device == HIST_GPU ? HIST_OK : check_number(device - HIST_CUDA(0));
}

/* CUDA's number, or -1 for the current device. */
static int number_of(int device) {
    return device == HIST_GPU ? -1 : device - HIST_CUDA(0);
}

hist_status hist_gpu_name(int device, char *name, size_t size) {
    HK_TRY(hk_given(name));
    HK_TRY(check_device(device));
    hk_gpu_error error = hk_gpu_check(number_of(device));
    if (error && hk_gpu_is_unfit(error))
        return hk_from_gpu(error);
    return hk_from_gpu(hk_gpu_name(number_of(device), name, size));
}

hist_status hk_enter(hk_gpu_scope *scope, int device, void *stream) {
    HK_TRY(check_device(device));
    return hk_from_gpu(hk_gpu_enter(scope, number_of(device), stream));
}

hist_status hist_gpu_wait(void *stream) {
    hk_gpu_scope scope;
    HK_TRY(hk_enter(&scope, HIST_GPU, stream));
    hk_gpu_error error = hk_gpu_wait(&scope);
    hk_gpu_leave(&scope);
    return hk_from_gpu(error);
}

void *hist_gpu_alloc(size_t bytes, int *device) {
    hk_gpu_scope scope;
    if (hk_given(device) || hk_enter(&scope, *device, NULL))
        return NULL;
    void *memory = NULL;
    if (!hk_from_gpu(hk_gpu_alloc(&memory, bytes ? bytes : 1)))
        *device = HIST_CUDA(scope.device);
    hk_gpu_leave(&scope);
    return memory;
}

void hist_gpu_free(void *memory) {
    if (memory)
        hk_gpu_free(memory);
}

hist_status hk_sums_on(hist_t *h, const hk_gpu_scope *scope, hk_gpu_sums **sums) {
    for (*sums = h->gpus; *sums; *sums = (*sums)->next)
        if ((*sums)->device == scope->device)
            return HIST_OK;
    HK_TRY(hk_make_tables(h));
    for (size_t a = 0; a < h->ndim; a++)
        if (!hk_build_f32(&h->axis_tables[a]))
            return hk_fail(HIST_ERROR_MEMORY, "out of memory for the lookup tables");
    hk_gpu_sums *made = hk_alloc(1, sizeof *made);
    if (!made)
        return HIST_ERROR_MEMORY;
    made->block_cells = hk_padded_strides(h, (uint32_t[HIST_MAX_AXES]){0});
    made->cell_type = hk_is_profile(h) ? HK_PROFILE_CELL
                      : hk_is_exact(h) ? HK_EXACT_CELL
                                       : HK_SUMS_CELL;
    hist_status status = hk_from_gpu(hk_sums_create(scope, made, h->axis_tables, h->ndim));
    if (status) {
        free(made);
        return status;
    }
    made->next = h->gpus;
    *sums = h->gpus = made;
    return HIST_OK;
}

hist_status hk_check_whole(const hist_t *h) {
    if (h->lost)
        return hk_fail(HIST_ERROR_GPU, "a GPU fault lost some of this histogram's entries; "
                                       "it cannot be used until it is reset");
    return HIST_OK;
}

void hk_drop_gpus(hist_t *h) {
    while (h->gpus) {
        hk_gpu_sums *sums = h->gpus;
        h->gpus = sums->next;
        hk_sums_destroy(sums);
        free(sums->blocks);
        free(sums->slots);
        free(sums);
    }
}

bool hist_gpu_busy(const hist_t *h) {
    if (!h)
        return false;
    bool busy = false;
    hk_lock(h);
    for (const hk_gpu_sums *sums = h->gpus; sums; sums = sums->next)
        busy |= hk_sums_busy(sums);
    hk_unlock(h);
    return busy;
}
