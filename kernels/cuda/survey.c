/* The host side of the kernels in scans.cu. */
#include <stdlib.h>

#include "kernels/cuda/runtime.h"

enum {
    SCAN_BLOCKS = 512,
    SCAN_THREADS = 256,
    USUAL_BITS = 18, /* of a set that holds the categories of any one axis */
    MORE_BITS = 3    /* for each further try at the combinations of several */
};
static_assert(2 * SCAN_BLOCKS * SCAN_THREADS <= 1 << USUAL_BITS,
              "every thread may add a value past the list's end, and the set must not fill up");

hk_gpu_error hk_launch_scan(const hk_gpu_scope *scope, const void *kernel, void **parameters) {
    return cudaLaunchKernel(kernel, (dim3){SCAN_BLOCKS, 1, 1}, (dim3){SCAN_THREADS, 1, 1},
                            parameters, 0, scope->stream);
}

static size_t set_bytes(unsigned bits) {
    return sizeof(hk_survey_state) + (sizeof(int64_t) << bits);
}

static hk_gpu_error allocate_state(hk_survey_state **state, unsigned bits) {
    return cudaMalloc((void **)state, set_bytes(bits) + hk_survey_room(bits) * sizeof(int64_t));
}

/* The caller holds the survey lock. */
static hk_gpu_error reserve_state(const hk_gpu_scope *scope) {
    return scope->context->survey ? 0 : allocate_state(&scope->context->survey, USUAL_BITS);
}

/* One try at a survey. */
typedef struct attempt {
    hk_survey *survey;
    hk_survey_state *state;
    unsigned bits;
} attempt;

static hk_gpu_error launch_survey(const hk_gpu_scope *scope, const hk_job *job, size_t n,
                                  void *argument, bool *started) {
    (void)n;
    attempt *a = argument;
    *started = true;
    const void *kernel = hk_survey_kernel(a->survey->limit != 0);
    HK_CUDA(hk_launch_scan(scope, kernel, (void *[]){(void *)job, &a->state, &a->bits}));
    return hk_gpu_wait(scope); /* one grid at a time, for the bound above */
}

static double from_ordered_bits(unsigned long long bits) {
    double x;
    bits = bits >> 63 ? bits ^ 1ULL << 63 : ~bits;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static hk_gpu_error try_survey(const hk_gpu_scope *scope, hk_job job, attempt a) {
    hk_survey *survey = a.survey;
    HK_CUDA(cudaMemsetAsync(a.state, 0, survey->limit ? set_bytes(a.bits) : sizeof *a.state,
                            scope->stream));
    HK_CUDA(hk_feed_with_ranks(scope, &job, 1, 1, launch_survey, &a, &(bool){false}));
    hk_survey_state head;
    HK_CUDA(hk_download(&head, a.state, sizeof head, scope->stream));
    survey->count = head.count;
    survey->max = from_ordered_bits(head.max);
    survey->min = -from_ordered_bits(head.negated_min);
    if (!survey->limit || !head.count || head.count > hk_survey_room(a.bits))
        return 0;
    survey->values = malloc(head.count * sizeof *survey->values);
    if (!survey->values)
        return HK_NO_HOST_MEMORY;
    return hk_download(survey->values, (const char *)a.state + set_bytes(a.bits),
                       head.count * sizeof *survey->values, scope->stream);
}

static hk_gpu_error run_survey(const hk_gpu_scope *scope, const hk_job *job, hk_survey *survey) {
    HK_CUDA(reserve_state(scope));
    attempt a = {survey, scope->context->survey, USUAL_BITS};
    HK_CUDA(try_survey(scope, *job, a));
    while (survey->count > hk_survey_room(a.bits) && survey->count <= survey->limit) {
        a.bits += MORE_BITS;
        HK_CUDA(allocate_state(&a.state, a.bits));
        hk_gpu_error error = try_survey(scope, *job, a);
        cudaFree(a.state);
        HK_CUDA(error);
    }
    return 0;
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
    HK_CUDA(reserve_state(scope));
    HK_CUDA(cudaMemsetAsync(scope->context->survey, 0, sizeof from_end, scope->stream));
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
