/* One job's sums in one pass of a merge. */
#ifndef HK_SUMS_H
#define HK_SUMS_H

#include "io/merge/merge.h"

/* In memory that the jobs of a pass share. */
typedef struct hk_board {
    atomic_size_t stop;         /* the pass ends before this entry; a job that is full lowers it */
    atomic_size_t failed_input; /* no job need go past it */
    atomic_size_t inputs_read[];
} hk_board;

typedef struct hk_sum {
    const hk_entry *entry; /* NULL while it is empty */
    hk_value value;
    void *own;   /* in the format's own form */
    void *bytes; /* that form, once it is encoded */
    size_t n_bytes, memory;
} hk_sum;

typedef struct hk_sums {
    hk_merge *m;
    hk_board *board;
    size_t job, start; /* the pass's first entry */
    size_t budget, memory, largest;
    hk_sum *slots;
    size_t n_slots, n_held; /* none is held from n_slots on */
} hk_sums;

/* Whether the entry is written at all. */
bool hk_is_summed(const hk_merge *m, const hk_entry *entry);
/* Reads every input. Free the sums even on failure. */
hk_outcome hk_add_inputs(hk_sums *sums);
/* Makes a sum ready to be written. */
hist_status hk_finish_sum(const hk_merge *m, hk_sum *sum);
void hk_clear_sum(const hk_merge *m, hk_sum *sum);
void hk_free_sums(hk_sums *sums);

#endif
