/* Fills a plain job: one with one weight and no regions.
 *
 * Idea: each thread takes parts of the entries and adds them to private bins. Where those would be
 * too large, every thread reads all entries and owns some of the stored cells instead.
 *
 * Bound: the arithmetic is that of reference.c. Only the order of the adds differs, and it depends
 * on nothing but the input and the number of threads. */
#ifndef HK_PLAIN_H
#define HK_PLAIN_H

#include "kernels/cpu/bins.h"
#include "kernels/cpu/places.h"

typedef struct hk_plain_plan {
    const hk_path *path;
    size_t threads;
    size_t parts;  /* which the threads take in turn */
    size_t copies; /* of the bins in each part; with 0, parts add straight to the histogram */
    hk_bins_type type;
    size_t n_cells;     /* private cells of each part, with the spare ones */
    size_t bins_bytes;  /* of those cells */
    size_t value_bytes; /* of each part's tables for count_values.c, or 0 */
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

/* The bytes of the tables in count_values.c; 0 if this many entries are better filled one by
 * one. */
size_t hk_value_table_bytes(const hk_job *job, size_t entries);
hk_tally hk_fill_by_value(const hk_part *part, uint32_t *tables);

#endif
