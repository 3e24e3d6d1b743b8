/* Says what memory later chunks will read. Adding takes longer than finding cells, so it is while
 * adding that the fetches must be under way. */
#ifndef HK_PREFETCH_H
#define HK_PREFETCH_H

#include "kernels/cpu/path.h"

/* For a loop that adds the chunk's entries with weight k. */
void hk_look_ahead(hk_streams *ahead, const hk_chunk *chunk, const hk_job *job, size_t k);
/* For a pass that only locates, before such a loop that will add about n entries. */
void hk_look_further(hk_streams *ahead, const hk_chunk *chunk, const hk_job *job, size_t n);
/* For a pass that adds as it goes, and fetches the arrays that it reads in place by itself. */
void hk_look_ahead_of_pass(hk_streams *ahead, const hk_chunk *chunk, const hk_job *job);
/* For a loop that adds the n weights from k on. */
void hk_look_ahead_abreast(hk_streams *ahead, const hk_chunk *chunk, const hk_job *job, size_t k,
                           size_t n);

#endif
