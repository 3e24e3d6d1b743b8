/* A forked process that does a job of a merge, and the buffered socket from it.
 *
 * libhdf5's threads share one lock, so only processes can read side by side. They also protect the
 * parent when a damaged file makes libhdf5 crash or loop. */
#ifndef HK_WORKER_H
#define HK_WORKER_H

#include <sys/types.h>

#include "io/merge/progress.h"

enum { HK_MESSAGE_BYTES = 2048 /* as the library keeps of a failure */ };

typedef struct hk_worker {
    pid_t pid; /* 0 once it has ended */
    int socket;
    hk_progress *progress; /* polled while the parent waits for the worker */
    bool crashed;
    char *buffer;
    size_t start, stop; /* of the buffered bytes */
} hk_worker;

/* The result of reading inputs. A failure's message is hist_last_error(). */
typedef struct hk_outcome {
    hist_status status;
    bool bad_input; /* the input is to blame, and not the system, the caller or another input */
} hk_outcome;

typedef void hk_task(hk_worker *self, void *context);
hist_status hk_start_worker(hk_worker *worker, hk_progress *progress, hk_task *task, void *context);
/* Kills the worker if it still runs. Accepts one that has ended, or is zeroed. */
void hk_end_worker(hk_worker *worker);

/* ---- In the worker, which exits if the parent is gone. ---- */

/* Serves as the `write` of a hk_byte_sink. */
hist_status hk_send(void *self, const void *bytes, size_t n);
void hk_send_outcome(hk_worker *self, hk_outcome outcome);
void hk_flush(hk_worker *self);
/* A message that is cut short cannot be taken back, so the worker exits unless this is HIST_OK. */
void hk_check_sent(hist_status status);

/* ---- In the parent. If the worker has died, these reap it and say why. ---- */

/* Serves as the `read` of a hk_byte_source. */
hist_status hk_receive(void *worker, void *bytes, size_t n);
hk_outcome hk_receive_outcome(hk_worker *worker);

#endif
