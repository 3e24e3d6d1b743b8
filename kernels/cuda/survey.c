/* The host side of the kernels in scans.cu. */
#include "kernels/cuda/runtime.h"

enum { SCAN_BLOCKS = 512, SCAN_THREADS = 256 };
static_assert(SCAN_BLOCKS * SCAN_THREADS + HIST_MAX_CATEGORIES < HK_SURVEY_SIZE,
              "every thread may add a category past the limit, and the set must not fill up");

hk_gpu_error hk_launch_scan(const hk_gpu_scope *scope, const void *kernel, void **parameters) {
    return cudaLaunchKernel(kernel, (dim3){SCAN_BLOCKS, 1, 1}, (dim3){SCAN_THREADS, 1, 1},
                            parameters, 0, scope->stream);
}

/* The caller holds the survey lock. */
static hk_gpu_error clear_state(const hk_gpu_scope *scope, size_t bytes) {
    if (!scope->context->survey)
        HK_CUDA(cudaMalloc((void **)&scope->context->survey, sizeof(hk_survey_state)));
    return cudaMemsetAsync(scope->context->survey, 0, bytes, scope->stream);
}

static hk_gpu_error launch_survey(const hk_gpu_scope *scope, const hk_job *job, size_t n,
                                  void *survey, bool *started) {
    (void)n;
    *started = true;
    const void *kernel = hk_survey_kernel(((hk_survey *)survey)->categories != NULL);
    HK_CUDA(hk_launch_scan(scope, kernel, (void *[]){(void *)job, &scope->context->survey}));
    return hk_gpu_wait(scope); /* one grid at a time, for the bound above */
}

static double from_ordered_bits(unsigned long long bits) {
    double x;
    bits = bits >> 63 ? bits ^ 1ULL << 63 : ~bits;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static hk_gpu_error run_survey(const hk_gpu_scope *scope, hk_job *job, hk_survey *survey) {
    HK_CUDA(clear_state(scope, offsetof(hk_survey_state, categories)));
    bool started = false;
    HK_CUDA(hk_feed(scope, job, 1, 1, launch_survey, survey, &started));
    const hk_survey_state *state = scope->context->survey;
    unsigned long long head[3];
    HK_CUDA(hk_download(head, state, sizeof head, scope->stream));
    survey->count = head[0];
    survey->max = from_ordered_bits(head[1]);
    survey->min = -from_ordered_bits(head[2]);
    if (!survey->categories || survey->count > HIST_MAX_CATEGORIES)
        return 0;
    return hk_download(survey->categories, state->categories, survey->count * sizeof(int64_t),
                       scope->stream);
}

hk_gpu_error hk_gpu_survey(const hk_gpu_scope *scope, hk_job *job, hk_survey *survey) {
    pthread_mutex_lock(&scope->context->survey_lock);
    hk_gpu_error error = run_survey(scope, job, survey);
    pthread_mutex_unlock(&scope->context->survey_lock);
    return error;
}

static hk_gpu_error find_fall(const hk_gpu_scope *scope, hk_column offsets, size_t n_events,
                              size_t *event) {
    unsigned long long from_end;
    HK_CUDA(clear_state(scope, sizeof from_end));
    unsigned long long *result = &scope->context->survey->count;
    HK_CUDA(hk_launch_scan(scope, hk_fall_kernel(), (void *[]){&offsets, &n_events, &result}));
    HK_CUDA(hk_download(&from_end, result, sizeof from_end, scope->stream));
    *event = n_events - from_end;
    return 0;
}

hk_gpu_error hk_gpu_first_fall(const hk_gpu_scope *scope, const hk_column *offsets, size_t n_events,
                               size_t *event) {
    pthread_mutex_lock(&scope->context->survey_lock);
    hk_gpu_error error = find_fall(scope, *offsets, n_events, event);
    pthread_mutex_unlock(&scope->context->survey_lock);
    return error;
}

hk_gpu_error hk_gpu_integer_at(const hk_gpu_scope *scope, const hk_column *column, size_t row,
                               int64_t *value) {
    char bytes[sizeof *value];
    const char *at = hk_element(column, row);
    if (column->place == HK_ON_DEVICE) {
        HK_CUDA(hk_download(bytes, at, hk_type_size(column->type), scope->stream));
        at = bytes;
    }
    *value = hk_read_integer(at, column->type);
    return 0;
}
