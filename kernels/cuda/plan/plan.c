/* Cuts jobs into tasks, and packs those into as few launches as will hold them. */
#include "kernels/cuda/plan/plan.h"

#include <sys/param.h>

#include "kernels/cuda/plan/by_bin.h"
#include "kernels/cuda/plan/describe.h"
#include "kernels/cuda/plan/layout.h"

enum {
    PENDINGS = 8, /* launches under construction at once; few calls need more kernels */
    /* The rows for each multiprocessor at which a specialised kernel repays a launch of its own. */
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

static void clear(pending *p) {
    p->words = 0;
    p->launch.n_tasks = 0;
    p->launch.shared_size = p->launch.clear_size = 0;
}

static void append(const hk_card *card, pending *p, const hk_portion *portion, hk_kernel kernel) {
    hk_launch *l = &p->launch;
    l->kernel = kernel;
    l->batch.starts[l->n_tasks] = (uint32_t)(p->words * sizeof *l->batch.words);
    hk_task *task = hk_task_in(l, l->n_tasks++);
    hk_write_task(card, portion, task);
    size_t shared_size = hk_lay_out(card, kernel, task);
    l->shared_size = MAX(l->shared_size, shared_size);
    p->words += hk_task_words(portion->job);
}

/* Divides a task's rows among at most `blocks` blocks, and returns how many get any. Each block
 * takes a contiguous range, so sorted input keeps it on one bin for long. So does each warp of a
 * jagged task. Blocks that sort into parts need whole tiles. */
static size_t share_rows(hk_task *task, const hk_launch *l, size_t blocks) {
    bool jagged = task->offsets.data != NULL;
    size_t tile = (size_t)l->threads * HK_ITEMS;
    size_t unit = l->kernel.sink == HK_TO_PARTS ? tile : jagged ? l->threads : HK_WARP_TILE;
    size_t least = l->kernel.loop == HK_GENERAL ? tile : HK_FEW_ROWS;
    size_t rows = MAX(howmany(task->n, blocks), least);
    task->block_rows = (uint32_t)roundup(rows, unit);
    task->warp_rows = jagged ? task->block_rows / (l->threads / 32) : HK_WARP_TILE;
    task->tile_step = jagged ? HK_WARP_TILE : (uint32_t)tile;
    blocks = howmany((size_t)task->n, task->block_rows);
    task->n_tiles = (uint32_t)(blocks * (task->block_rows / HK_BLOCK_TILE));
    return blocks;
}

/* These must be the thread counts that device/ gives to the template of the general kernel. */
static unsigned threads_for(hk_kernel kernel) {
    if (kernel.loop != HK_GENERAL)
        return HK_THREADS;
    if (kernel.sink == HK_TO_PROFILE)
        return HK_PROFILE_THREADS;
    bool doubles_in_limbs = kernel.sink <= HK_TO_EXACT && kernel.w_size == sizeof(double);
    return doubles_in_limbs ? HK_WIDE_THREADS : HK_THREADS;
}

/* A block for each multiprocessor, shared among the tasks. */
static void size_grid(const hk_card *card, pending *p) {
    hk_launch *l = &p->launch;
    size_t rows = 1, most_rows = 1;
    for (unsigned t = 0; t < l->n_tasks; t++) {
        rows += hk_task_in(l, t)->n - (t == 0);
        most_rows = MAX(most_rows, hk_task_in(l, t)->n);
    }
    size_t blocks = MAX(card->multiprocessors * most_rows / rows, 1);
    l->threads = threads_for(l->kernel);
    l->blocks = 0;
    for (unsigned t = 0; t < l->n_tasks; t++) {
        unsigned used = (unsigned)share_rows(hk_task_in(l, t), l, blocks);
        l->blocks = MAX(l->blocks, used);
    }
}

static int send(const packer *k, pending *p) {
    if (!p->launch.n_tasks)
        return 0;
    if (p->launch.n_tasks == 1)
        p->launch.kernel = hk_choose_kernel(hk_task_in(&p->launch, 0), p->launch.kernel);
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
    uint32_t n_tiles = hk_task_in(&p.launch, 0)->n_tiles;
    append(k->card, &p, portion, kernel_for(HK_BY_PART, m->sink, m->w_size));
    hk_task_in(&p.launch, 0)->n_tiles = n_tiles;
    p.launch.blocks = (unsigned)k->card->multiprocessors;
    return k->take(&p.launch, k->argument);
}

static bool is_for(const pending *p, hk_kernel kernel) {
    return p->launch.n_tasks && memcmp(&p->launch.kernel, &kernel, sizeof kernel) == 0;
}

/* The pending launch of this kernel, or else an empty one, or else the first. */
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
    hk_kernel kernel = kernel_for(HK_GENERAL, m->sink, m->w_size);
    pending *p = find_pending(k, kernel);
    if (!is_for(p, kernel) || p->launch.n_tasks == HK_BATCH_TASKS ||
        p->words + hk_task_words(portion->job) > HK_BATCH_WORDS) {
        int error = send(k, p);
        if (error)
            return error;
    }
    append(k->card, p, portion, kernel);
    bool alone = p->launch.n_tasks == 1 && portion->n >= ROWS_ALONE * k->card->multiprocessors &&
                 hk_choose_kernel(hk_task_in(&p->launch, 0), kernel).loop != kernel.loop;
    return alone ? send(k, p) : 0;
}

/* One layer of a job as a job of its own, whose weight is stored in *weight. A constant weight
 * trades places with a column of factors, and absorbs a constant factor. */
static hk_job layer_of(const hk_job *job, size_t layer, hk_weight *weight) {
    hk_job plain = hk_in_region(job, layer / job->n_weights);
    *weight = job->weights[layer % job->n_weights];
    plain.weights = weight;
    plain.n_weights = 1;
    plain.in_block += (uint32_t)hk_block_start(job, layer, 0);
    if (!weight->column.data && job->factor.column.data) {
        plain.factor = *weight;
        *weight = job->factor;
    } else if (!weight->column.data) {
        weight->constant *= job->factor.constant;
        plain.factor.constant = 1;
    }
    return plain;
}

static int pack_layers(const packer *k, const hk_job *job, hk_scratch scratch) {
    int error = 0;
    for (size_t layer = 0; !error && job->first < job->stop && layer < hk_count_layers(job);
         layer++) {
        hk_weight weight;
        const hk_job plain = layer_of(job, layer, &weight);
        hk_portion p = {&plain, job->first,
                        .method = hk_choose_method(k->card, &plain, scratch.size),
                        .scratch = scratch.memory};
        for (; !error && p.first < job->stop; p.first += p.n) {
            p.n = MIN(job->stop - p.first, p.method.most_rows);
            error = pack_portion(k, &p);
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
    for (size_t i = 0, run; !error && i < n; i += MAX(run, 1)) {
        run = hk_count_by_bin(card, jobs + i, n - i, scratch.size);
        error = run ? hk_plan_by_bin(card, jobs + i, run, scratch, take, argument)
                    : pack_layers(&k, &jobs[i], scratch);
    }
    for (size_t i = 0; !error && i < PENDINGS; i++)
        error = send(&k, &pendings[i]);
    return error;
}

static size_t scratch_for_parts(const hk_card *card, const hk_job *job) {
    if (job->first == job->stop)
        return 0;
    hk_weight weight;
    const hk_job plain = layer_of(job, 0, &weight);
    hk_method m = hk_choose_method(card, &plain, HK_MOST_SCRATCH);
    return m.n_parts ? hk_scratch_for(card, &m, MIN(job->stop - job->first, m.most_rows)) : 0;
}

size_t hk_scratch_wanted(const hk_card *card, const hk_job *jobs, size_t n) {
    size_t wanted = 0;
    for (size_t i = 0, run; i < n; i += MAX(run, 1)) {
        run = hk_count_by_bin(card, jobs + i, n - i, HK_MOST_SCRATCH);
        size_t size = run ? hk_scratch_for_rows(&jobs[i]) : scratch_for_parts(card, &jobs[i]);
        wanted = MAX(wanted, size);
    }
    return wanted;
}

int hk_plan_survey(const hk_card *card, const hk_job *job, void *state, unsigned bits,
                   hk_launch_taker *take, void *argument) {
    const packer k = {card, take, argument, NULL};
    hk_portion portion = {job, .method = {.sink = HK_TO_SET, .direct = true}, .scratch = state};
    pending p;
    clear(&p);
    int error = 0;
    for (portion.first = job->first; !error && portion.first < job->stop;
         portion.first += portion.n) {
        portion.n = MIN(job->stop - portion.first, HK_MOST_ROWS);
        append(card, &p, &portion, kernel_for(HK_GENERAL, HK_TO_SET, 0));
        hk_task_in(&p.launch, 0)->bits = (uint8_t)bits;
        error = send(&k, &p);
    }
    return error;
}
