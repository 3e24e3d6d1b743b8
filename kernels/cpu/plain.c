/* Runs a fill's plan. Partial sums are added in a fixed order, so the same call gives the same bits
 * whichever thread takes which part. */
#include <stdatomic.h>

#include "kernels/cpu/plain.h"
#include "kernels/cpu/threads.h"

typedef struct team {
    const hk_job *job;
    const hk_cpu_plan *plan;
    char *scratch;
    hk_cpu_axis axes[HIST_MAX_AXES];
    pthread_mutex_t lock;
    atomic_size_t next_part;
    _Atomic uint64_t nentries, nfills;
} team;

static char *private_bins(const team *t, size_t part) {
    char *start = t->scratch + t->plan->scratch_size / t->plan->parts * part;
    return start + -(uintptr_t)start % HK_LINE;
}

/* Where a part of n things starts. Whole chunks keep the vector loops full. */
static size_t part_start(size_t n, size_t part, size_t parts) {
    return part == parts ? n : n / parts / HK_CHUNK * HK_CHUNK * part;
}

static hk_share share_of(team *t, size_t part) {
    const hk_job *job = t->job;
    const hk_cpu_plan *plan = t->plan;
    hk_share share = {job->first,   job->stop,       job->cells,      .copies = 1,
                      .plan = plan, .axes = t->axes, .lock = &t->lock};
    if (!plan->copies) {
        share.owner = part;
        share.n_owners = plan->parts;
        return share;
    }
    share.first = job->first + part_start(job->stop - job->first, part, plan->parts);
    share.stop = job->first + part_start(job->stop - job->first, part + 1, plan->parts);
    share.cells = memset(private_bins(t, part), 0, plan->bins_bytes);
    share.is_private = true;
    share.copies = plan->copies;
    return share;
}

static hk_tally fill_share(const hk_job *job, const hk_share *share) {
    if (!share->plan->path->locate)
        return hk_reference_fill(job, share);
    return share->plan->value_bytes ? hk_fill_by_value(job, share) : hk_fill_share(job, share);
}

static void fill_parts(void *context, size_t thread) {
    team *t = context;
    for (size_t part = thread; part < t->plan->parts; part = t->next_part++) {
        hk_share share = share_of(t, part);
        hk_tally tally = fill_share(t->job, &share);
        t->nentries += tally.nentries;
        t->nfills += tally.nfills;
    }
}

static void add_counts_exactly(uint32_t *cells, hk_exact_layout layout, const uint64_t *counts,
                               size_t n) {
    for (size_t i = 0; i < n; i++)
        for (int sum = 0; counts[i] && sum < 2; sum++)
            hk_add_term(cells + i * hk_exact_words(layout), layout, sum, (double)counts[i]);
}

static void add_private(const team *t, void *cells, const void *bins, size_t n) {
    const uint64_t *counts = bins;
    if (t->job->cell_type == HK_EXACT_CELL)
        add_counts_exactly(cells, t->job->exact, counts, n);
    else if (t->plan->type == HK_PROFILE_LINES)
        for (size_t i = 0; i < n; i++)
            hk_pool((hk_profile_cell *)cells + i,
                    hk_cell_of_line((const hk_profile_line *)bins + i));
    else if (t->plan->type == HK_COUNTERS)
        for (size_t i = 0; i < n; i++)
            hk_add((hk_cell *)cells + i, (hk_cell){(double)counts[i], (double)counts[i]});
    else
        for (size_t i = 0; i < n; i++)
            hk_add((hk_cell *)cells + i, ((const hk_cell *)bins)[i]);
}

/* Adds the cells from `first` up to `stop` of every private block. */
static void sum_cells(const team *t, size_t first, size_t stop) {
    const hk_job *job = t->job;
    size_t bytes = hk_bin_bytes(job, t->plan->type);
    for (size_t part = 0; part < t->plan->parts; part++) {
        const char *bins = private_bins(t, part);
        for (size_t copy = 0, from = first; copy < t->plan->copies; copy++)
            for (size_t k = 0; k < job->n_weights; k++)
                for (size_t j = 0; j < job->combinations.n; j++, from += job->block_cells)
                    add_private(t, hk_stored_cell(job, hk_block_start(job, k, j) + first),
                                bins + from * bytes, stop - first);
    }
}

/* Threads split each block, since two weights may name the same one. */
static void sum_range(void *context, size_t thread) {
    const team *t = context;
    size_t n = t->job->block_cells, threads = t->plan->threads;
    sum_cells(t, part_start(n, thread, threads), part_start(n, thread + 1, threads));
}

static void sum_private_bins(team *t) {
    if (hk_cells_reached(t->job) >= HK_ADDS_PER_THREAD)
        hk_in_parallel(t->plan->threads, sum_range, t);
    else
        sum_cells(t, 0, t->job->block_cells);
}

void hk_cpu_fill(const hk_job *job, const hk_cpu_plan *plan, void *scratch) {
    if (job->first == job->stop)
        return;
    team t = {job, plan, scratch, .lock = PTHREAD_MUTEX_INITIALIZER, .next_part = plan->threads};
    hk_study_axes(t.axes, job);
    hk_in_parallel(plan->threads, fill_parts, &t);
    hk_forget_axes(t.axes, job);
    if (plan->copies && plan->type != HK_ACCUMULATORS) /* each part has emptied those */
        sum_private_bins(&t);
    job->tally->nentries += t.nentries;
    job->tally->nfills += t.nfills;
}
