/* Stands in for the GPU code in a build without CUDA. Every call that could reach a GPU fails, so
 * the others are never made. */
#include "kernels/cuda/binned.h"
#include "kernels/cuda/points.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

enum { ABSENT = 1 };

hist_status hk_gpu_status(hk_gpu_error error) {
    return HIST_ERROR_NO_GPU;
}

const char *hk_gpu_message(hk_gpu_error error) {
    return "this histkit was built without CUDA; build it again with nvcc on the PATH";
}

bool hk_gpu_is_unfit(hk_gpu_error error) {
    return true;
}

hk_gpu_error hk_gpu_count(int *count) {
    return ABSENT;
}

hk_gpu_error hk_gpu_name(int device, char *name, size_t size) {
    return ABSENT;
}

hk_gpu_error hk_gpu_place(const void *pointer, uint8_t *place, int *device) {
    return ABSENT;
}

hk_gpu_error hk_gpu_enter(hk_gpu_scope *scope, int device, void *stream) {
    return ABSENT;
}

hk_gpu_error hk_gpu_check(int device) {
    return ABSENT;
}

void hk_gpu_leave(const hk_gpu_scope *scope) {}

hk_gpu_error hk_gpu_wait(const hk_gpu_scope *scope) {
    return ABSENT;
}

hk_gpu_error hk_gpu_alloc(void **memory, size_t bytes) {
    return ABSENT;
}

void hk_gpu_free(void *memory) {}

hk_gpu_error hk_gpu_upload(const hk_gpu_scope *scope, void *to, const void *from, size_t bytes) {
    return ABSENT;
}

hk_gpu_error hk_gpu_download(const hk_gpu_scope *scope, void *to, const void *from, size_t bytes) {
    return ABSENT;
}

void hk_gpu_release_scratch(const hk_gpu_scope *scope) {}

hk_gpu_error hk_gpu_copy_rows(const hk_gpu_scope *scope, void *to, size_t to_pitch,
                              const void *from, size_t from_pitch, size_t bytes, size_t rows) {
    return ABSENT;
}

hk_gpu_error hk_gpu_clear(const hk_gpu_scope *scope, void *memory, size_t bytes) {
    return ABSENT;
}

hk_gpu_scope hk_gpu_aside(const hk_gpu_scope *scope) {
    return *scope;
}

hk_gpu_error hk_gpu_gather(const hk_gpu_scope *scope, hk_copies *copies, hk_copy copy) {
    return ABSENT;
}

hk_gpu_error hk_gpu_send(const hk_gpu_scope *scope, hk_copies *copies) {
    return ABSENT;
}

hk_gpu_error hk_gpu_read(const hk_gpu_scope *scope, const char *memory, hk_tally *tally,
                         size_t n_cells, size_t size, hk_cell_taker *take, void *argument) {
    return ABSENT;
}

hk_gpu_error hk_gpu_export(const hk_gpu_scope *scope, const hk_export *job) {
    return ABSENT;
}

hk_gpu_error hk_gpu_follow(const hk_gpu_scope *scope, const hk_gpu_mark *mark) {
    return ABSENT;
}

hk_gpu_error hk_gpu_set_mark(const hk_gpu_scope *scope, hk_gpu_mark *mark) {
    return ABSENT;
}

hk_gpu_error hk_gpu_await(hk_gpu_mark *mark) {
    return ABSENT;
}

bool hk_gpu_is_pending(const hk_gpu_mark *mark) {
    return false;
}

void hk_gpu_free_mark(hk_gpu_mark *mark) {}

hk_gpu_error hk_gpu_fill(const hk_gpu_scope *scope, hk_job *jobs, size_t n, size_t threads,
                         bool *started) {
    return ABSENT;
}

hk_gpu_error hk_gpu_survey(const hk_gpu_scope *scope, hk_job *job, hk_survey *survey) {
    return ABSENT;
}

hk_gpu_error hk_gpu_first_fall(const hk_gpu_scope *scope, const hk_column *offsets, size_t n_events,
                               size_t *event, int64_t ends[2]) {
    return ABSENT;
}

hk_gpu_error hk_gpu_weight_range(const hk_gpu_scope *scope, const hk_job *job,
                                 hk_weight_range *range) {
    return ABSENT;
}

hk_gpu_error hk_gpu_integer_at(const hk_gpu_scope *scope, const hk_column *column, size_t row,
                               int64_t *value) {
    return ABSENT;
}

hk_gpu_error hk_gpu_prebin(const hk_gpu_scope *scope, const hk_binned *b, hk_gpu_binned **made) {
    return ABSENT;
}

void hk_gpu_free_binned(hk_gpu_binned *g) {}

hk_gpu_error hk_gpu_reweight(const hk_gpu_scope *scope, hk_gpu_binned *g, const hk_reweighting *r,
                             bool wait) {
    return ABSENT;
}

hk_gpu_error hk_gpu_wait_for_binned(hk_gpu_binned *g) {
    return ABSENT;
}

hk_gpu_error hk_gpu_look_up(const hk_gpu_scope *scope, const hk_points *points) {
    return ABSENT;
}

/* NOLINTEND(misc-unused-parameters) */
