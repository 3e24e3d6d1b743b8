/* Filling on the CPU. */
#ifndef HK_CPU_H
#define HK_CPU_H

#include "kernels/job.h"

/* The code path that HISTKIT_CPU asks for, or else the fastest. NULL if this CPU cannot run it. */
const struct hk_path *hk_cpu_path(const char *name);

/* Plans the jobs and reserves their scratch memory; NULL when out of memory. With threads = 0, the
 * work may use as many threads as the process is allowed. */
typedef struct hk_cpu_work hk_cpu_work;
hk_cpu_work *hk_cpu_prepare(const hk_job *jobs, size_t n, const struct hk_path *path,
                            size_t threads);
/* Adds to the jobs' cells and tallies. It cannot fail. */
void hk_cpu_run(const hk_cpu_work *work);
void hk_cpu_free(hk_cpu_work *work);

/* The plain loop that every other path is tested against. */
void hk_reference_fill(const hk_job *job);

/* The range of the job's weights times its factor. Masked entries may count too. */
hk_weight_range hk_cpu_weight_range(const hk_job *job, size_t threads);
/* False when out of memory. */
bool hk_cpu_survey(const hk_job *job, hk_survey *survey);
/* The first i with offsets[i + 1] < offsets[i], or n_events. */
size_t hk_cpu_first_fall(const hk_column *offsets, size_t n_events);

#endif
