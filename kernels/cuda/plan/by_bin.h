/* Plans fills of many weights or regions for the by-bin loop. */
#ifndef HK_BY_BIN_H
#define HK_BY_BIN_H

#include "kernels/cuda/plan/launch.h"

/* How many successive jobs, from the first, suit that loop and have the same weights. With 0, the
 * first is better done as a plain fill for each region and weight. */
size_t hk_count_by_bin(const hk_card *card, const hk_job *jobs, size_t n, size_t scratch_size);
/* These two are for jobs that it has counted. The scratch is for transposing their weights. */
size_t hk_scratch_for_rows(const hk_job *job);
int hk_plan_by_bin(const hk_card *card, const hk_job *jobs, size_t n, hk_scratch scratch,
                   hk_launch_taker *take, void *argument);

#endif
