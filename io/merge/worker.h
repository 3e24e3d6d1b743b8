/* A forked process that does a job of a merge, and the buffered socket from it.
 *
 * libhdf5's threads share one lock, so only processes can read side by side. They also contain
 * libhdf5 when a damaged file makes it crash or loop. */
#ifndef HK_WORKER_H
#define HK_WORKER_H

#include <sys/types.h>

#include "io/merge/watch.h"

enum { HK_MESSAGE_BYTES = 2048 /* as the library keeps of a failure */ };

typedef struct hk_worker {
    pid_t pid; /* 0 once it has ended */
    int socket;
    hk_watch *watch; /* asked while the merge waits for it */
    bool crashed;
    char *buffer;
    size_t start, stop;
} hk_worker;

/* How reading went. The message of a failure is the thread's latest. */
typedef struct hk_outcome {
    hist_status status;
    bool bad_input; /* the input is to blame, and not the system, the caller or another input */
} hk_outcome;

typedef void hk_job(hk_worker *self, void *context);
hist_status hk_start_worker(hk_worker *worker, hk_watch *watch, hk_job *job, void *context);
/* Accepts one that has ended, or is zeroed. */
void hk_end_worker(hk_worker *worker);

/* ---- In the worker, which ends if the merge is gone. ---- */

/* Fits the callback of a sink. */
hist_status hk_send(void *self, const void *bytes, size_t n);
void hk_send_outcome(hk_worker *self, hk_outcome outcome);
void hk_flush(hk_worker *self);
/* A message that is cut short cannot be taken back, so the worker ends unless this is HIST_OK. */
void hk_check_sent(hist_status status);

/* ---- In the merge. If the worker has died, these end it and say why. ---- */

/* Fits the callback of a source. */
hist_status hk_receive(void *worker, void *bytes, size_t n);
hk_outcome hk_receive_outcome(hk_worker *worker);

#endif
