/* Runs a plain job's plan. Private bins are merged in a fixed order, so the same call gives the
 * same bits whichever thread takes which part. */
#include "kernels/cpu/plain.h"

#include <stdatomic.h>

#include "kernels/cpu/add_to_bins.h"
#include "kernels/cpu/threads.h"

typedef struct team {
    const hk_job *job;
    const hk_plain_plan *plan;
    char *scratch;
    const hk_locator *locator;
    pthread_mutex_t lock;
    atomic_size_t next_part;
    _Atomic uint64_t nentries, nfills;
} team;

static hk_bins bins_of(team *t, size_t part) {
    const hk_plain_plan *plan = t->plan;
    void *cells = plan->copies ? hk_at_line(t->scratch + plan->scratch_bytes / plan->parts * part)
                               : t->job->cells;
    return (hk_bins){t->job,        0,       plan->path, plan->type, cells, plan->copies,
                     plan->n_cells, &t->lock};
}

static hk_tally fill_part(team *t, size_t number) {
    const hk_job *job = t->job;
    const hk_plain_plan *plan = t->plan;
    hk_part part = {job->first, job->stop, bins_of(t, number), t->locator, number, plan->parts};
    if (!plan->copies)
        return hk_fill_part(&part);
    part.first = job->first + hk_part_start(job->stop - job->first, number, plan->parts);
    part.stop = job->first + hk_part_start(job->stop - job->first, number + 1, plan->parts);
    part.n_owners = 1;
    char *cells = memset(part.bins.cells, 0, plan->bins_bytes);
    return plan->value_bytes ? hk_fill_by_value(&part, (uint32_t *)(cells + plan->bins_bytes))
                             : hk_fill_part(&part);
}

static void fill_parts(void *context, size_t thread) {
    team *t = context;
    for (size_t part = thread; part < t->plan->parts; part = t->next_part++) {
        hk_tally tally = fill_part(t, part);
        t->nentries += tally.nentries;
        t->nfills += tally.nfills;
    }
}

static size_t count_mergers(const team *t) {
    return hk_layer_cells(t->job) >= HK_ADDS_PER_THREAD ? t->plan->threads : 1;
}

/* Each thread merges its own stretch of every block. */
static void merge_parts(void *context, size_t thread) {
    team *t = context;
    size_t n = t->job->block_cells, threads = count_mergers(t);
    for (size_t part = 0; part < t->plan->parts; part++) {
        hk_bins bins = bins_of(t, part);
        hk_merge_bins(&bins, hk_part_start(n, thread, threads),
                      hk_part_start(n, thread + 1, threads));
    }
}

void hk_fill_plain(const hk_job *job, const hk_plain_plan *plan, void *scratch) {
    _Alignas(64) hk_locator locator;
    hk_numbering numbering = {hk_place_step(plan->type), (uint32_t)plan->copies, plan->copies > 0};
    hk_start_locator(&locator, job, plan->path, numbering);
    team t = {job, plan, scratch, &locator, PTHREAD_MUTEX_INITIALIZER, .next_part = plan->threads};
    hk_in_parallel(plan->threads, fill_parts, &t);
    hk_end_locator(&locator);
    if (plan->copies && plan->type != HK_ACCUMULATORS) /* each part merged its own */
        hk_in_parallel(count_mergers(&t), merge_parts, &t);
    job->tally->nentries += t.nentries;
    job->tally->nfills += t.nfills;
}
