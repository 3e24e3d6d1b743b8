/* The host side of the kernels in scans.cu and set.cu. */
#include <stdlib.h>

#include "kernels/cuda/runtime.h"

enum {
    SCAN_BLOCKS = 8, /* for each multiprocessor, which fills it with 2,048 threads */
    SCAN_THREADS = 256,
    USUAL_BITS = 18, /* a set of 2^18 holds the categories of any one axis */
    MORE_BITS = 3    /* combinations of axes may overflow it; each retry is 8 times as large */
};

static hk_gpu_error launch_scan(const hk_gpu_scope *scope, const void *kernel, void **parameters) {
    unsigned blocks = SCAN_BLOCKS * (unsigned)scope->context->card.multiprocessors;
    return cudaLaunchKernel(kernel, (dim3){blocks, 1, 1}, (dim3){SCAN_THREADS, 1, 1}, parameters, 0,
                            scope->stream);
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
    hk_sender sender = {.stream = scope->stream, .started = started};
    if (a->survey->limit)
        return hk_plan_survey(&scope->context->card, job, a->state, a->bits, hk_send_launch,
                              &sender);
    return launch_scan(scope, hk_range_kernel(), (void *[]){(void *)job, &a->state});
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
    HK_CUDA(hk_gpu_download(scope, &head, a.state, sizeof head));
    survey->count = head.count;
    survey->max = from_ordered_bits(head.max);
    survey->min = -from_ordered_bits(head.negated_min);
    if (!survey->limit || !head.count || head.count > hk_survey_room(a.bits))
        return 0;
    survey->values = malloc(head.count * sizeof *survey->values);
    if (!survey->values)
        return HK_NO_HOST_MEMORY;
    return hk_gpu_download(scope, survey->values, (const char *)a.state + set_bytes(a.bits),
                           head.count * sizeof *survey->values);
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

static hk_gpu_error find_magnitudes(const hk_gpu_scope *scope, const hk_job *job,
                                    hk_weight_range *range) {
    HK_CUDA(reserve_state(scope));
    hk_survey_state head, *state = scope->context->survey;
    HK_CUDA(cudaMemsetAsync(state, 0, sizeof head, scope->stream));
    for (hk_weight *k = job->weights; k < job->weights + job->n_weights; k++) {
        size_t n = k->column.per_event ? job->stop_event : job->stop;
        if (k->column.place == HK_ON_DEVICE)
            HK_CUDA(launch_scan(scope, hk_magnitude_kernel(), (void *[]){&k->column, &n, &state}));
    }
    HK_CUDA(hk_gpu_download(scope, &head, state, sizeof head));
    if (head.count) {
        range->least = fmin(range->least, -from_ordered_bits(head.negated_min));
        range->most = fmax(range->most, from_ordered_bits(head.max));
    }
    return 0;
}

hk_gpu_error hk_gpu_weight_range(const hk_gpu_scope *scope, const hk_job *job,
                                 hk_weight_range *range) {
    pthread_mutex_lock(&scope->context->survey_lock);
    hk_gpu_error error = find_magnitudes(scope, job, range);
    pthread_mutex_unlock(&scope->context->survey_lock);
    return error;
}

static hk_gpu_error find_fall(const hk_gpu_scope *scope, hk_column offsets, size_t n_events,
                              hk_offsets_state *found) {
    HK_CUDA(reserve_state(scope));
    void *state = scope->context->survey;
    HK_CUDA(cudaMemsetAsync(state, 0, sizeof *found, scope->stream));
    HK_CUDA(launch_scan(scope, hk_fall_kernel(), (void *[]){&offsets, &n_events, &state}));
    return hk_gpu_download(scope, found, state, sizeof *found);
}

hk_gpu_error hk_gpu_first_fall(const hk_gpu_scope *scope, const hk_column *offsets, size_t n_events,
                               size_t *event, int64_t ends[2]) {
    hk_offsets_state found = {0};
    pthread_mutex_lock(&scope->context->survey_lock);
    hk_gpu_error error = find_fall(scope, *offsets, n_events, &found);
    pthread_mutex_unlock(&scope->context->survey_lock);
    *event = n_events - found.from_end;
    memcpy(ends, found.ends, sizeof found.ends);
    return error;
}

hk_gpu_error hk_gpu_integer_at(const hk_gpu_scope *scope, const hk_column *column, size_t row,
                               int64_t *value) {
    char bytes[sizeof *value];
    const char *at = hk_element(column, row);
    if (column->place == HK_ON_DEVICE) {
        HK_CUDA(hk_gpu_download(scope, bytes, at, hk_type_size(column->type)));
        at = bytes;
    }
    *value = hk_read_integer(at, column->type);
    return 0;
}
