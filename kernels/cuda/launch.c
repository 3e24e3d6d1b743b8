/* Cuts jobs into tasks, and packs those into as few launches as will hold them. */
#include <sys/param.h>

#include "kernels/cuda/plan/choose.h"

#define MOST_ROWS ((size_t)1 << 31)

/* A launch that is being put together. */
typedef struct launch {
    hk_batch batch;
    size_t n_tasks, n_axes, n_weights, n_masks;
    size_t shared_size, rows, most_rows;
} launch;

/* One pending launch for each kernel. */
typedef struct packer {
    const hk_gpu_scope *scope;
    bool *started;
    launch launches[HK_SINKS][2];
} packer;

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

static void clear(launch *l) {
    l->n_tasks = l->n_axes = l->n_weights = l->n_masks = 0;
    l->shared_size = l->rows = l->most_rows = 0;
}

static hk_gpu_error send(packer *p, hk_sink sink, bool jagged) {
    launch *l = &p->launches[sink][jagged];
    if (!l->n_tasks)
        return 0;
    /* A block for each multiprocessor, shared among the tasks. */
    size_t blocks = (size_t)p->scope->context->multiprocessors * l->most_rows / l->rows;
    blocks = MIN(MAX(blocks, 1), (l->most_rows + HK_BLOCK_ROWS - 1) / HK_BLOCK_ROWS);
    hk_kernel kernel = hk_choose_kernel(&l->batch, l->n_tasks, sink);
    HK_CUDA(cudaLaunchKernel(kernel.function, (dim3){(unsigned)blocks, (unsigned)l->n_tasks, 1},
                             (dim3){kernel.threads, 1, 1}, (void *[]){&l->batch}, l->shared_size,
                             p->scope->stream));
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
                      .first_axis = (uint8_t)l->n_axes,
                      .n_axes = (uint8_t)job->n_axes,
                      .first_weight = (uint8_t)l->n_weights,
                      .n_weights = (uint8_t)of.n_weights,
                      .first_mask = (uint8_t)l->n_masks,
                      .n_masks = (uint8_t)job->n_masks,
                      .in_flow = job->in_flow,
                      .interleaved = is_row_major(of.weights, of.n_weights)};
    if (job->offsets.data)
        task->offsets.data = hk_element(&job->offsets, job->first_event);
    size_t shared_size = hk_lay_out(context, sink, job, task, &l->batch.axes[l->n_axes]);
    for (size_t a = 0; a < job->n_axes; a++)
        l->batch.axes[l->n_axes++].column = from_row(job->axes[a].column, job, of.first);
    for (size_t m = 0; m < job->n_masks; m++)
        l->batch.masks[l->n_masks++] = from_row(job->masks[m], job, of.first);
    for (size_t k = 0; k < of.n_weights; k++) {
        l->batch.weights[l->n_weights] = of.weights[k];
        l->batch.weights[l->n_weights++].column = from_row(of.weights[k].column, job, of.first);
    }
    l->shared_size = MAX(l->shared_size, shared_size);
    l->most_rows = MAX(l->most_rows, of.n);
    l->rows += of.n;
}

static hk_gpu_error pack_part(packer *p, hk_sink sink, const hk_job *job, part of) {
    bool jagged = job->offsets.data != NULL;
    launch *l = &p->launches[sink][jagged];
    if (l->n_tasks == HK_BATCH_TASKS || l->n_axes + job->n_axes > HK_BATCH_TASKS ||
        l->n_masks + job->n_masks > HK_BATCH_TASKS ||
        l->n_weights + of.n_weights > HK_BATCH_WEIGHTS)
        HK_CUDA(send(p, sink, jagged));
    append(l, p->scope->context, sink, job, of);
    return 0;
}

static hk_gpu_error pack(packer *p, const hk_job *job) {
    if (job->first == job->stop)
        return 0;
    size_t together; /* with more weights, the rows are read again for the next few */
    hk_sink sink = hk_choose_sink(p->scope->context, job, &together);
    for (size_t first = job->first; first < job->stop; first += MOST_ROWS)
        for (size_t k = 0; k < job->n_weights; k += together)
            HK_CUDA(pack_part(p, sink, job,
                              (part){first, MIN(job->stop - first, MOST_ROWS), job->weights + k,
                                     MIN(job->n_weights - k, together)}));
    return 0;
}

hk_gpu_error hk_launch_fills(const hk_gpu_scope *scope, const hk_job *jobs, size_t n,
                             void *argument, bool *started) {
    (void)argument;
    packer p; /* not cleared: most of its 25 KB stay unused */
    p.scope = scope;
    p.started = started;
    for (int kernel = 0; kernel < 2 * HK_SINKS; kernel++)
        clear(&p.launches[kernel / 2][kernel % 2]);
    for (size_t i = 0; i < n; i++)
        HK_CUDA(pack(&p, &jobs[i]));
    for (int kernel = 0; kernel < 2 * HK_SINKS; kernel++)
        HK_CUDA(send(&p, kernel / 2, kernel % 2));
    return 0;
}

hk_gpu_error hk_gpu_fill(const hk_gpu_scope *scope, hk_job *jobs, size_t n, size_t threads,
                         bool *started) {
    return hk_feed_with_ranks(scope, jobs, n, threads, hk_launch_fills, NULL, started);
}
