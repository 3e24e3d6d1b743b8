/* Finds where a call's columns are, and reads those that must be known before the fill. */
#include <inttypes.h>

#include "kernels/cpu/cpu.h"
#include "src/fill/steps.h"

static hist_status check_device_column(const hk_column *column) {
    ptrdiff_t size = hk_type_size(column->type);
    if (hk_plain_type(column->type) == HIST_LONG_DOUBLE)
        return hk_fail(HIST_ERROR_TYPE, "long doubles cannot be read from device memory");
    if ((uintptr_t)column->data % (size_t)size || column->stride % size)
        return hk_fail(HIST_ERROR_VALUE,
                       "a device column at %p with stride %td is not aligned to its %td-byte type",
                       (const void *)column->data, column->stride, size);
    return HIST_OK;
}

/* Finds column i in the previous job, whose place is known. The fills of one call mostly share
 * their weights and masks, and asking CUDA about each again would take longer than the fills. */
static const hk_column *seen_before(hk_job *job, size_t i) {
    size_t from_end = hk_count_columns(job) - i, n = hk_count_columns(job - 1);
    const hk_column *seen = from_end <= n ? hk_nth_column(job - 1, n - from_end) : NULL;
    return seen && hk_is_same_column(seen, hk_nth_column(job, i)) ? seen : NULL;
}

/* *device is the GPU that the options or earlier columns have chosen, or HIST_GPU for none yet. */
static hist_status find_place(hk_column *column, const char *what, int *device) {
    int number = -1;
    HK_TRY(hk_from_gpu(hk_gpu_place(column->data, &column->place, &number)));
    if (number >= 0 && *device == HIST_GPU)
        *device = HIST_CUDA(number);
    if (number >= 0 && *device != HIST_CUDA(number))
        return hk_fail(HIST_ERROR_VALUE, "%s is on GPU %d, but the call runs on GPU %d", what,
                       number, *device - HIST_CUDA(0));
    return column->place == HK_ON_DEVICE ? check_device_column(column) : HIST_OK;
}

hist_status hk_check_on_device(const hk_column *column, const char *what, int *device) {
    hk_column placed = *column;
    HK_TRY(find_place(&placed, what, device));
    if (placed.place != HK_ON_DEVICE)
        return hk_fail(HIST_ERROR_VALUE, "%s must be in device memory", what);
    return HIST_OK;
}

hist_status hk_begin(hk_call *call, hk_job *jobs, size_t n) {
    int device = call->options.device;
    if (device == HIST_CPU)
        return HIST_OK;
    bool on_host = false;
    for (hk_job *job = jobs; job < jobs + n; job++)
        for (size_t i = 0; i < hk_count_columns(job); i++) {
            hk_column *column = hk_nth_column(job, i);
            const hk_column *seen = job > jobs ? seen_before(job, i) : NULL;
            if (seen)
                column->place = seen->place;
            else if (column->data)
                HK_TRY(find_place(column, "a column", &device));
            on_host |= hk_on_host(column);
        }
    HK_TRY(hk_enter(&call->scope, device, call->options.stream));
    call->on_gpu = true;
    /* The CPU reads host columns, which the stream may still be writing. */
    return on_host ? hk_from_gpu(hk_gpu_wait(&call->scope)) : HIST_OK;
}

void hk_end(const hk_call *call) {
    if (call->on_gpu)
        hk_gpu_leave(&call->scope);
}

static hist_status offset_at(const hk_call *call, const hk_job *job, size_t i, int64_t *offset) {
    if (job->offsets.place == HK_ON_DEVICE)
        return hk_from_gpu(hk_gpu_integer_at(&call->scope, &job->offsets, i, offset));
    *offset = hk_integer_at(&job->offsets, i);
    return HIST_OK;
}

/* Finds the first event whose end lies before its start, and puts those two offsets in `pair`. If
 * there is none, *fall is the number of events, and `pair` has the first and the last offset. */
static hist_status find_fall(const hk_call *call, const hk_job *job, size_t *fall,
                             int64_t pair[2]) {
    size_t n = job->stop_event;
    bool on_device = job->offsets.place == HK_ON_DEVICE;
    if (on_device)
        HK_TRY(hk_from_gpu(hk_gpu_first_fall(&call->scope, &job->offsets, n, fall, pair)));
    else
        *fall = hk_cpu_first_fall(&job->offsets, n);
    if (on_device && *fall == n)
        return HIST_OK;
    HK_TRY(offset_at(call, job, *fall < n ? *fall : 0, &pair[0]));
    return offset_at(call, job, *fall < n ? *fall + 1 : n, &pair[1]);
}

static bool have_same_events(const hk_job *a, const hk_job *b) {
    return a->offsets.data == b->offsets.data && a->offsets.stride == b->offsets.stride &&
           a->offsets.type == b->offsets.type && a->stop_event == b->stop_event &&
           a->stop == b->stop;
}

hist_status hk_check_offsets(hk_call *call, hk_job *job) {
    if (!job->offsets.data)
        return HIST_OK;
    /* The fills of one call often share their offsets, and on a GPU each check is a wait. */
    if (call->checked && have_same_events(call->checked, job)) {
        job->first_offset = call->checked->first_offset;
        return HIST_OK;
    }
    size_t n = job->stop_event, fall;
    int64_t pair[2];
    HK_TRY(find_fall(call, job, &fall, pair));
    int64_t from = pair[0], to = pair[1];
    if (fall < n)
        return hk_fail(HIST_ERROR_VALUE,
                       "offsets must not fall, but offset %zu is %" PRId64 " after %" PRId64,
                       fall + 1, to, from);
    if (from < 0 || (uint64_t)(to - from) != job->stop)
        return hk_fail(HIST_ERROR_VALUE,
                       "the offsets run from %" PRId64 " to %" PRId64
                       ", but must span the %zu entries and not be negative",
                       from, to, job->stop);
    job->first_offset = from;
    call->checked = job;
    return HIST_OK;
}

hist_status hk_run_survey(const hk_call *call, const hk_job *job, size_t axis, hk_survey *survey) {
    hk_weight none = {.constant = 1};
    hk_job narrow = *job;
    narrow.n_labels = axis == HK_JOINT_KEY ? job->n_labels : 0;
    narrow.n_axes = axis == HK_JOINT_KEY ? job->n_labels : 1;
    narrow.axes[0] = job->axes[axis == HK_JOINT_KEY ? 0 : axis];
    narrow.combinations = (hk_ranks){0};
    narrow.value = (hk_column){0};
    narrow.cell_type = HK_SUMS_CELL;
    narrow.n_weights = 1;
    narrow.weights = &none;
    narrow.factor = none;
    narrow.regions = NULL;
    narrow.n_regions = 1;
    survey->min = INFINITY;
    survey->max = -INFINITY;
    for (size_t i = 0; i < hk_count_columns(&narrow); i++)
        if (hk_nth_column(&narrow, i)->place == HK_ON_DEVICE)
            return hk_from_gpu(hk_gpu_survey(&call->scope, &narrow, survey));
    if (!hk_cpu_survey(&narrow, survey))
        return hk_fail(HIST_ERROR_MEMORY, "out of memory for the set of categories");
    return HIST_OK;
}
