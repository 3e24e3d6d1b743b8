/* Threads that are joined before the call returns, so that a later fork is safe. */
#ifndef HK_THREADS_H
#define HK_THREADS_H

#include <stddef.h>

enum {
    HK_MAX_THREADS = 256,
    HK_ADDS_PER_THREAD = 1 << 18 /* about 200 us of work, against 30 us to start a thread */
};

/* The least of the CPU affinity, the cgroup quota and OMP_NUM_THREADS. */
size_t hk_allowed_threads(void);
/* The threads that this many adds repay: at most `asked`, or with 0 what the process is allowed. */
size_t hk_useful_threads(size_t adds, size_t asked);
/* The CPUs that the cgroups named in the file `membership` allow, or SIZE_MAX. */
size_t hk_cgroup_quota(const char *membership, const char *mount);

/* Calls work(context, i) for each i below n, at the same time if the system allows. */
void hk_in_parallel(size_t n, void (*work)(void *context, size_t i), void *context);

#endif
