/* Chooses a kernel for each job from the device's shared memory, and packs jobs into launches. */
#include <stdlib.h>

#include "kernels/cuda/runtime.h"

static size_t knob(const char *name, size_t fallback) {
    const char *text = getenv(name);
    return text ? strtoul(text, NULL, 10) : fallback;
}

enum {
    MOST_COPY_BITS = 5,        /* a copy for each lane */
    LARGEST_TABLES = 48 << 10, /* of one axis, to be worth copying into every block */
};
#define MOST_ROWS ((size_t)1 << 31)

/* A launch that is being put together. */
typedef struct launch {
    hk_batch batch;
    size_t n_tasks, n_axes, n_weights, n_masks;
    size_t shared_size, rows, most_rows;
} launch;

/* One pending launch for each kernel. */
typedef struct packer {
    const hk_visit *visit;
    bool *started;
    launch launches[HK_SINKS][2];
} packer;

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t greatest(size_t a, size_t b) {
    return a > b ? a : b;
}

static uint32_t extent_of(const hk_finder *finder) {
    return finder->nbins + (finder->categories ? 0 : 2);
}

static size_t local_cells(const hk_job *job) {
    size_t cells = 1;
    for (size_t a = 0; a < job->n_axes; a++)
        cells *= extent_of(job->axes[a].finder);
    return cells;
}

static size_t cell_size(hk_sink sink) {
    return sink == HK_SHARED_COUNTS ? HK_COUNTER_SIZE : HK_LIMBS_SIZE;
}

/* The column as seen from a task's first row. */
static hk_column from_row(hk_column column, const hk_job *job, size_t first) {
    if (column.data)
        column.data = hk_element(&column, column.per_event ? job->first_event : first);
    return column;
}

static bool is_row_major(const hk_weight *weights, size_t n) {
    const hk_column *first = &weights->column;
    if (n < 2 || !first->data || first->per_event || first->type > HIST_F32)
        return false;
    for (size_t k = 1; k < n; k++) {
        const hk_column *next = &weights[k].column;
        if (next->type != first->type || next->stride != first->stride || next->per_event ||
            next->data != first->data + k * hk_type_size(first->type))
            return false;
    }
    return true;
}

/* Returns the bytes of the axis's tables. */
static size_t describe_axis(hk_task_axis *out, const hk_job_axis *axis) {
    const hk_finder *finder = axis->finder;
    *out = (hk_task_axis){.nbins = finder->nbins,
                          .extent = extent_of(finder),
                          .stride = axis->stride,
                          .tables_at = -1};
    if (finder->categories) {
        out->method = HK_BY_CATEGORY;
        out->categories.sorted = finder->categories;
        out->categories.bins = finder->category_bins;
        return SIZE_MAX;
    }
    if (axis->column.type == HIST_F32 && finder->f32.edges) {
        out->method = HK_BY_F32;
        out->f32 = finder->f32;
        return (out->f32.slots.n_edges + out->f32.slots.n_slots + 3UL) / 4 * 16;
    }
    out->method = HK_BY_F64;
    out->f64 = finder->f64;
    return (2 * out->f64.slots.n_edges + out->f64.slots.n_slots + 3UL) / 4 * 16;
}

/* Shared memory goes first to one copy of the bins, then to tables, then to more copies.
 * Returns how much is used. */
static size_t lay_out(const hk_context *context, hk_sink sink, const hk_job *job, hk_task *task,
                      hk_task_axis *axes) {
    size_t cells = (size_t)task->local_cells * task->n_weights, tables = 0;
    size_t bins = sink == HK_GLOBAL ? HK_CACHE_SIZE : cells * cell_size(sink);
    size_t floor = sink == HK_SHARED_WEIGHTS ? HK_SAMPLING_SIZE : 0;
    size_t room = (size_t)context->shared_size;
    for (size_t a = job->n_axes, local_stride = 1; a-- > 0; local_stride *= axes[a].extent) {
        size_t size = describe_axis(&axes[a], &job->axes[a]);
        axes[a].local_stride = sink == HK_GLOBAL ? axes[a].stride : (uint32_t)local_stride;
        if (size <= knob("HK_TABLES", LARGEST_TABLES) &&
            tables + size + greatest(bins, floor) <= room) {
            axes[a].tables_at = (int32_t)tables;
            tables += size;
        }
    }
    task->bins_at = (uint16_t)(tables / 16);
    room = least(room, knob("HK_ROOM", room));
    /* Copies must be cleared and summed, so a block gets no more slots than it has adds. */
    size_t adds = greatest(task->n / (size_t)context->multiprocessors, HK_BLOCK_TILE);
    while (sink != HK_GLOBAL && task->copy_bits < MOST_COPY_BITS && tables + 2 * bins <= room &&
           2 * cells << task->copy_bits <= adds * task->n_weights) {
        task->copy_bits++;
        bins *= 2;
    }
    return tables + greatest(bins, floor);
}

static void clear(launch *l) {
    l->n_tasks = l->n_axes = l->n_weights = l->n_masks = 0;
    l->shared_size = l->rows = l->most_rows = 0;
}

static hk_gpu_error send(packer *p, hk_sink sink, bool jagged) {
    launch *l = &p->launches[sink][jagged];
    if (!l->n_tasks)
        return 0;
    /* A block for each multiprocessor, shared among the tasks. */
    size_t blocks = (size_t)p->visit->context->multiprocessors * l->most_rows / l->rows;
    blocks = least(greatest(blocks, 1), (l->most_rows + HK_BLOCK_TILE - 1) / HK_BLOCK_TILE);
    HK_CUDA(cudaLaunchKernel(
        hk_fill_kernel(sink, jagged), (dim3){(unsigned)blocks, (unsigned)l->n_tasks, 1},
        (dim3){HK_THREADS, 1, 1}, (void *[]){&l->batch}, l->shared_size, p->visit->stream));
    *p->started = true;
    clear(l);
    return 0;
}

/* Some rows and some weights of a job. */
typedef struct part {
    size_t first, n;
    const hk_weight *weights;
    size_t n_weights;
} part;

static void append(launch *l, const hk_context *context, hk_sink sink, const hk_job *job, part of) {
    hk_task *task = &l->batch.tasks[l->n_tasks++];
    *task = (hk_task){.cells = job->cells,
                      .tally = job->tally,
                      .offsets = job->offsets,
                      .first_offset = job->first_offset + (int64_t)of.first,
                      .n = (uint32_t)of.n,
                      .n_events = (uint32_t)(job->stop_event - job->first_event),
                      .local_cells = (uint32_t)local_cells(job),
                      .first_axis = (uint8_t)l->n_axes,
                      .n_axes = (uint8_t)job->n_axes,
                      .first_weight = (uint8_t)l->n_weights,
                      .n_weights = (uint8_t)of.n_weights,
                      .first_mask = (uint8_t)l->n_masks,
                      .n_masks = (uint8_t)job->n_masks,
                      .in_flow = job->in_flow,
                      .pf = (uint8_t)knob("HK_PF", 1),
                      .interleaved = is_row_major(of.weights, of.n_weights)};
    if (job->offsets.data)
        task->offsets.data = hk_element(&job->offsets, job->first_event);
    size_t shared_size = lay_out(context, sink, job, task, &l->batch.axes[l->n_axes]);
    for (size_t a = 0; a < job->n_axes; a++)
        l->batch.axes[l->n_axes++].column = from_row(job->axes[a].column, job, of.first);
    for (size_t m = 0; m < job->n_masks; m++)
        l->batch.masks[l->n_masks++] = from_row(job->masks[m], job, of.first);
    for (size_t k = 0; k < of.n_weights; k++) {
        l->batch.weights[l->n_weights] = of.weights[k];
        l->batch.weights[l->n_weights++].column = from_row(of.weights[k].column, job, of.first);
    }
    l->shared_size = greatest(l->shared_size, shared_size);
    l->most_rows = greatest(l->most_rows, of.n);
    l->rows += of.n;
}

static hk_gpu_error pack_part(packer *p, hk_sink sink, const hk_job *job, part of) {
    bool jagged = job->offsets.data != NULL;
    launch *l = &p->launches[sink][jagged];
    if (l->n_tasks == HK_BATCH_TASKS || l->n_axes + job->n_axes > HK_BATCH_TASKS ||
        l->n_masks + job->n_masks > HK_BATCH_TASKS ||
        l->n_weights + of.n_weights > HK_BATCH_WEIGHTS)
        HK_CUDA(send(p, sink, jagged));
    append(l, p->visit->context, sink, job, of);
    return 0;
}

static hk_gpu_error pack(packer *p, const hk_job *job) {
    if (job->first == job->stop)
        return 0;
    hk_sink sink = hk_is_unweighted(job) ? HK_SHARED_COUNTS : HK_SHARED_WEIGHTS;
    /* The weights whose bins fit together; with more, the rows are read again for the next few. */
    size_t together = (size_t)p->visit->context->shared_size / cell_size(sink) / local_cells(job);
    sink = together ? sink : HK_GLOBAL;
    together = together ? least(together, HK_BATCH_WEIGHTS) : HK_BATCH_WEIGHTS;
    for (size_t first = job->first; first < job->stop; first += MOST_ROWS)
        for (size_t k = 0; k < job->n_weights; k += together)
            HK_CUDA(pack_part(p, sink, job,
                              (part){first, least(job->stop - first, MOST_ROWS), job->weights + k,
                                     least(job->n_weights - k, together)}));
    return 0;
}

hk_gpu_error hk_launch_fills(const hk_visit *visit, const hk_job *jobs, size_t n, void *argument,
                             bool *started) {
    (void)argument;
    packer p; /* not cleared: most of its 25 KB stay unused */
    p.visit = visit;
    p.started = started;
    for (int kernel = 0; kernel < 2 * HK_SINKS; kernel++)
        clear(&p.launches[kernel / 2][kernel % 2]);
    for (size_t i = 0; i < n; i++)
        HK_CUDA(pack(&p, &jobs[i]));
    for (int kernel = 0; kernel < 2 * HK_SINKS; kernel++)
        HK_CUDA(send(&p, kernel / 2, kernel % 2));
    return 0;
}

hk_gpu_error hk_gpu_fill(const hk_visit *visit, hk_job *jobs, size_t n, size_t threads,
                         bool *started) {
    return hk_feed(visit, jobs, n, threads, hk_launch_fills, NULL, started);
}
