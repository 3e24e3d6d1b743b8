#include "io/merge/progress.h"

#include <sys/param.h>
#include <time.h>

hist_status hk_cancel(hk_progress *progress) {
    progress->cancelled = true;
    return hk_fail(HIST_ERROR_VALUE, "the merge was cancelled");
}

hist_status hk_poll_caller(hk_progress *progress) {
    const hist_merge_options *caller = progress->caller;
    if (!caller)
        return HIST_OK;
    size_t slowest = SIZE_MAX;
    for (size_t job = 0; job < progress->n_jobs; job++)
        slowest = MIN(slowest, progress->inputs_read[job]);
    if (caller->progress && progress->n_jobs)
        caller->progress(caller->context, progress->pass, slowest);
    return caller->cancelled && caller->cancelled(caller->context) ? hk_cancel(progress) : HIST_OK;
}

hist_status hk_poll_if_due(hk_progress *progress) {
    if (!progress->caller)
        return HIST_OK;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (now - progress->polled_at < HK_POLL_MILLISECONDS)
        return HIST_OK;
    progress->polled_at = now;
    return hk_poll_caller(progress);
}
