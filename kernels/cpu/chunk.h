/* Reads columns a chunk at a time, so that any type, stride or nesting reaches the hot loops as a
 * short plain array, with no temporary that grows with the input. */
#ifndef HK_CHUNK_H
#define HK_CHUNK_H

#include "kernels/job.h"

/* Long enough to hide the calls, short enough that all of a chunk's arrays stay in L1. */
enum { HK_CHUNK = 512 };

typedef struct hk_chunk {
    size_t first, n; /* entries */
    size_t event;    /* of the latest entry */
    size_t events[HK_CHUNK];
} hk_chunk;

/* Start before `first`, then step until there is nothing left before `stop`. */
void hk_chunk_start(hk_chunk *chunk, const hk_job *job, size_t first);
bool hk_chunk_next(hk_chunk *chunk, const hk_job *job, size_t stop);

/* Each writes the chunk's n values. */
void hk_chunk_doubles(const hk_chunk *chunk, const hk_column *column, double *out);
void hk_chunk_integers(const hk_chunk *chunk, const hk_column *column, int64_t *out);
/* hk_joint_key of each entry. It overwrites `values`. */
void hk_chunk_joint_keys(const hk_chunk *chunk, const hk_job *job, int64_t *values, int64_t *keys);
/* 1 where all the job's masks are true, else 0. */
void hk_chunk_kept(const hk_chunk *chunk, const hk_job *job, uint8_t *kept);

#endif
