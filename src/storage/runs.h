/* The one way to go through a histogram's cells:
 *
 *     for (hk_run run = hk_runs(h, &box); hk_next_run(&run);)
 *
 * A run is cells that follow each other in memory, along the last axis with edges. Blocks come by
 * rising key, so sums do not depend on the order in which categories were filled. The histogram is
 * locked, or known to one thread. */
#ifndef HK_RUNS_H
#define HK_RUNS_H

#include "histkit/operations.h"
#include "src/histogram.h"

/* A range of indices on each axis. */
typedef struct hk_box {
    size_t first[HIST_MAX_AXES];
    size_t stop[HIST_MAX_AXES];
} hk_box;

/* The visible cells, or all with HIST_FLOW. */
hk_box hk_box_of(const hist_t *h, unsigned flags);
/* All cells with this index on one axis. */
hk_box hk_box_at(const hist_t *h, size_t axis, size_t index);
/* The cells in one range of bins for each axis, or the visible ones for NULL. */
hist_status hk_box_in(const hist_t *h, const hist_range *ranges, hk_box *box);
size_t hk_box_size(const hist_t *h, const hk_box *box);

typedef struct hk_run {
    void *cells; /* of the histogram's kind */
    size_t n;
    size_t index[HIST_MAX_AXES]; /* of the first */
    size_t axis;                 /* along which the rest follow; the same for every run */
    bool starts_block;

    /* The iterator's own. */
    const hist_t *h;
    hk_box box;
    char *block;
    size_t next_sorted;
    bool by_key, with_missing, started, done;
} hk_run;

/* Skips missing blocks. No block may be made during the loop. */
hk_run hk_runs(const hist_t *h, const hk_box *box);
/* Includes the missing blocks, whose runs have NULL as their cells. The caller may make the current
 * block during the loop. */
hk_run hk_all_runs(const hist_t *h, const hk_box *box);
bool hk_next_run(hk_run *run);

/* Whether the run is in a flow bin of some other axis than its own. */
bool hk_run_in_flow(const hk_run *run);

#endif
