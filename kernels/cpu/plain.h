/* What one thread does in a fill. */
#ifndef HK_PLAIN_H
#define HK_PLAIN_H

#include <pthread.h>

#include "kernels/cpu/cpu.h"
#include "kernels/cpu/path.h"

enum {
    HK_ADDS_PER_THREAD = 1 << 18, /* about 200 us of work, against 30 us to start a thread */
    HK_CACHED_BYTES = 1 << 20     /* the cells of larger histograms are fetched before the adds */
};

/* With asked = 0, no more than the process is allowed. */
size_t hk_useful_threads(size_t adds, size_t asked);

typedef struct hk_share {
    size_t first, stop; /* entries */
    /* Where it adds: the job's own cells, or `copies` private sets of just the blocks that the job
     * reaches, by weight and then by combination. The plan says what they really are. If it drops
     * entries, HK_LANES spare cells follow the private sets. */
    hk_cell *cells;
    bool is_private;
    size_t copies;
    /* Threads that add to the same cells each read all entries, and own some of the cells. */
    size_t owner, n_owners;
    const hk_cpu_plan *plan;
    const hk_cpu_axis *axes;
    pthread_mutex_t *lock; /* for the job's cells, if they are exact and the bins private */
} hk_share;

static inline size_t hk_bin_bytes(const hk_job *job, hk_bins_type type) {
    return type == HK_COUNTERS        ? sizeof(uint64_t)
           : type == HK_PROFILE_LINES ? sizeof(hk_profile_line)
           : type == HK_ACCUMULATORS  ? sizeof(hk_accumulator)
                                      : hk_cell_bytes(job);
}

static inline void *hk_stored_cell(const hk_job *job, size_t cell) {
    return (char *)job->cells + cell * hk_cell_bytes(job);
}

/* The cell of an entry whose index is 0 on every axis that has a column of numbers. */
static inline size_t hk_first_cell(const hk_job *job, const hk_share *share, size_t k,
                                   size_t combination) {
    size_t start = share->is_private ? (k * job->combinations.n + combination) * job->block_cells
                                     : hk_block_start(job, k, combination);
    return start + job->in_block;
}

/* The plain loop that every other path is tested against. */
hk_tally hk_reference_fill(const hk_job *job, const hk_share *share);
hk_tally hk_fill_share(const hk_job *job, const hk_share *share);

/* The room that counting an unweighted job's values takes, after the private bins; 0 if so many
 * entries are better filled one by one. */
size_t hk_value_table_bytes(const hk_job *job, size_t entries);
hk_tally hk_fill_by_value(const hk_job *job, const hk_share *share);

#endif
