/* Reading a list of files whole, in order. libhdf5's threads share one lock, so reading ahead is
 * done by forked processes. They only read: all sums are taken by the caller. */
#ifndef HK_READERS_H
#define HK_READERS_H

#include <sys/types.h>

#include "io/file/tree.h"
#include "io/pack.h"

typedef struct hk_worker {
    pid_t pid;
    int socket;
} hk_worker;

typedef struct hk_readers {
    const char *const *paths;
    size_t n_paths, next;
    hk_worker *workers; /* worker i reads files i, i + n_workers and so on */
    size_t n_workers;
    hk_packet packet;
    bool lost_worker; /* then a failure is not known to be the file's fault */
} hk_readers;

/* Stop them even if this fails. */
hist_status hk_start_readers(hk_readers *readers, const char *const *paths, size_t n, size_t jobs);
/* Free the contents even on failure. The message does not name the file. */
hist_status hk_read_next(hk_readers *readers, hk_contents *contents);
void hk_stop_readers(hk_readers *readers);

#endif
