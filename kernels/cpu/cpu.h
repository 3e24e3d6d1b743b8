/* Filling on the CPU. */
#ifndef HK_CPU_H
#define HK_CPU_H

#include "kernels/job.h"

/* The code path that HISTKIT_CPU asks for, or else the fastest. NULL if this CPU cannot run it. */
const struct hk_path *hk_cpu_path(const char *name);

/* What threads add to. The first three are the kinds of stored cell. */
typedef enum hk_bins_type {
    HK_SUMS_BINS,
    HK_PROFILE_BINS,
    HK_EXACT_BINS,
    HK_COUNTERS,
    HK_PROFILE_LINES,
    HK_ACCUMULATORS
} hk_bins_type;

/* How a job is spread over threads and private copies of the bins. */
typedef struct hk_cpu_plan {
    const struct hk_path *path;
    size_t threads;
    size_t parts;  /* which the threads take in turn */
    size_t copies; /* for each part; with 0, they add straight to the histogram */
    hk_bins_type type;
    bool drops;          /* an axis with a column lacks a flow bin */
    size_t bins_bytes;   /* for each part */
    size_t value_bytes;  /* for each part, if it counts the values before it looks them up */
    size_t scratch_size; /* in bytes */
} hk_cpu_plan;

/* With threads = 0, as many as the process is allowed. */
hk_cpu_plan hk_cpu_plan_for(const hk_job *job, const struct hk_path *path, size_t threads);
/* It cannot fail. The scratch memory may hold anything. */
void hk_cpu_fill(const hk_job *job, const hk_cpu_plan *plan, void *scratch);

/* False when out of memory. */
bool hk_cpu_survey(const hk_job *job, hk_survey *survey);
/* The first i with offsets[i + 1] < offsets[i], or n_events. */
size_t hk_cpu_first_fall(const hk_column *offsets, size_t n_events);

#endif
