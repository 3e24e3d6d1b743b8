/* What one thread does in a fill. */
#ifndef HK_SHARE_H
#define HK_SHARE_H

#include "kernels/cpu/path.h"

typedef struct hk_share {
    size_t first, stop; /* entries */
    /* Where it adds: the job's own cells, or `copies` private sets of just the blocks that the job
     * reaches, by weight and then by combination. Those may be plain counters. */
    hk_cell *cells;
    bool is_private, counters;
    size_t copies;
    uint32_t words;         /* of 8 bytes, in one of those cells */
    uint32_t whole_axes;    /* a bit for each of the job's axes whose edges are whole numbers */
    uint32_t *value_counts; /* for hk_fill_by_value */
    /* Threads that add to the same cells each read all entries, and own some of the cells. */
    size_t owner, n_owners;
} hk_share;

/* The cell of an entry whose index is 0 on every axis that has a column of numbers. */
static inline size_t hk_first_cell(const hk_job *job, const hk_share *share, size_t k,
                                   size_t combination) {
    size_t start = share->is_private ? (k * job->combinations.n + combination) * job->block_cells
                                     : hk_block_start(job, k, combination);
    return start + job->weights[k].cell % job->block_cells;
}

/* The plain loop that every other path is tested against. */
hk_tally hk_reference_fill(const hk_job *job, const hk_share *share);
hk_tally hk_fill_share(const hk_job *job, const hk_path *path, const hk_share *share);

/* The room that counting an unweighted job's values takes; 0 if so many entries are better filled
 * one by one. */
size_t hk_value_table_bytes(const hk_job *job, size_t entries);
hk_tally hk_fill_by_value(const hk_job *job, const hk_path *path, const hk_share *share);

#endif
