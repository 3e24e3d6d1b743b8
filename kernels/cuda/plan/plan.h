/* Turns jobs into launches. This is arithmetic on a card's properties: it needs no CUDA, allocates
 * nothing and cannot fail. */
#ifndef HK_PLAN_H
#define HK_PLAN_H

#include "kernels/cuda/plan/launch.h"

/* The scratch that makes these jobs fastest. They run with less too, or with none. */
size_t hk_scratch_wanted(const hk_card *card, const hk_job *jobs, size_t n);
int hk_plan_fills(const hk_card *card, const hk_job *jobs, size_t n, hk_scratch scratch,
                  hk_launch_taker *take, void *argument);
/* Plans the survey that collects the job's joint keys, or the integers of its first axis, in a hash
 * set of 2^bits slots. */
int hk_plan_survey(const hk_card *card, const hk_job *job, void *state, unsigned bits,
                   hk_launch_taker *take, void *argument);

#endif
