/* Finds the range of a job's weights, which exact cells must have room for before the fill. */
#include <float.h>
#include <sys/param.h>

#include "kernels/cpu/chunk.h"
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/threads.h"

typedef struct search {
    const hk_job *job;
    size_t threads;
    hk_weight_range found[HK_MAX_THREADS];
} search;

/* Takes all the weights of one chunk before the next, since a matrix's share cache lines. */
static void search_part(void *context, size_t part) {
    search *s = context;
    const hk_job *job = s->job;
    const hk_path *path = hk_path_for_reading();
    hk_weight_range range = {INFINITY, 0};
    size_t most = 0;
    for (const hk_weight *k = job->weights; k < job->weights + job->n_weights; k++)
        if (k->column.data)
            most = MAX(most, k->column.per_event ? job->stop_event : job->stop);
        else
            path->widen(&k->constant, 1, &range.least, &range.most);
    size_t each = most / s->threads + 1, end = MIN(each * (part + 1), most);
    for (size_t row = each * part; row < end; row += HK_CHUNK)
        for (const hk_weight *k = job->weights; k < job->weights + job->n_weights; k++) {
            size_t stop = MIN(end, k->column.per_event ? job->stop_event : job->stop);
            if (!k->column.data || row >= stop)
                continue;
            _Alignas(64) double room[HK_CHUNK];
            hk_slice slice = hk_rows_of(&k->column, row, MIN(stop - row, HK_CHUNK));
            path->widen(hk_doubles(path, &slice, room), slice.n, &range.least, &range.most);
        }
    s->found[part] = range;
}

static hk_weight_range range_of_weights(const hk_job *job, size_t threads) {
    search s;
    s.job = job;
    s.threads = hk_is_unweighted(job) ? 1 : hk_useful_threads(job->stop * job->n_weights, threads);
    hk_in_parallel(s.threads, search_part, &s);
    hk_weight_range range = {INFINITY, 0};
    for (size_t part = 0; part < s.threads; part++)
        range = (hk_weight_range){MIN(range.least, s.found[part].least),
                                  MAX(range.most, s.found[part].most)};
    return range;
}

hk_weight_range hk_cpu_weight_range(const hk_job *job, size_t threads) {
    hk_weight_range w = range_of_weights(job, threads);
    if (hk_is_one(&job->factor))
        return w;
    hk_job alone = *job;
    alone.weights = &alone.factor;
    alone.n_weights = 1;
    hk_weight_range f = range_of_weights(&alone, threads);
    if (!w.most || !f.most)
        return (hk_weight_range){INFINITY, 0};
    return (hk_weight_range){fmin(fmax(w.least * f.least, DBL_TRUE_MIN), DBL_MAX),
                             fmin(fmax(w.most * f.most, DBL_TRUE_MIN), DBL_MAX)};
}
