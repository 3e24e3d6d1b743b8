/* Decides how a job is spread over threads and private bins. What could change a rounded sum
 * depends only on the input and the number of threads, never on the instruction set. */
#include <sys/param.h>

#include "kernels/cpu/exact_bins.h"
#include "kernels/cpu/threads.h"

enum {
    COPIES = 4,               /* as many adds to one bin as can be under way at once */
    SMALL_BYTES = 32 << 10,   /* all the copies of a small histogram fit in L1 */
    ADDS_PER_CELL = 8,        /* fewer do not repay clearing and summing a private cell */
    ADDS_PER_ACCUMULATOR = 2, /* the same for exact sums, whose direct adds are slow */
    ADDS_PER_LINE = 32,       /* and for profiles, whose first adds to a cell are slow */
    BUSY_CLASSES = 2,      /* most exact weights fall in so many, and only those need the cache */
    PARTS_PER_THREAD = 16, /* so that a slow or late thread does not hold up the rest */
    FEWEST_PRIVATE = 3,    /* threads with private bins that outrun any number sharing them */
    MOST_SCRATCH = 256 << 20,
    PAGE = 4096 /* keeps threads apart, and their prefetchers too */
};

size_t hk_useful_threads(size_t adds, size_t asked) {
    size_t most = MIN(adds / HK_ADDS_PER_THREAD, HK_MAX_THREADS);
    if (most < 2)
        return 1;
    size_t threads = asked ? asked : hk_allowed_threads();
    return MIN(threads, most);
}

static bool lacks_flow_bins(const hk_job *job) {
    bool lacks = false;
    for (size_t a = job->n_labels; a < job->n_axes; a++)
        lacks |= job->axes[a].tables->no_underflow || job->axes[a].tables->no_overflow;
    return lacks;
}

static hk_bins_type stored_type(const hk_job *job) {
    return job->cell_type == HK_SUMS_CELL      ? HK_SUMS_BINS
           : job->cell_type == HK_PROFILE_CELL ? HK_PROFILE_BINS
                                               : HK_EXACT_BINS;
}

static hk_bins_type private_type(const hk_job *job, const hk_path *path) {
    if (!path->locate)
        return stored_type(job);
    if (job->cell_type == HK_PROFILE_CELL)
        return HK_PROFILE_LINES;
    return hk_is_unweighted(job)             ? HK_COUNTERS
           : job->cell_type == HK_EXACT_CELL ? HK_ACCUMULATORS
                                             : HK_SUMS_BINS;
}

/* What one private copy of the bins costs. */
typedef struct cost {
    size_t layers; /* sets of cells: the classes of exact accumulators */
    size_t bytes, busy_bytes, spare_bytes;
    size_t repaid, fitting; /* how many copies would repay it, and how many would fit */
} cost;

static cost cost_of(const hk_job *job, hk_bins_type type, size_t adds) {
    bool accumulators = type == HK_ACCUMULATORS;
    size_t cells = hk_cells_reached(job), bytes = cells * hk_bin_bytes(job, type);
    cost c = {.layers = accumulators ? hk_classes_of(job).n : 1};
    c.bytes = bytes * c.layers;
    c.busy_bytes = bytes * (accumulators ? BUSY_CLASSES : 1);
    size_t each = accumulators               ? ADDS_PER_ACCUMULATOR
                  : type == HK_PROFILE_LINES ? ADDS_PER_LINE
                                             : ADDS_PER_CELL;
    c.repaid = c.bytes ? adds / each / cells / c.layers : 0;
    c.spare_bytes = lacks_flow_bins(job) ? HK_LANES * c.layers * hk_bin_bytes(job, type) : 0;
    c.fitting = MOST_SCRATCH / (c.bytes + c.spare_bytes + PAGE);
    return c;
}

static bool repays_one_thread(const hk_cpu_plan *plan, const cost *c) {
    /* Private bins have a place for dropped entries, which spares sorting those out. */
    return plan->type == HK_COUNTERS || plan->type == HK_ACCUMULATORS ||
           plan->type == HK_PROFILE_LINES ||
           (plan->drops && c->repaid >= ADDS_PER_CELL && c->bytes <= HK_CACHED_BYTES);
}

static void choose_copies(hk_cpu_plan *plan, const cost *c) {
    size_t usable = MIN(plan->threads, MIN(c->repaid, c->fitting));
    bool fast = plan->path->locate;
    /* Four sums take twice as long to work out as two, so half as many adds are under way. */
    size_t copies =
        plan->type == HK_PROFILE_LINES || plan->type == HK_ACCUMULATORS ? COPIES / 2 : COPIES;
    if (fast && c->repaid >= copies * plan->threads && c->busy_bytes * copies <= SMALL_BYTES) {
        plan->copies = copies;
    } else if (usable >= MIN(plan->threads, FEWEST_PRIVATE) &&
               (fast || plan->type == HK_SUMS_BINS) && (usable > 1 || repays_one_thread(plan, c))) {
        plan->copies = 1;
        plan->threads = usable;
    } else if (!fast) {
        plan->threads = 1;
    }
}

static void choose_parts(hk_cpu_plan *plan, const hk_job *job, const cost *c, size_t adds) {
    size_t gap = plan->threads > 1 ? PAGE : HK_LINE;
    plan->bins_bytes = c->bytes * plan->copies + c->spare_bytes;
    size_t tables = plan->type == HK_COUNTERS ? hk_value_table_bytes(job, adds / plan->threads) : 0;
    if ((plan->bins_bytes + tables + gap) * plan->threads <= MOST_SCRATCH)
        plan->value_bytes = tables;
    size_t parts = plan->threads * PARTS_PER_THREAD;
    bool cheap = parts * plan->copies <= MIN(c->repaid / ADDS_PER_CELL, c->fitting);
    plan->parts = plan->threads > 1 && cheap && !plan->value_bytes ? parts : plan->threads;
    plan->scratch_size = (plan->bins_bytes + plan->value_bytes + gap) * plan->parts;
}

hk_cpu_plan hk_cpu_plan_for(const hk_job *job, const hk_path *path, size_t threads) {
    size_t adds = job->dropped ? 0 : (job->stop - job->first) * job->n_weights;
    hk_cpu_plan plan = {.path = path,
                        .threads = hk_useful_threads(adds, threads),
                        .type = private_type(job, path),
                        .drops = lacks_flow_bins(job)};
    cost c = cost_of(job, plan.type, adds);
    choose_copies(&plan, &c);
    if (plan.copies) {
        choose_parts(&plan, job, &c, adds);
    } else {
        plan.type = stored_type(job);
        plan.parts = plan.threads;
    }
    return plan;
}
