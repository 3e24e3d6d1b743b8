#include "io/merge/watch.h"

#include <sys/param.h>
#include <time.h>

hist_status hk_cancel(hk_watch *watch) {
    watch->stopped = true;
    return hk_fail(HIST_ERROR_VALUE, "the merge was cancelled");
}

hist_status hk_ask_now(hk_watch *watch) {
    const hist_merge_options *caller = watch->caller;
    if (!caller)
        return HIST_OK;
    size_t slowest = SIZE_MAX;
    for (size_t job = 0; job < watch->n_jobs; job++)
        slowest = MIN(slowest, watch->inputs_read[job]);
    if (caller->progress && watch->n_jobs)
        caller->progress(caller->context, watch->pass, slowest);
    return caller->cancelled && caller->cancelled(caller->context) ? hk_cancel(watch) : HIST_OK;
}

hist_status hk_ask_if_due(hk_watch *watch) {
    if (!watch->caller)
        return HIST_OK;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (now - watch->asked_at < HK_WATCH_MILLISECONDS)
        return HIST_OK;
    watch->asked_at = now;
    return hk_ask_now(watch);
}
