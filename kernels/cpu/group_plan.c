/* Decides which jobs form a group, and cuts its work into tasks. Nothing here depends on the
 * instruction set, so neither does the order of any sum. */
#include <sys/param.h>

#include "kernels/cpu/exact_bins.h"
#include "kernels/cpu/group.h"
#include "kernels/cpu/threads.h"

enum {
    TASK_BYTES = 8 << 20, /* of private bins, which then stay in L3 from tile to tile */
    /* a member that needs more adds to the histogram; this also keeps places within 32 bits */
    MOST_REGION_BYTES = 32 << 20,
    ADDS_PER_ROW = 2,     /* fewer entries for each cell do not repay private sums */
    FEW_CELLS = 16,       /* up to this many cells get HK_COPIES copies */
    SHORT_FILL = 1 << 15, /* entries; see count_parts */
    EVEN_TASKS = 8        /* for each thread, so that one more or less hardly shows */
};

/* The weights in each strip: as even a split as whole vectors allow. */
static size_t strip_weights(size_t n_weights) {
    size_t strips = howmany(n_weights, HK_WIDEST_ROW), each = howmany(n_weights, strips);
    return MIN(hk_row_width(each), n_weights);
}

void hk_start_member(hk_group_member *m, const hk_job *job) {
    size_t cells = hk_layer_cells(job), entries = job->dropped ? 0 : job->stop - job->first;
    bool sums = job->cell_type == HK_SUMS_CELL;
    m->job = job;
    m->next = NULL;
    m->type = sums ? HK_SUMS_BINS : hk_private_type(job);
    size_t repaid = sums ? entries / (ADDS_PER_ROW * cells) : hk_copies_repaid(job, m->type);
    m->copies = cells <= FEW_CELLS && repaid >= HK_COPIES ? HK_COPIES : 1;
    m->weight_bytes =
        m->copies * cells * hk_bins_per_cell(job, m->type) * hk_bin_bytes(job, m->type);
    if (!repaid || hk_region_bytes(m, strip_weights(job->n_weights)) > MOST_REGION_BYTES) {
        m->type = hk_stored_type(job);
        m->copies = m->weight_bytes = 0;
    }
}

/* Awkward gives each field of a selected collection its own copy of the offsets. */
static bool same_events(const hk_job *a, const hk_job *b) {
    bool by_event = hk_has_event_column(a);
    if (!by_event || !hk_has_event_column(b))
        return by_event == hk_has_event_column(b);
    const hk_column *ours = &a->offsets, *theirs = &b->offsets;
    size_t size = hk_type_size(ours->type);
    if (a->stop_event != b->stop_event || ours->type != theirs->type)
        return false;
    return hk_is_same_column(ours, theirs) ||
           ((size_t)ours->stride == size && (size_t)theirs->stride == size &&
            memcmp(ours->data, theirs->data, (a->stop_event + 1) * size) == 0);
}

static bool share_columns(const hk_job *a, const hk_job *b) {
    bool same = a->first == b->first && a->stop == b->stop && a->n_regions == b->n_regions &&
                !a->regions == !b->regions && hk_share_weights(a, b);
    for (size_t r = 0; same && a->regions && r < a->n_regions; r++)
        same = hk_is_same_column(&a->regions[r], &b->regions[r]);
    return same && same_events(a, b);
}

/* A member with no private bins stays alone, since another might fill the same histogram. */
bool hk_join_group(hk_group *g, hk_group_member *m) {
    if (!m->copies || !g->first->copies || !share_columns(g->first->job, m->job))
        return false;
    g->last = g->last->next = m;
    return true;
}

static size_t count_adds(const hk_group *g) {
    size_t adds = 0;
    for (const hk_group_member *m = g->first; m; m = m->next) {
        const hk_job *job = m->job;
        size_t each = hk_adds_rows(m) ? howmany(job->n_weights, HK_ROUND) : job->n_weights;
        adds += (job->stop - job->first) * job->n_regions * each;
    }
    return adds;
}

/* For a member with no private bins. Each task owns whole layers of the histogram, so needs no
 * lock. */
static void split_layers(hk_group *g) {
    const hk_job *job = g->first->job;
    g->range_regions = g->threads > 1 ? 1 : MIN(job->n_regions, HK_TILE_REGIONS);
    g->strip_weights =
        MIN(g->strip_weights, howmany(job->n_weights, howmany(g->threads, job->n_regions)));
    g->first->batch = 0;
    g->n_batches = 1;
}

/* Returns the most bytes of private bins that a task has. */
static size_t make_batches(hk_group *g) {
    size_t largest = HK_LINE, n_regions = g->first->job->n_regions;
    for (const hk_group_member *m = g->first; m; m = m->next)
        largest = MAX(largest, hk_region_bytes(m, g->strip_weights));
    size_t budget = MAX(largest, MIN(TASK_BYTES, HK_MOST_CPU_SCRATCH / 2 / g->threads));
    size_t n_ranges = howmany(n_regions, MIN(budget / largest, HK_TILE_REGIONS));
    g->range_regions = howmany(n_regions, n_ranges);
    size_t used = 0, most = 0;
    g->n_batches = 1;
    for (hk_group_member *m = g->first; m; m = m->next) {
        size_t bytes = g->range_regions * hk_region_bytes(m, g->strip_weights);
        if (used + bytes > budget) {
            g->n_batches++;
            used = 0;
        }
        m->batch = g->n_batches - 1;
        used += bytes;
        most = MAX(most, used);
    }
    return most;
}

/* Cuts the entries into enough parts that the threads get equal work, and no accumulator
 * overflows. */
static size_t count_parts(const hk_group *g, size_t tasks) {
    const hk_job *job = g->first->job;
    size_t parts = 1;
    for (const hk_group_member *m = g->first; m; m = m->next)
        if (m->type == HK_ACCUMULATORS)
            parts = howmany(job->stop - job->first, HK_SAFE_ADDS);
    /* Each part costs a merge. So a short fill assumes that its tasks take equally long, and only
     * needs their number to be a multiple of the threads. */
    size_t equal = job->stop - job->first < SHORT_FILL ? tasks : 1;
    while (tasks * parts < EVEN_TASKS * g->threads && equal * parts % g->threads)
        parts++;
    return parts;
}

void hk_plan_group(hk_group *g, size_t threads) {
    const hk_job *job = g->first->job;
    size_t each = sizeof(hk_entry_tile) + HK_PAGE;
    g->threads = hk_useful_threads(count_adds(g), threads);
    g->strip_weights = strip_weights(job->n_weights);
    if (g->first->copies)
        each += make_batches(g);
    else
        split_layers(g);
    g->n_ranges = howmany(job->n_regions, g->range_regions);
    g->n_strips = howmany(job->n_weights, g->strip_weights);
    g->threads = MIN(g->threads, HK_MOST_CPU_SCRATCH / each);
    size_t tasks = g->n_batches * g->n_ranges * g->n_strips;
    g->n_parts = g->first->copies ? count_parts(g, tasks) : 1;
    g->threads = MIN(g->threads, tasks * g->n_parts);
    g->scratch_bytes = each * g->threads;
}
