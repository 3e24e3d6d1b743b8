/* Asking the caller of a merge, now and then, whether it should go on. */
#ifndef HK_WATCH_H
#define HK_WATCH_H

#include <time.h>

#include "src/error.h"

enum { HK_WATCH_MILLISECONDS = 50 };

typedef struct hk_watch {
    bool (*cancelled)(void *context); /* may be NULL */
    void *context;
    int64_t asked_at; /* in milliseconds */
    bool stopped;
} hk_watch;

static inline hist_status hk_cancel(hk_watch *watch) {
    watch->stopped = true;
    return hk_fail(HIST_ERROR_VALUE, "the merge was cancelled");
}

static inline hist_status hk_ask_now(hk_watch *watch) {
    return watch->cancelled && watch->cancelled(watch->context) ? hk_cancel(watch) : HIST_OK;
}

/* Cheap enough to call for each histogram. */
static inline hist_status hk_ask_if_due(hk_watch *watch) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (now - watch->asked_at < HK_WATCH_MILLISECONDS)
        return HIST_OK;
    watch->asked_at = now;
    return hk_ask_now(watch);
}

#endif
