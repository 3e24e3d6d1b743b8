/* Fills a job that has one weight and no regions. Each thread takes parts of the entries and has
 * private bins; where those would be too large, each owns some of the stored cells instead. */
#ifndef HK_PLAIN_H
#define HK_PLAIN_H

#include "kernels/cpu/bins.h"
#include "kernels/cpu/places.h"

typedef struct hk_plain_plan {
    const hk_path *path;
    size_t threads;
    size_t parts;  /* which the threads take in turn */
    size_t copies; /* of the bins, for each part; with 0, they add straight to the histogram */
    hk_bins_type type;
    size_t n_cells;     /* private ones for each part, with any spare cells for dropped entries */
    size_t bins_bytes;  /* of those */
    size_t value_bytes; /* for each part, if it counts the values before it looks them up */
    size_t scratch_bytes;
} hk_plain_plan;

/* With threads = 0, as many as the process is allowed. */
hk_plain_plan hk_plan_plain(const hk_job *job, const hk_path *path, size_t threads);
/* The scratch memory may hold anything. */
void hk_fill_plain(const hk_job *job, const hk_plain_plan *plan, void *scratch);

typedef struct hk_part {
    size_t first, stop; /* entries */
    hk_bins bins;
    const hk_locator *locator;
    /* Threads that add to the same cells each read all entries, and own some of the cells. */
    size_t owner, n_owners;
} hk_part;

hk_tally hk_fill_part(const hk_part *part);

/* The room that counting an unweighted job's values takes; 0 if so many entries are better filled
 * one by one. */
size_t hk_value_table_bytes(const hk_job *job, size_t entries);
hk_tally hk_fill_by_value(const hk_part *part, uint32_t *tables);

#endif
