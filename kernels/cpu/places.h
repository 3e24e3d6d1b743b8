/* The first half of a fill: finds the cells of a chunk's entries, with vector code. */
#ifndef HK_PLACES_H
#define HK_PLACES_H

#include "kernels/cpu/path.h"

/* How cells are numbered. A place is such a number times `step`. */
typedef struct hk_numbering {
    uint32_t step;
    /* 0 for where the cells of the job's first layer are stored. Otherwise a layer's blocks follow
     * each other, so many times over, and successive entries go to different copies. */
    uint32_t copies;
    bool spare; /* HK_LANES more cells follow those, and take the dropped entries */
} hk_numbering;

/* What is worked out once for a job. Threads share it. */
typedef struct hk_locator {
    const hk_job *job;
    const hk_path *path;
    uint32_t step;
    const uint32_t *starts; /* of the blocks, or NULL if they follow each other */
    bool drops;             /* an axis with a column lacks a flow bin */
    bool sorts_out;         /* some entries are dropped, and there are no spare cells for them */
    hk_cpu_axis axes[HIST_MAX_AXES];
    hk_few_starts few;          /* of the only column of categories, if they are few */
    hk_perfect_hash *hash;      /* or, if they are more, this or NULL */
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
    hk_pass pass;    /* it must start zeroed: clearing it for each chunk would show */
} hk_found;

/* `last`, if given, has the bins, weights and streams with which the last axis adds as it goes. */
void hk_find_places(const hk_locator *locator, const hk_chunk *chunk, hk_found *found,
                    hk_pass *last);
/* Counts these entries, once each. */
void hk_count_entries(const hk_path *path, const hk_found *found, const hk_bits *entries,
                      hk_tally *tally);
/* Takes away from `entries` those that are dropped and have no place. */
void hk_sort_out_dropped(const hk_locator *locator, const hk_found *found, hk_bits *entries);

#endif
