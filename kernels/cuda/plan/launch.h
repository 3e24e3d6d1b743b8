/* What a plan is given, a card and scratch memory, and what it produces: launches. */
#ifndef HK_LAUNCH_H
#define HK_LAUNCH_H

#include "kernels/cuda/plan/task.h"

typedef struct hk_card {
    size_t multiprocessors;
    size_t shared_size; /* the most shared memory that a block can ask for, in bytes */
    size_t cache_size;  /* of L2, in bytes */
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

/* Called for each launch in turn. A result other than 0 stops the plan, which returns it. */
typedef int hk_launch_taker(const hk_launch *launch, void *argument);

static inline hk_task *hk_task_in(hk_launch *launch, unsigned number) {
    return (hk_task *)hk_task_of(&launch->batch, number);
}

#endif
