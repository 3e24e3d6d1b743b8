/* Cuts jobs into tasks, and packs those into as few launches as will hold them. */
#include <stdio.h>
#include <sys/param.h>

#include "kernels/cuda/plan/describe.h"

enum {
    PENDINGS = 8, /* kernels that are packed at one time, which few calls exceed */
    /* For each multiprocessor, the rows at which a special kernel repays a launch of its own. */
    ROWS_ALONE = 4 * HK_BLOCK_TILE
};

/* A launch that is being put together. */
typedef struct pending {
    hk_launch launch;
    size_t words;
} pending;

typedef struct packer {
    const hk_card *card;
    hk_launch_taker *take;
    void *argument;
    pending *pendings; /* each for some kernel, or empty */
} packer;

static hk_task *task_in(pending *p, unsigned number) {
    return (hk_task *)hk_task_of(&p->launch.batch, number);
}

static void clear(pending *p) {
    p->words = 0;
    p->launch.n_tasks = 0;
    p->launch.shared_size = p->launch.clear_size = 0;
}

static void append(const hk_card *card, pending *p, const hk_portion *portion, hk_kernel kernel) {
    hk_launch *l = &p->launch;
    l->kernel = kernel;
    l->batch.starts[l->n_tasks] = (uint32_t)(p->words * sizeof *l->batch.words);
    size_t shared_size = hk_write_task(card, portion, kernel, task_in(p, l->n_tasks++));
    l->shared_size = MAX(l->shared_size, shared_size);
    p->words += hk_task_words(portion);
}

/* Blocks take contiguous ranges, so sorted input keeps each on the same bin for long. The warps of
 * a jagged task do too, and those that sort go through whole tiles together. */
static size_t share_rows(hk_task *task, const hk_launch *l, size_t blocks) {
    bool jagged = task->offsets.data != NULL;
    size_t tile = (size_t)l->threads * HK_ITEMS;
    size_t unit = l->kernel.sink == HK_TO_PARTS ? tile : jagged ? l->threads : HK_WARP_TILE;
    size_t least = l->kernel.loop == HK_PRIVATE  ? HK_BLOCK_TILE
                   : l->kernel.loop <= HK_MATRIX ? tile / task->n_weights
                                                 : HK_FEW_ROWS;
    size_t rows = MAX(howmany(task->n, blocks), least);
    task->block_rows = (uint32_t)roundup(rows, unit);
    task->warp_rows = jagged ? task->block_rows / (l->threads / 32) : HK_WARP_TILE;
    task->tile_step = jagged ? HK_WARP_TILE : (uint32_t)tile;
    blocks = howmany((size_t)task->n, task->block_rows);
    task->n_tiles = (uint32_t)(blocks * (task->block_rows / HK_BLOCK_TILE));
    return blocks;
}

static unsigned threads_for(hk_kernel kernel, const hk_task *task) {
    if (kernel.loop == HK_PRIVATE)
        return 32 * task->n_weights;
    if (kernel.loop > HK_MATRIX)
        return HK_THREADS;
    if (kernel.sink == HK_TO_PROFILE)
        return HK_PROFILE_THREADS;
    bool doubles_in_limbs = kernel.sink <= HK_TO_EXACT && kernel.w_size == sizeof(double);
    return doubles_in_limbs || kernel.loop == HK_MATRIX ? HK_WIDE_THREADS : HK_THREADS;
}

/* A block for each multiprocessor, shared among the tasks. */
static void size_grid(const hk_card *card, pending *p) {
    hk_launch *l = &p->launch;
    size_t rows = 1, most_rows = 1;
    for (unsigned t = 0; t < l->n_tasks; t++) {
        rows += task_in(p, t)->n - (t == 0);
        most_rows = MAX(most_rows, task_in(p, t)->n);
    }
    size_t blocks = MAX(card->multiprocessors * most_rows / rows, 1);
    l->threads = threads_for(l->kernel, task_in(p, 0));
    l->blocks = 0;
    for (unsigned t = 0; t < l->n_tasks; t++) {
        unsigned used = (unsigned)share_rows(task_in(p, t), l, blocks);
        l->blocks = MAX(l->blocks, used);
    }
}

static int send(const packer *k, pending *p) {
    if (!p->launch.n_tasks)
        return 0;
    if (p->launch.n_tasks == 1)
        p->launch.kernel = hk_choose_kernel(task_in(p, 0), p->launch.kernel);
    size_grid(k->card, p);
    int error = k->take(&p->launch, k->argument);
    clear(p);
    return error;
}

static hk_kernel kernel_for(hk_loop loop, hk_sink sink, unsigned w_size) {
    return (hk_kernel){.loop = (uint8_t)loop, .sink = (uint8_t)sink, .w_size = (uint8_t)w_size};
}

/* One launch sorts the entries into parts, and the next adds each part. */
static int send_in_parts(const packer *k, const hk_portion *portion) {
    const hk_method *m = &portion->method;
    pending p;
    clear(&p);
    append(k->card, &p, portion, kernel_for(HK_GENERAL, HK_TO_PARTS, m->w_size));
    p.launch.clear_size = HK_TOTALS_SIZE;
    int error = send(k, &p);
    if (error)
        return error;
    uint32_t n_tiles = task_in(&p, 0)->n_tiles;
    append(k->card, &p, portion, kernel_for(HK_BY_PART, m->sink, m->w_size));
    task_in(&p, 0)->n_tiles = n_tiles;
    p.launch.blocks = (unsigned)k->card->multiprocessors;
    return k->take(&p.launch, k->argument);
}

static bool is_for(const pending *p, hk_kernel kernel) {
    return p->launch.n_tasks && memcmp(&p->launch.kernel, &kernel, sizeof kernel) == 0;
}

/* The launch for this kernel, or else an empty one, or else the first. */
static pending *find_pending(const packer *k, hk_kernel kernel) {
    pending *found = k->pendings;
    for (pending *p = k->pendings; p < k->pendings + PENDINGS; p++) {
        if (is_for(p, kernel))
            return p;
        found = found->launch.n_tasks && !p->launch.n_tasks ? p : found;
    }
    return found;
}

static int pack_portion(const packer *k, const hk_portion *portion) {
    const hk_method *m = &portion->method;
    if (m->n_parts)
        return send_in_parts(k, portion);
    hk_kernel kernel = kernel_for(m->interleaved ? HK_MATRIX : HK_GENERAL, m->sink, m->w_size);
    pending *p = find_pending(k, kernel);
    if (!is_for(p, kernel) || p->launch.n_tasks == HK_BATCH_TASKS ||
        p->words + hk_task_words(portion) > HK_BATCH_WORDS) {
        int error = send(k, p);
        if (error)
            return error;
    }
    append(k->card, p, portion, kernel);
    bool alone = p->launch.n_tasks == 1 && portion->n >= ROWS_ALONE * k->card->multiprocessors &&
                 hk_choose_kernel(task_in(p, 0), kernel).loop != kernel.loop;
    return alone ? send(k, p) : 0;
}

static int pack(const packer *k, hk_portion *p) {
    const hk_job *job = p->regions[0];
    int error = 0;
    for (p->first = job->first; !error && p->first < job->stop; p->first += p->n) {
        p->n = MIN(job->stop - p->first, p->method.most_rows);
        for (size_t w = 0; !error && w < job->n_weights; w += p->n_weights) {
            p->first_weight = w;
            p->n_weights = MIN(job->n_weights - w, p->method.most_weights);
            error = pack_portion(k, p);
        }
    }
    return error;
}

int hk_plan_fills(const hk_card *card, const hk_job *jobs, size_t n, hk_scratch scratch,
                  hk_launch_taker *take, void *argument) {
    pending pendings[PENDINGS]; /* not zeroed: most of their 33 KB stay unused */
    for (size_t i = 0; i < PENDINGS; i++)
        clear(&pendings[i]);
    const packer k = {card, take, argument, pendings};
    int error = 0;
    for (size_t i = 0; !error && i < n; i++) {
        if (jobs[i].first == jobs[i].stop)
            continue;
        hk_portion portion = {.regions = {&jobs[i]},
                              .n_regions = 1,
                              .method = hk_choose_method(card, &jobs[i], scratch.size),
                              .scratch = scratch.memory};
        error = pack(&k, &portion);
    }
    for (size_t i = 0; !error && i < PENDINGS; i++)
        error = send(&k, &pendings[i]);
    return error;
}

size_t hk_scratch_wanted(const hk_card *card, const hk_job *jobs, size_t n) {
    size_t wanted = 0;
    for (const hk_job *job = jobs; job < jobs + n; job++) {
        if (job->first == job->stop)
            continue;
        hk_method m = hk_choose_method(card, job, HK_MOST_SCRATCH);
        size_t rows = MIN(job->stop - job->first, m.most_rows);
        size_t size = m.n_parts ? hk_scratch_for(card, &m, rows) : 0;
        wanted = MAX(wanted, size);
    }
    return wanted;
}

int hk_plan_survey(const hk_card *card, const hk_job *job, void *state, unsigned bits,
                   hk_launch_taker *take, void *argument) {
    const packer k = {card, take, argument, NULL};
    hk_portion portion = {.regions = {job},
                          .n_regions = 1,
                          .n_weights = 1,
                          .method = {.sink = HK_TO_SET, .direct = true},
                          .scratch = state};
    pending p;
    clear(&p);
    int error = 0;
    for (portion.first = job->first; !error && portion.first < job->stop;
         portion.first += portion.n) {
        portion.n = MIN(job->stop - portion.first, HK_MOST_ROWS);
        append(card, &p, &portion, kernel_for(HK_GENERAL, HK_TO_SET, 0));
        task_in(&p, 0)->bits = (uint8_t)bits;
        error = send(&k, &p);
    }
    return error;
}

void hk_describe_launch(const hk_launch *launch, char *text, size_t size) {
    static const char *const loops[HK_LOOPS] = {"general", "matrix",  "dense",
                                                "mixed",   "private", "by-part"};
    static const char *const sinks[HK_SINKS] = {"counters", "limbs", "exact", "profile",
                                                "global",   "parts", "set"};
    const hk_task *task = hk_task_of(&launch->batch, 0);
    const hk_kernel *kernel = &launch->kernel;
    snprintf(text, size,
             "%s %s w%u x%u blocks=%u tasks=%u rows=%u weights=%u regions=%u parts=%u copies=%u "
             "slots=%u shared=%zu",
             loops[kernel->loop], sinks[kernel->sink], kernel->w_size, kernel->x_size,
             launch->blocks, launch->n_tasks, task->n, task->n_weights, task->n_regions,
             task->n_parts, task->copies, task->n_slots, launch->shared_size);
}
