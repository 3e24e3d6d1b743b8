/* Polling the caller of a merge: reporting progress, and asking whether to cancel. */
#ifndef HK_PROGRESS_H
#define HK_PROGRESS_H

#include <stdatomic.h>

#include "src/error.h"

enum { HK_POLL_MILLISECONDS = 50 };

typedef struct hk_progress {
    const hist_merge_options *caller; /* NULL in a worker */
    size_t pass;                      /* 0 during the survey */
    const atomic_size_t *inputs_read; /* by each job */
    size_t n_jobs;                    /* 0 while there is no progress to report */
    int64_t polled_at;                /* in milliseconds */
    bool cancelled;
} hk_progress;

/* Marks the merge as cancelled, and fails. */
hist_status hk_cancel(hk_progress *progress);
/* Fails if the caller cancels. */
hist_status hk_poll_caller(hk_progress *progress);
/* The same, at most every HK_POLL_MILLISECONDS. Cheap enough to call for each histogram. */
hist_status hk_poll_if_due(hk_progress *progress);

#endif
