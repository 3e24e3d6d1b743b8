/* What one thread does in a fill. */
#ifndef HK_SHARE_H
#define HK_SHARE_H

#include "kernels/cpu/path.h"

typedef struct hk_share {
    size_t first, stop; /* entries */
    /* Where it adds: `copies` times the job's cells, which may be plain counters. */
    hk_cell *cells;
    bool counters;
    size_t copies;
    /* Threads that add to the same cells each read all entries, and own some of the cells. */
    size_t owner, n_owners;
} hk_share;

hk_tally hk_fill_share(const hk_job *job, const hk_path *path, const hk_share *share);

#endif
