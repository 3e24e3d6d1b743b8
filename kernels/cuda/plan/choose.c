#include "kernels/cuda/plan/choose.h"

#include <sys/param.h>

enum {
    MOST_COPIES = 32,  /* one for each lane */
    ADDS_PER_SLOT = 4, /* fewer do not repay clearing and summing a copy or a cache line */
    SPARE_COPIES = 4,  /* where this many fit, spare doubles are worth more than further copies */
    FEWEST_CACHE_BITS = 10,
    FEWEST_PRIVATE_WEIGHTS = 8, /* fewer warps cannot hide the latency of their loads */
    LARGEST_TABLES = 48 << 10,  /* of one axis, to be worth copying into every block */
};

static uint32_t extent_of(const hk_job *job, size_t a) {
    return a >= job->n_labels ? job->axes[a].tables->nbins + 2 : a == 0 ? job->combinations.n : 1;
}

static size_t local_cells(const hk_job *job) {
    size_t cells = 1;
    for (size_t a = 0; a < job->n_axes; a++)
        cells *= extent_of(job, a);
    return cells;
}

static size_t cell_size(hk_sink sink) {
    return sink == HK_SHARED_COUNTS ? HK_COUNTER_SIZE : HK_LIMBS_SIZE;
}

hk_sink hk_choose_sink(const hk_context *context, const hk_job *job, size_t *together) {
    hk_sink sink = hk_is_unweighted(job) ? HK_SHARED_COUNTS : HK_SHARED_WEIGHTS;
    size_t fitting = (size_t)context->shared_size / cell_size(sink) / local_cells(job);
    *together = fitting ? MIN(fitting, HK_BATCH_WEIGHTS) : HK_BATCH_WEIGHTS;
    return fitting ? sink : HK_GLOBAL;
}

static void describe_categories(hk_task_axis *out, const hk_job *job, size_t a) {
    out->nbins = out->extent;
    out->method = job->n_labels == 1 ? HK_BY_CATEGORY
                  : a == 0           ? HK_BY_COMBINATION
                                     : HK_IN_COMBINATION;
    out->categories.ranks = job->axes[a].ranks;
    out->categories.combinations = job->combinations;
    out->categories.n_columns = (uint32_t)job->n_labels;
}

/* Returns the bytes of the axis's tables. */
static size_t describe_axis(hk_task_axis *out, const hk_job *job, size_t a) {
    const hk_job_axis *axis = &job->axes[a];
    const hk_tables *tables = axis->tables;
    *out = (hk_task_axis){
        .extent = extent_of(job, a), .stride = axis->stride, .tables_at = -1, .quick_table = -1};
    if (a < job->n_labels) {
        describe_categories(out, job, a);
        return SIZE_MAX;
    }
    out->nbins = tables->nbins;
    if (axis->column.type == HIST_F32 && tables->f32.edges) {
        out->method = HK_BY_F32;
        out->f32 = tables->f32;
        return (out->f32.slots.n_edges + out->f32.slots.n_slots + 3UL) / 4 * 16;
    }
    out->method = HK_BY_F64;
    out->f64 = tables->f64;
    return (2 * out->f64.slots.n_edges + out->f64.slots.n_slots + 3UL) / 4 * 16;
}

static void place_at(hk_task_axis *axis, size_t at) {
    bool single = axis->method == HK_BY_F32;
    const hk_slots *slots = single ? &axis->f32.slots : &axis->f64.slots;
    axis->tables_at = (int32_t)at;
    if (!hk_is_crowded(slots))
        axis->quick_table =
            (int32_t)(at + slots->n_edges * (single ? sizeof(float) : sizeof(double)));
}

/* Puts the tables that fit in `room` at its start. Returns their bytes. */
static size_t place_tables(hk_sink sink, const hk_job *job, hk_task_axis *axes, size_t room) {
    size_t used = 0;
    for (size_t a = job->n_axes, local_stride = 1; a-- > 0; local_stride *= axes[a].extent) {
        size_t size = describe_axis(&axes[a], job, a);
        axes[a].local_stride = sink == HK_GLOBAL ? axes[a].stride : (uint32_t)local_stride;
        if (size <= LARGEST_TABLES && used + size <= room) {
            place_at(&axes[a], used);
            used += size;
        }
    }
    return used;
}

/* These two take what is worth having of `room`, and return its bytes. */
static size_t size_cache(hk_task *task, size_t room, size_t most_slots) {
    task->cache_bits = FEWEST_CACHE_BITS;
    while ((size_t)HK_LINE_SIZE << (task->cache_bits + 1) <= room &&
           2UL << task->cache_bits <= most_slots)
        task->cache_bits++;
    return (size_t)HK_LINE_SIZE << task->cache_bits;
}

static size_t size_copies(hk_task *task, hk_sink sink, size_t room, size_t most_slots) {
    size_t cells = (size_t)task->local_cells * task->n_weights, one = cells * cell_size(sink);
    size_t spare = sink == HK_SHARED_WEIGHTS ? cells * sizeof(hk_cell) : 0, copies = 1;
    if (SPARE_COPIES * one + spare > room)
        spare = 0;
    while (copies < MOST_COPIES && 2 * copies * one + spare <= room &&
           2 * copies * task->local_cells <= most_slots)
        copies *= 2;
    task->copies = (uint8_t)copies;
    task->spare = spare && copies > 1;
    return copies * one + (task->spare ? spare : 0);
}

/* Memory goes first to one copy of the bins, then to tables, then to more copies. */
size_t hk_lay_out(const hk_context *context, hk_sink sink, const hk_job *job, hk_task *task,
                  hk_task_axis *axes) {
    task->local_cells = (uint32_t)local_cells(job);
    size_t room = (size_t)context->shared_size;
    size_t sampling = sink == HK_SHARED_WEIGHTS ? HK_SAMPLING_SIZE : 0;
    size_t needed = sink == HK_GLOBAL ? HK_LINE_SIZE << FEWEST_CACHE_BITS
                                      : cell_size(sink) * task->local_cells * task->n_weights;
    size_t tables = place_tables(sink, job, axes, room - MAX(needed, sampling));
    task->bins_at = (uint16_t)(tables / 16);
    size_t most_slots = MAX(task->n / context->multiprocessors, HK_BLOCK_ROWS) / ADDS_PER_SLOT;
    size_t bins = sink == HK_GLOBAL ? size_cache(task, room - tables, most_slots)
                                    : size_copies(task, sink, room - tables, most_slots);
    return tables + MAX(bins, sampling);
}

/* The size of a column's floats or doubles, else 0. */
static unsigned float_size(const hk_column *column) {
    return column->data && column->type <= HIST_F32 ? hk_type_size(column->type) : 0;
}

/* The size that the first task's coordinates share if they are contiguous floats, else 0. */
static unsigned dense_x_size(const hk_batch *batch) {
    unsigned size = batch->axes->method == HK_BY_F32 ? sizeof(float) : sizeof(double);
    for (const hk_task_axis *axis = batch->axes; axis < batch->axes + batch->tasks->n_axes; axis++)
        if (float_size(&axis->column) != size || axis->column.stride != size ||
            axis->method != batch->axes->method)
            return 0;
    return batch->tasks->n_axes ? size : 0;
}

/* The same for its weights, at any stride. */
static unsigned w_size_of(const hk_batch *batch) {
    unsigned size = float_size(&batch->weights->column);
    for (size_t k = 1; k < batch->tasks->n_weights; k++)
        if (float_size(&batch->weights[k].column) != size)
            return 0;
    return size;
}

hk_kernel hk_choose_kernel(const hk_batch *batch, size_t n_tasks, hk_sink sink) {
    const hk_task *task = batch->tasks;
    const hk_kernel general = {hk_fill_kernel(sink, task->offsets.data != NULL), HK_THREADS};
    unsigned x_size = dense_x_size(batch), w_size = w_size_of(batch), k = task->n_weights;
    if (n_tasks > 1 || sink == HK_GLOBAL || task->offsets.data || task->n_masks || !x_size ||
        (sink == HK_SHARED_WEIGHTS && !w_size))
        return general;
    if (k == 1 && batch->weights->column.stride == w_size && task->n_axes <= HK_DENSE_AXES)
        return (hk_kernel){hk_dense_kernel(task->n_axes, x_size, w_size), HK_THREADS};
    /* Where every lane has a copy of limbs, there is room for one of doubles instead. */
    if (k >= FEWEST_PRIVATE_WEIGHTS && k <= HK_PRIVATE_WEIGHTS && w_size == sizeof(float) &&
        task->n_axes == 1 && task->copies == MOST_COPIES)
        return (hk_kernel){hk_private_kernel(x_size), 32 * k};
    return general;
}
