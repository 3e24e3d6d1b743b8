/* Turns jobs into launches. This is arithmetic on a card's properties: it needs no CUDA, allocates
 * nothing and cannot fail. */
#ifndef HK_PLAN_H
#define HK_PLAN_H

#include "kernels/cuda/plan/task.h"

typedef struct hk_card {
    size_t multiprocessors;
    size_t shared_size; /* the most that a block can ask for */
    size_t cache_size;  /* of L2 */
} hk_card;

typedef struct hk_scratch {
    char *memory;
    size_t size;
} hk_scratch;

enum { HK_MOST_SCRATCH = 512 << 20 };

typedef struct hk_launch {
    hk_kernel kernel;
    unsigned blocks, n_tasks, threads;
    size_t shared_size;
    size_t clear_size; /* bytes at the start of the scratch that must first be zeroed */
    hk_batch batch;
} hk_launch;

/* Takes each launch in turn. Anything but 0 stops the plan, which returns it. */
typedef int hk_launch_taker(const hk_launch *launch, void *argument);

/* The scratch that makes these jobs fastest. They run with less too, or with none. */
size_t hk_scratch_wanted(const hk_card *card, const hk_job *jobs, size_t n);
int hk_plan_fills(const hk_card *card, const hk_job *jobs, size_t n, hk_scratch scratch,
                  hk_launch_taker *take, void *argument);
/* Collects the job's joint keys, or the integers of its first axis, in a set of 2^bits. */
int hk_plan_survey(const hk_card *card, const hk_job *job, void *state, unsigned bits,
                   hk_launch_taker *take, void *argument);

/* One line about a launch, such as "dense limbs w4 x4 tasks=1 ...". */
void hk_describe_launch(const hk_launch *launch, char *text, size_t size);

#endif
