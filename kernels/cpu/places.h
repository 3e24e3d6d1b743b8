/* The first half of a fill: finds the cells of a chunk's entries, with vector code. */
#ifndef HK_PLACES_H
#define HK_PLACES_H

#include "kernels/cpu/chunk.h"
#include "kernels/cpu/perfect_hash.h"

/* How cells are numbered. A place is such a number times `step`. */
typedef struct hk_numbering {
    uint32_t step;
    /* With 0, cells are numbered as the job's first layer stores them. Otherwise there are this
     * many private copies of a layer's blocks, one after another, and successive entries go to
     * different copies. */
    uint32_t copies;
    bool spare; /* HK_LANES spare cells follow the copies, and take the dropped entries */
} hk_numbering;

/* What is worked out once for a job. Threads share it. */
typedef struct hk_locator {
    const hk_job *job;
    const hk_path *path;
    uint32_t step;
    const uint32_t *starts; /* where the blocks start, or NULL if they are contiguous */
    bool drops;             /* an axis with a column lacks a flow bin */
    bool removes_dropped;   /* some entries are dropped, and there are no spare cells for them */
    hk_cpu_axis axes[HIST_MAX_AXES];
    hk_few_starts few;          /* for a job's only column of categories, if they are few */
    hk_perfect_hash *hash;      /* for more of them; or NULL */
    uint32_t dropped[HK_LANES]; /* the places of dropped entries */
    uint32_t origins[HK_ROOM];  /* each entry's place if its index is 0 on every axis */
} hk_locator;

bool hk_lacks_flow_bins(const hk_job *job);
void hk_start_locator(hk_locator *locator, const hk_job *job, const hk_path *path,
                      hk_numbering numbering);
void hk_end_locator(const hk_locator *locator);

typedef struct hk_found {
    _Alignas(64) uint32_t places[HK_ROOM];
    hk_bits outside; /* the entries in flow bins */
    hk_pass pass;    /* must start zeroed; clearing it for each chunk would cost measurable time */
} hk_found;

/* If `last` is not NULL, the last axis adds as it goes, with the bins, weights and streams in
 * it. */
void hk_find_places(const hk_locator *locator, const hk_chunk *chunk, hk_found *found,
                    hk_pass *last);
/* Adds these entries to the tally, once each. */
void hk_count_entries(const hk_path *path, const hk_found *found, const hk_bits *entries,
                      hk_tally *tally);
/* Removes from `entries` those that are dropped and have no spare cell to go to. */
void hk_remove_dropped(const hk_locator *locator, const hk_found *found, hk_bits *entries);

#endif
