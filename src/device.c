/* The GPUs: counting, naming and entering them, and their memory. */
#include "src/device.h"

#include "histkit/gpu.h"

/* Checking a GPU takes memory on it, so the others are tried only if the current one cannot run our
 * kernels. One that is only full or busy counts, as it may be free by the time of the fill. */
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
    return hist_gpu_wait_on(HIST_GPU, stream);
}

hist_status hist_gpu_wait_on(int device, void *stream) {
    hk_gpu_scope scope;
    HK_TRY(hk_enter(&scope, device, stream));
    hk_gpu_error error = hk_gpu_wait(&scope);
    hk_gpu_leave(&scope);
    return hk_from_gpu(error);
}

void *hist_gpu_alloc(size_t bytes, int *device) {
    hk_gpu_scope scope;
    if (hk_given(device) || hk_enter(&scope, *device, NULL))
        return NULL;
    void *memory = NULL;
    if (!hk_from_gpu(hk_gpu_alloc(&memory, bytes)))
        *device = HIST_CUDA(scope.device);
    hk_gpu_leave(&scope);
    return memory;
}

void hist_gpu_free(void *memory) {
    hk_gpu_free(memory);
}

bool hist_gpu_busy(const hist_t *h) {
    if (!h)
        return false;
    hk_lock(h);
    bool busy = hk_is_busy(h->storage);
    hk_unlock(h);
    return busy;
}

int hist_gpu_device(const hist_t *h) {
    if (!h)
        return HIST_GPU;
    hk_lock(h);
    int number = hk_latest_device(h->storage);
    hk_unlock(h);
    return number < 0 ? HIST_GPU : HIST_CUDA(number);
}
