#include "kernels/cuda/plan/by_bin.h"

#include <sys/param.h>

#include "kernels/cuda/plan/describe.h"
#include "kernels/cuda/plan/layout.h"

enum {
    BLOCKS = 2,          /* on each multiprocessor */
    RESERVED = 1024,     /* bytes of shared memory that CUDA takes for each block */
    COUNTER_SHARE = 3,   /* the cells' counters take at most a third of a block's shared memory, */
    TABLE_SHARE = 8,     /* and lookup tables an eighth; the rest is for sorted entries */
    GROUP_WEIGHTS = 128, /* the most that one block adds */
    SECTOR = 32,         /* bytes; groups and transposed rows are aligned to it */
    COLUMNS_AT_ONCE = 128, /* that one launch transposes */
    /* A block's entries. Each cell that it meets costs a global atomic for each weight, so blocks
     * take more entries where there are more cells. */
    FEWEST_ROWS = 1024,
    USUAL_ROWS = 8192,
    ROWS_PER_CELL = 48,
    FEWEST_RUN_ADDS = 128, /* for each cell of a block; with fewer, plain fills are quicker */
    /* Jobs with the same weights. Plain fills read columns at full speed, so fewer jobs would not
     * repay transposing those. */
    FEWEST_SHARING = 3
};

/* ---- The weights ---- */

/* The rows of the weights that a job reads: entries, or events if the weights are per event. */
typedef struct span {
    size_t first, stop;
} span;

/* The first weight that has a column, if any does. */
static const hk_column *weight_column(const hk_job *job) {
    size_t k = 0;
    while (k + 1 < job->n_weights && !job->weights[k].column.data)
        k++;
    return &job->weights[k].column;
}

static span rows_of(const hk_job *job) {
    return weight_column(job)->per_event ? (span){job->first_event, job->stop_event}
                                         : (span){job->first, job->stop};
}

/* Whether the job has one weight, and it or the factor is a constant. The column, if there is one,
 * is then sorted along with the entries as the factor, and the constant is the weight. */
static bool has_one_weight(const hk_job *job) {
    return job->n_weights == 1 && !(job->weights->column.data && job->factor.column.data);
}

/* Whether the kernel can read the weights without transposing them. */
static bool is_read_in_place(const hk_job *job) {
    const hk_column *first = &job->weights->column;
    bool readable = first->type == HIST_F64 || first->type == HIST_F32 || first->type == HIST_U8;
    return has_one_weight(job) || (readable && (size_t)first->stride <= UINT32_MAX &&
                                   hk_are_in_rows(job->weights, job->n_weights));
}

/* The first column of the transposed weights, with no data yet. */
static hk_column transposed_column(const hk_job *job) {
    uint16_t type = HIST_F32;
    for (const hk_weight *k = job->weights; k < job->weights + job->n_weights; k++)
        if (k->column.data ? !hk_fits_float(&k->column) : k->constant != (float)k->constant)
            type = HIST_F64;
    size_t bytes = job->n_weights * hk_type_size(type);
    return (hk_column){.stride = (ptrdiff_t)(bytes < SECTOR ? bytes : roundup(bytes, SECTOR)),
                       .type = type};
}

size_t hk_scratch_for_rows(const hk_job *job) {
    span rows = rows_of(job);
    size_t stride = is_read_in_place(job) ? 0 : (size_t)transposed_column(job).stride;
    return MIN((rows.stop - rows.first) * stride, HK_MOST_SCRATCH);
}

/* A flat job and a jagged one can share the weights of their events. */
static bool have_same_weights(const hk_job *a, const hk_job *b) {
    span left = rows_of(a), right = rows_of(b);
    if (a->n_weights != b->n_weights || left.first != right.first || left.stop != right.stop ||
        has_one_weight(a) != has_one_weight(b))
        return false;
    for (const hk_weight *x = a->weights, *y = b->weights; x < a->weights + a->n_weights; x++, y++)
        if (x->column.data != y->column.data || x->column.stride != y->column.stride ||
            x->column.type != y->column.type || x->constant != y->constant)
            return false;
    return true;
}

/* ---- Which jobs suit ---- */

static size_t block_room(const hk_card *card) {
    return (card->shared_size - RESERVED) / BLOCKS - HK_STATIC_SHARED;
}

static bool suits(const hk_card *card, const hk_job *job) {
    if (hk_count_layers(job) < 2 || job->cell_type != HK_SUMS_CELL || job->first == job->stop)
        return false;
    bool per_event = weight_column(job)->per_event;
    for (const hk_weight *k = job->weights; k < job->weights + job->n_weights; k++)
        if (k->column.data && k->column.per_event != per_event)
            return false;
    size_t cells = hk_local_cells(job), room = block_room(card);
    size_t rows = room / hk_sorted_size(has_one_weight(job) || !hk_is_one(&job->factor), true);
    return cells * sizeof(uint32_t) <= room / COUNTER_SHARE &&
           rows * job->n_weights >= FEWEST_RUN_ADDS * cells;
}

size_t hk_count_by_bin(const hk_card *card, const hk_job *jobs, size_t n, size_t scratch_size) {
    size_t run = 0;
    while (run < n && suits(card, &jobs[run]) && (!run || have_same_weights(jobs, &jobs[run])))
        run++;
    if (!run || is_read_in_place(jobs))
        return run;
    bool repays = run >= FEWEST_SHARING || jobs->regions || !hk_is_one(&jobs->factor);
    return repays && scratch_size >= (size_t)transposed_column(jobs).stride ? run : 0;
}

/* ---- Launches ---- */

typedef struct planner {
    const hk_card *card;
    hk_launch_taker *take;
    void *argument;
    span rows;        /* of the weights that the current launches take */
    hk_column matrix; /* their first column */
    size_t most_tasks, words;
    hk_launch launch;
} planner;

static int transpose(planner *p, const hk_job *job) {
    hk_launch *l = &p->launch;
    size_t size = hk_type_size(p->matrix.type), n = p->rows.stop - p->rows.first;
    int error = 0;
    for (size_t first = 0; !error && first < job->n_weights; first += COLUMNS_AT_ONCE) {
        size_t count = MIN(job->n_weights - first, COLUMNS_AT_ONCE);
        *l = (hk_launch){.kernel = {HK_TRANSPOSE, HK_TO_ROWS, .w_size = (uint8_t)size},
                         .blocks = (unsigned)howmany(n, HK_TRANSPOSED_ROWS),
                         .n_tasks = (unsigned)howmany(count, 32),
                         .threads = HK_TRANSPOSE_THREADS,
                         .shared_size = size * 32 * (HK_TRANSPOSED_ROWS + 1)};
        hk_task *task = hk_task_in(l, 0);
        *task = (hk_task){.scratch = (char *)hk_element(&p->matrix, p->rows.first) + first * size,
                          .layer_step = (uint32_t)((size_t)p->matrix.stride / size),
                          .n = (uint32_t)n,
                          .weights_at = sizeof *task,
                          .n_weights = (uint16_t)count};
        hk_task_column *column = (hk_task_column *)hk_weights_of(task);
        for (const hk_weight *k = job->weights + first; count--; k++)
            *column++ = k->column.data ? hk_task_column_at(&k->column, p->rows.first)
                                       : (hk_task_column){.constant = k->constant};
        error = p->take(l, p->argument);
    }
    l->n_tasks = 0;
    return error;
}

static size_t sorted_size(const planner *p, const hk_task *task) {
    return hk_sorted_size(task->has_factor, p->launch.kernel.sink == HK_TO_REGIONS);
}

/* Places the task's lookup tables, and sets block_rows to the most that a block should take. */
static void lay_out(const planner *p, hk_task *task) {
    size_t room = block_room(p->card),
           at = task->offsets.data ? sizeof(uint16_t) * HK_BY_BIN_THREADS * HK_ITEMS : 0;
    task->bins_at = (uint32_t)hk_place_tables(task, at, at + room / TABLE_SHARE);
    size_t fitting =
        (room - task->bins_at - hk_ends_size(task->local_cells)) / sorted_size(p, task);
    size_t rows = MIN(fitting, MAX(USUAL_ROWS, (size_t)ROWS_PER_CELL * task->local_cells));
    task->block_rows = (uint32_t)(rows - rows % HK_BY_BIN_THREADS);
}

/* Gives each block fewer rows, so that the blocks come in whole waves and no multiprocessor
 * idles. */
static void size_grid(planner *p, size_t groups) {
    hk_launch *l = &p->launch;
    size_t at_once = BLOCKS * p->card->multiprocessors, needed = 0;
    for (unsigned t = 0; t < l->n_tasks; t++)
        needed += groups * howmany(hk_task_in(l, t)->n, hk_task_in(l, t)->block_rows);
    for (unsigned t = 0; t < l->n_tasks; t++) {
        hk_task *task = hk_task_in(l, t);
        size_t tiles = howmany(task->n, task->block_rows) * roundup(needed, at_once) / needed;
        size_t rows = roundup(MAX(howmany(task->n, tiles), FEWEST_ROWS), HK_BY_BIN_THREADS);
        bool jagged = task->offsets.data != NULL;
        task->block_rows = (uint32_t)MIN(rows, task->block_rows);
        task->warp_rows = jagged ? task->block_rows / (HK_BY_BIN_THREADS / 32) : HK_WARP_TILE;
        task->tile_step = jagged ? HK_WARP_TILE : HK_BY_BIN_THREADS * HK_ITEMS;
        size_t size = task->bins_at + hk_ends_size(task->local_cells) +
                      task->block_rows * sorted_size(p, task);
        l->shared_size = MAX(l->shared_size, size);
        l->blocks = MAX(l->blocks, (unsigned)groups * howmany(task->n, task->block_rows));
    }
}

static int send(planner *p) {
    if (!p->launch.n_tasks)
        return 0;
    size_grid(p, ((const hk_variations *)p->launch.batch.words)->n_groups);
    int error = p->take(&p->launch, p->argument);
    p->launch.n_tasks = 0;
    return error;
}

/* Describes a portion of the job, for up to HK_MOST_REGIONS regions from `first` on. */
static void describe_variations(const planner *p, const hk_job *job, const hk_portion *portion,
                                size_t first, hk_variations *v) {
    size_t groups = howmany(job->n_weights, GROUP_WEIGHTS);
    memset(v, 0, sizeof *v); /* the padding too, since these are compared with memcmp */
    v->n_regions = job->regions ? (uint32_t)MIN(job->n_regions - first, HK_MOST_REGIONS) : 0;
    v->n_groups = (uint32_t)groups;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a fill has a weight */
    v->group_weights = (uint32_t)roundup(howmany(job->n_weights, groups), SECTOR / sizeof(float));
    if (portion->job->weights->column.per_event) {
        v->first_event = (uint32_t)(p->rows.first - job->first_event);
        v->stop_event = (uint32_t)(p->rows.stop - job->first_event);
    }
    for (size_t r = 0; r < v->n_regions; r++) {
        hk_task_column column = hk_portion_column(portion, &job->regions[first + r]);
        memcpy(&v->regions[r], &column, offsetof(hk_task_column, layout) + sizeof column.layout);
    }
}

static int append(planner *p, const hk_job *job, const hk_portion *portion, size_t first_region) {
    hk_launch *l = &p->launch;
    hk_variations variations;
    describe_variations(p, job, portion, first_region, &variations);
    size_t words = hk_task_words(portion->job);
    if (l->n_tasks == p->most_tasks || p->words + words > HK_BATCH_WORDS ||
        (l->n_tasks && memcmp(l->batch.words, (const char *)&variations, sizeof variations) != 0)) {
        int error = send(p);
        if (error)
            return error;
    }
    if (!l->n_tasks) {
        hk_sink sink = variations.n_regions > 1 ? HK_TO_REGIONS : HK_TO_REGISTERS;
        *l = (hk_launch){.kernel = {.loop = HK_BY_BIN, .sink = (uint8_t)sink},
                         .threads = HK_BY_BIN_THREADS};
        memcpy(l->batch.words, &variations, sizeof variations);
        p->words = sizeof variations / sizeof *l->batch.words;
    }
    l->batch.starts[l->n_tasks] = (uint32_t)(p->words * sizeof *l->batch.words);
    p->words += words;
    hk_task *task = hk_task_in(l, l->n_tasks++);
    hk_write_task(p->card, portion, task);
    task->n_weights = (uint16_t)job->n_weights;
    task->layer_step = job->combinations.n * job->block_cells;
    task->first_cell += (uint32_t)hk_block_start(job, first_region * job->n_weights, 0);
    lay_out(p, task);
    return 0;
}

static int append_job(planner *p, const hk_job *job, size_t first_region) {
    hk_weight weight = {.column = p->matrix};
    hk_job plain = *job;
    plain.weights = &weight;
    weight.column.per_event = weight_column(job)->per_event;
    if (has_one_weight(job)) {
        weight = job->weights->column.data ? job->factor : *job->weights;
        plain.factor = job->weights->column.data ? *job->weights : job->factor;
    }
    span entries = weight_column(job)->per_event ? (span){job->first, job->stop} : p->rows;
    hk_portion portion = {&plain, entries.first, .method.sink = HK_TO_REGISTERS};
    int error = 0;
    for (; !error && portion.first < entries.stop; portion.first += portion.n) {
        portion.n = MIN(entries.stop - portion.first, HK_MOST_ROWS);
        error = append(p, job, &portion, first_region);
    }
    return error;
}

static int add_rows(planner *p, const hk_job *jobs, size_t n) {
    size_t regions = 0;
    for (size_t i = 0; i < n; i++)
        regions = MAX(regions, jobs[i].n_regions);
    int error = 0;
    for (size_t first = 0; first < regions; first += HK_MOST_REGIONS)
        for (size_t i = 0; !error && i < n; i++)
            error = first < jobs[i].n_regions ? append_job(p, &jobs[i], first) : 0;
    return error ? error : send(p);
}

int hk_plan_by_bin(const hk_card *card, const hk_job *jobs, size_t n, hk_scratch scratch,
                   hk_launch_taker *take, void *argument) {
    /* Batches of equal size, since a small last one would get small blocks. */
    size_t room = HK_BATCH_WORDS - sizeof(hk_variations) / sizeof(uint64_t);
    size_t batches = howmany(n, MIN(room / hk_task_words(jobs), HK_BATCH_TASKS));
    size_t most_tasks = howmany(n, batches);
    planner p = {
        card, take, argument, rows_of(jobs), jobs->weights->column, .most_tasks = most_tasks};
    if (is_read_in_place(jobs))
        return add_rows(&p, jobs, n);
    p.matrix = transposed_column(jobs);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a row has a weight */
    size_t stop = p.rows.stop, most = scratch.size / (size_t)p.matrix.stride;
    int error = 0;
    for (; !error && p.rows.first < stop; p.rows.first = p.rows.stop) {
        p.rows.stop = MIN(stop, p.rows.first + most);
        p.matrix.data = scratch.memory - (ptrdiff_t)p.rows.first * p.matrix.stride;
        error = transpose(&p, jobs);
        error = error ? error : add_rows(&p, jobs, n);
    }
    return error;
}
