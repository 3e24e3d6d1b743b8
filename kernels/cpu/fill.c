/* Spreads a fill over threads. The split into parts depends only on the input and the number of
 * threads, and partial sums are added in a fixed order, so the same call gives the same bits
 * whichever thread takes which part. */
#include <stdatomic.h>
#include <sys/param.h>

#include "kernels/cpu/chunk.h"
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/share.h"
#include "kernels/cpu/threads.h"

enum {
    ADDS_PER_THREAD = 1 << 18, /* about 200 us of work, against 30 us to start a thread */
    COPIES = 4,                /* as many adds to one bin as can be under way at once */
    SMALL_BYTES = 32 << 10,    /* all the copies of a small histogram fit in L1 */
    ADDS_PER_CELL = 8,         /* fewer do not repay clearing and summing a private cell */
    PARTS_PER_THREAD = 16,     /* so that a slow or late thread does not hold up the rest */
    FEWEST_PRIVATE = 3,        /* threads with private bins that outrun any number sharing them */
    MOST_SCRATCH = 256 << 20,
    PAGE = 4096 /* keeps threads apart, and their prefetchers too */
};

/* Whether private bins are plain counters, which are half the size of cells. */
static bool uses_counters(const hk_job *job, const hk_path *path) {
    return hk_is_unweighted(job) && path->locate;
}

static size_t useful_threads(size_t adds, size_t asked) {
    size_t most = MIN(adds / ADDS_PER_THREAD, HK_MAX_THREADS);
    if (most < 2)
        return 1;
    size_t threads = asked ? asked : hk_allowed_threads();
    return MIN(threads, most);
}

static bool has_whole_edges(const hk_tables *tables) {
    const double *edges = tables->f64.edges;
    for (size_t k = 0; k <= tables->nbins; k++)
        if (!(fabs(edges[k]) < 0x1p51 && edges[k] == (double)(int64_t)edges[k]))
            return false;
    return true;
}

static uint32_t whole_axes(const hk_job *job) {
    uint32_t bits = 0;
    for (size_t a = job->n_labels; a < job->n_axes; a++)
        if (job->axes[a].tables->nbins < (job->stop - job->first) / ADDS_PER_CELL)
            bits |= (uint32_t)has_whole_edges(job->axes[a].tables) << a;
    return bits;
}

hk_cpu_plan hk_cpu_plan_for(const hk_job *job, const hk_path *path, size_t threads) {
    size_t adds = (job->stop - job->first) * job->n_weights;
    hk_cpu_plan plan = {.path = path, .threads = useful_threads(adds, threads)};
    bool counters = uses_counters(job, path);
    size_t cells = hk_cells_reached(job),
           bytes = cells * (counters ? sizeof(uint64_t) : sizeof(hk_cell));
    /* How many private copies of the bins would repay their cost, and how many would fit. */
    size_t repaid = cells ? adds / ADDS_PER_CELL / cells : 0;
    size_t fitting = MOST_SCRATCH / (bytes + PAGE),
           usable = MIN(plan.threads, MIN(repaid, fitting));
    if (path->locate && repaid >= COPIES * plan.threads && bytes * COPIES <= SMALL_BYTES) {
        plan.copies = COPIES;
    } else if (usable >= MIN(plan.threads, FEWEST_PRIVATE) && (usable > 1 || counters)) {
        plan.copies = 1;
        plan.threads = usable;
    } else if (!path->locate) {
        plan.threads = 1;
    }
    size_t parts = plan.threads * PARTS_PER_THREAD, copies = parts * plan.copies;
    bool cheap = plan.threads > 1 && copies && copies <= MIN(repaid / ADDS_PER_CELL, fitting);
    if (counters && plan.copies)
        plan.value_bytes = hk_value_table_bytes(job, adds / plan.threads);
    plan.parts = cheap && !plan.value_bytes ? parts : plan.threads;
    if (plan.copies)
        plan.scratch_size =
            (bytes * plan.copies + plan.value_bytes + (plan.threads > 1 ? PAGE : 0)) * plan.parts;
    plan.whole_axes = whole_axes(job);
    return plan;
}

typedef struct team {
    const hk_job *job;
    const hk_cpu_plan *plan;
    char *scratch;
    atomic_size_t next_part;
    _Atomic uint64_t nentries, nfills;
} team;

static void *private_bins(const team *t, size_t part) {
    return t->scratch + t->plan->scratch_size / t->plan->parts * part;
}

/* Where a part of n things starts. Whole chunks keep the vector loops full. */
static size_t part_start(size_t n, size_t part, size_t parts) {
    return part == parts ? n : n / parts / HK_CHUNK * HK_CHUNK * part;
}

static hk_share share_of(const team *t, size_t part) {
    const hk_job *job = t->job;
    size_t parts = t->plan->parts, n = job->stop - job->first;
    hk_share share = {job->first,  job->stop,  job->cells,
                      .copies = 1, .words = 2, .whole_axes = t->plan->whole_axes};
    if (!t->plan->copies) {
        share.owner = part;
        share.n_owners = parts;
        return share;
    }
    size_t bytes = t->plan->scratch_size / parts - t->plan->value_bytes;
    share.first = job->first + part_start(n, part, parts);
    share.stop = job->first + part_start(n, part + 1, parts);
    share.cells = memset(private_bins(t, part), 0, bytes);
    share.value_counts = (uint32_t *)((char *)share.cells + bytes);
    share.is_private = true;
    share.counters = uses_counters(job, t->plan->path);
    share.words = share.counters ? 1 : 2;
    share.copies = t->plan->copies;
    return share;
}

static hk_tally fill_share(const hk_job *job, const hk_cpu_plan *plan, const hk_share *share) {
    if (!plan->path->locate)
        return hk_reference_fill(job, share);
    return (plan->value_bytes ? hk_fill_by_value : hk_fill_share)(job, plan->path, share);
}

static void fill_parts(void *context, size_t thread) {
    team *t = context;
    for (size_t part = thread; part < t->plan->parts; part = t->next_part++) {
        hk_share share = share_of(t, part);
        hk_tally tally = fill_share(t->job, t->plan, &share);
        t->nentries += tally.nentries;
        t->nfills += tally.nfills;
    }
}

static void add_private(hk_cell *cells, const void *bins, size_t from, size_t n, bool counted) {
    const uint64_t *counters = (const uint64_t *)bins + from;
    for (size_t i = 0; counted && i < n; i++)
        hk_add(&cells[i], (hk_cell){(double)counters[i], (double)counters[i]});
    for (size_t i = 0; !counted && i < n; i++)
        hk_add(&cells[i], ((const hk_cell *)bins)[from + i]);
}

/* Adds the cells from `first` up to `stop` of every private block. */
static void sum_cells(const team *t, size_t first, size_t stop) {
    const hk_job *job = t->job;
    bool counted = uses_counters(job, t->plan->path);
    for (size_t part = 0; part < t->plan->parts; part++)
        for (size_t copy = 0, from = first; copy < t->plan->copies; copy++)
            for (size_t k = 0; k < job->n_weights; k++)
                for (size_t j = 0; j < job->combinations.n; j++, from += job->block_cells)
                    add_private(job->cells + hk_block_start(job, k, j) + first,
                                private_bins(t, part), from, stop - first, counted);
}

/* Threads split each block, since two weights may name the same one. */
static void sum_range(void *context, size_t thread) {
    const team *t = context;
    size_t n = t->job->block_cells, threads = t->plan->threads;
    sum_cells(t, part_start(n, thread, threads), part_start(n, thread + 1, threads));
}

void hk_cpu_fill(const hk_job *job, const hk_cpu_plan *plan, void *scratch) {
    if (job->first == job->stop)
        return;
    team t = {.job = job, .plan = plan, .scratch = scratch, .next_part = plan->threads};
    hk_in_parallel(plan->threads, fill_parts, &t);
    if (plan->copies && hk_cells_reached(job) >= ADDS_PER_THREAD)
        hk_in_parallel(plan->threads, sum_range, &t);
    else if (plan->copies)
        sum_cells(&t, 0, job->block_cells);
    job->tally->nentries += t.nentries;
    job->tally->nfills += t.nfills;
}
