/* Reads columns a block at a time, so that any type, stride or nesting reaches the hot loops as a
 * short plain array, with no temporary that grows with the input. */
#ifndef HK_BLOCK_H
#define HK_BLOCK_H

#include "kernels/job.h"

/* Long enough to hide the calls, short enough that all of a block's arrays stay in L1. */
enum { HK_BLOCK = 512 };

typedef struct hk_block {
    size_t first, n; /* entries */
    size_t event;    /* of the latest entry */
    size_t events[HK_BLOCK];
} hk_block;

/* Start before `first`, then step until there is nothing left before `stop`. */
void hk_block_start(hk_block *block, const hk_job *job, size_t first);
bool hk_block_next(hk_block *block, const hk_job *job, size_t stop);

/* Each writes the block's n values. */
void hk_block_doubles(const hk_block *block, const hk_column *column, double *out);
void hk_block_integers(const hk_block *block, const hk_column *column, int64_t *out);
/* 1 where all the job's masks are true, else 0. */
void hk_block_kept(const hk_block *block, const hk_job *job, uint8_t *kept);

#endif
