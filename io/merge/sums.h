/* One job's sums in one pass of a merge. */
#ifndef HK_SUMS_H
#define HK_SUMS_H

#include "io/merge/merge.h"

/* In memory that the jobs of a pass share. */
typedef struct hk_shared {
    atomic_size_t stop;          /* the pass ends before this entry; a job that is full lowers it */
    atomic_size_t failed_input;  /* the first at which a job failed, and the last that any reads */
    atomic_size_t inputs_read[]; /* by each job */
} hk_shared;

typedef struct hk_sum {
    const hk_entry *entry; /* NULL while it is empty */
    hk_value value;
    void *own;   /* instead of `value`, in a merge in the format's own form */
    void *bytes; /* that form, once it is encoded or copied */
    size_t n_bytes;
    size_t memory; /* about the bytes that it takes */
} hk_sum;

typedef struct hk_sums {
    hk_merge *m;
    hk_shared *shared;
    size_t job;
    size_t start;                   /* the pass's first entry in the catalog */
    size_t budget, memory, largest; /* bytes: allowed, taken by all sums, and by the largest */
    hk_sum *items;                  /* by the `place` of their entries */
    size_t n_places;                /* all from here on are empty */
    size_t n_held;                  /* how many are not empty */
} hk_sums;

/* Whether the entry is summed and written, unlike one that only the kept output has, or a directory
 * outside the own form. */
bool hk_is_summed(const hk_merge *m, const hk_entry *entry);
/* Adds this job's entries from every input. Free the sums even on failure. */
hk_outcome hk_add_inputs(hk_sums *sums);
/* Makes a sum ready to be written. */
hist_status hk_finish_sum(const hk_merge *m, hk_sum *sum);
void hk_clear_sum(const hk_merge *m, hk_sum *sum);
void hk_free_sums(hk_sums *sums);

#endif
