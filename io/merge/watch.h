/* Telling the caller of a merge, now and then, how far it is, and asking whether it should go on.
 */
#ifndef HK_WATCH_H
#define HK_WATCH_H

#include <stdatomic.h>

#include "src/error.h"

enum { HK_WATCH_MILLISECONDS = 50 };

typedef struct hk_watch {
    const hist_merge_options *caller; /* NULL in a worker */
    size_t pass;
    const atomic_size_t *inputs_read; /* by each job */
    size_t n_jobs;
    int64_t asked_at; /* in milliseconds */
    bool stopped;
} hk_watch;

hist_status hk_cancel(hk_watch *watch);
hist_status hk_ask_now(hk_watch *watch);
/* Cheap enough to call for each histogram. */
hist_status hk_ask_if_due(hk_watch *watch);

#endif
