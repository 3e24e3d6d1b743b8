/* Decides how a plain job is spread over threads and private bins. What could change a rounded sum
 * depends only on the input and the number of threads, never on the instruction set. */
#include <sys/param.h>

#include "kernels/cpu/plain.h"
#include "kernels/cpu/threads.h"

enum {
    SMALL_BYTES = 32 << 10, /* all the copies of a small histogram fit in L1 */
    BUSY_CLASSES = 2,      /* most exact weights fall in this many classes; only those need cache */
    PARTS_PER_THREAD = 16, /* so that a slow or shared core does not hold up the rest */
    WELL_REPAID = 8,       /* optional private bins must repay their cost this many times over */
    FEWEST_PRIVATE = 3     /* this many threads with private bins beat any number without */
};

/* What one private copy of the bins costs. */
typedef struct cost {
    size_t cell_bytes, busy_bytes, spare_cells;
    size_t repaid, fitting; /* how many copies the entries repay, and how many fit */
} cost;

static cost cost_of(const hk_job *job, hk_bins_type type) {
    size_t cells = hk_layer_cells(job), bytes = hk_bin_bytes(job, type);
    cost c = {.cell_bytes = bytes * hk_bins_per_cell(job, type),
              .busy_bytes = cells * bytes * (type == HK_ACCUMULATORS ? BUSY_CLASSES : 1),
              .spare_cells = hk_lacks_flow_bins(job) ? HK_LANES : 0,
              .repaid = hk_copies_repaid(job, type)};
    c.fitting = HK_MOST_CPU_SCRATCH / ((cells + c.spare_cells) * c.cell_bytes + HK_PAGE);
    return c;
}

/* Whether private bins help even one thread. Plain sums gain only from the spare cells: adding
 * dropped entries to those is 1.5 to 2.2 times as fast as removing them. */
static bool repays_one_thread(const hk_plain_plan *plan, const cost *c) {
    return plan->type != HK_SUMS_BINS ||
           (c->spare_cells && c->repaid >= WELL_REPAID && c->busy_bytes <= HK_CACHED_BYTES);
}

static void choose_copies(hk_plain_plan *plan, const cost *c) {
    size_t usable = MIN(plan->threads, MIN(c->repaid, c->fitting));
    /* Four sums take twice as long to compute as two, so half as many adds are in flight. */
    bool four_sums = plan->type == HK_PROFILE_LINES || plan->type == HK_ACCUMULATORS;
    size_t copies = four_sums ? HK_COPIES / 2 : HK_COPIES;
    if (c->repaid >= copies * plan->threads && c->busy_bytes * copies <= SMALL_BYTES) {
        plan->copies = copies;
    } else if (usable >= MIN(plan->threads, FEWEST_PRIVATE) &&
               (usable > 1 || repays_one_thread(plan, c))) {
        plan->copies = 1;
        plan->threads = usable;
    }
}

static void choose_parts(hk_plain_plan *plan, const hk_job *job, const cost *c) {
    size_t gap = plan->threads > 1 ? HK_PAGE : HK_LINE;
    plan->n_cells = hk_layer_cells(job) * plan->copies + c->spare_cells;
    plan->bins_bytes = plan->n_cells * c->cell_bytes;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a plan has a thread */
    size_t each = (job->stop - job->first) / plan->threads;
    size_t tables = plan->type == HK_COUNTERS ? hk_value_table_bytes(job, each) : 0;
    if ((plan->bins_bytes + tables + gap) * plan->threads <= HK_MOST_CPU_SCRATCH)
        plan->value_bytes = tables;
    size_t parts = plan->threads * PARTS_PER_THREAD;
    bool cheap = parts * plan->copies <= MIN(c->repaid / WELL_REPAID, c->fitting);
    plan->parts = plan->threads > 1 && cheap && !plan->value_bytes ? parts : plan->threads;
    plan->scratch_bytes = (plan->bins_bytes + plan->value_bytes + gap) * plan->parts;
}

hk_plain_plan hk_plan_plain(const hk_job *job, const hk_path *path, size_t threads) {
    size_t adds = job->dropped ? 0 : job->stop - job->first;
    hk_plain_plan plan = {
        .path = path, .threads = hk_useful_threads(adds, threads), .type = hk_private_type(job)};
    cost c = cost_of(job, plan.type);
    choose_copies(&plan, &c);
    if (plan.copies) {
        choose_parts(&plan, job, &c);
    } else {
        plan.type = hk_stored_type(job);
        plan.parts = plan.threads;
    }
    return plan;
}
