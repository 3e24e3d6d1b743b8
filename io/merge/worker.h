/* A process that reads a merge's inputs and sends their histograms back, one at a time.
 *
 * libhdf5's threads share one lock, so only processes can read side by side. They also contain
 * libhdf5 when a damaged file makes it crash or loop. */
#ifndef HK_WORKER_H
#define HK_WORKER_H

#include <sys/types.h>

#include "io/file/tree.h"
#include "io/merge/channel.h"

typedef struct hk_worker {
    pid_t pid; /* 0 once it has ended */
    hk_channel channel;
} hk_worker;

/* Whose fault it was that an input could not be read. Only the input's own lets it be skipped. */
typedef enum hk_blame { HK_THE_INPUT, HK_A_CRASH, HK_THE_SYSTEM } hk_blame;

/* Reads one input in this process. `others` gets the names of what is not a histogram. */
hist_status hk_read_input_file(const char *path, const hk_receiver *receiver, hk_list *others,
                               hk_blame *blame);

/* Starts one that reads paths[first], paths[first + step] and so on. */
hist_status hk_start_worker(hk_worker *worker, const char *const *paths, size_t n, size_t first,
                            size_t step, hk_watch *watch);
/* As hk_read_input_file, for the worker's next input. If the receiver fails, or the input is not to
 * blame, the worker can only be ended. */
hist_status hk_receive_input(hk_worker *worker, const hk_receiver *receiver, hk_list *others,
                             hk_blame *blame);
/* Returns its wait status. Accepts one that has ended, or is zeroed. */
int hk_end_worker(hk_worker *worker);

#endif
