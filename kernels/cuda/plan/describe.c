#include "kernels/cuda/plan/describe.h"

#include <sys/param.h>

static size_t weights_at(const hk_job *job) {
    size_t at = sizeof(hk_task) + job->n_axes * sizeof(hk_task_axis);
    return at + (job->cell_type == HK_PROFILE_CELL ? sizeof(hk_task_column) : 0);
}

size_t hk_task_words(const hk_job *job) {
    size_t columns = 1 + job->n_masks + !hk_is_one(&job->factor);
    return howmany(weights_at(job) + columns * sizeof(hk_task_column), sizeof(uint64_t));
}

hk_task_column hk_task_column_at(const hk_column *column, size_t row) {
    unsigned size = hk_type_size(column->type);
    return (hk_task_column){.data = hk_element(column, row),
                            .stride = column->stride,
                            .type = column->type,
                            .size = (uint8_t)size,
                            .layout = column->per_event        ? HK_BY_EVENT
                                      : column->stride == size ? HK_CONTIGUOUS
                                                               : HK_STRIDED};
}

hk_task_column hk_portion_column(const hk_portion *p, const hk_column *column) {
    return hk_task_column_at(column, column->per_event ? p->job->first_event : p->first);
}

static void describe_categories(hk_task_axis *out, const hk_job *job, size_t a) {
    bool all = hk_has_all_combinations(job);
    out->nbins = out->extent;
    out->method = all ? HK_BY_CATEGORY : a == 0 ? HK_BY_COMBINATION : HK_IN_COMBINATION;
    for (size_t later = a + 1; all && later < job->n_labels; later++)
        out->stride *= job->axes[later].ranks.n;
    out->categories.ranks = job->axes[a].ranks;
    out->categories.combinations = job->combinations;
    out->categories.n_columns = (uint32_t)job->n_labels;
}

/* Integers may use the float lookup too: one that a float would round is beyond 2^24, and so stays
 * on the same side of edges that are smaller or infinite. */
static bool can_use_floats(const hk_job_axis *axis) {
    return axis->tables->f32.edges &&
           (hk_fits_float(&axis->column) ||
            (hk_is_integer(axis->column.type) && axis->tables->small_edges));
}

static void describe_edges(hk_task_axis *out, const hk_job_axis *axis) {
    out->nbins = axis->tables->nbins;
    out->clamp = axis->tables->clamp;
    out->method = can_use_floats(axis) ? HK_BY_F32 : HK_BY_F64;
    if (out->method == HK_BY_F32)
        out->f32 = axis->tables->f32;
    else
        out->f64 = axis->tables->f64;
}

static void write_axes(const hk_portion *p, hk_task_axis *axes) {
    const hk_job *job = p->job;
    for (size_t a = job->n_axes, local_stride = 1; a-- > 0; local_stride *= axes[a].extent) {
        axes[a] = (hk_task_axis){.column = hk_portion_column(p, &job->axes[a].column),
                                 .stride = job->axes[a].stride,
                                 .tables_at = -1,
                                 .quick_table = -1};
        if (a >= job->n_labels && p->method.sink == HK_TO_SET)
            continue;
        axes[a].extent = hk_extent_of(job, a);
        if (a < job->n_labels)
            describe_categories(&axes[a], job, a);
        else
            describe_edges(&axes[a], &job->axes[a]);
        axes[a].local_stride = p->method.direct ? axes[a].stride : (uint32_t)local_stride;
    }
}

static hk_task_column weight_column(const hk_portion *p, const hk_weight *weight) {
    return weight->column.data ? hk_portion_column(p, &weight->column)
                               : (hk_task_column){.constant = weight->constant};
}

static void write_columns(const hk_portion *p, hk_task *task) {
    const hk_job *job = p->job;
    hk_task_column *weight = (hk_task_column *)hk_weights_of(task);
    if (job->cell_type == HK_PROFILE_CELL)
        weight[-1] = hk_portion_column(p, &job->value);
    *weight = weight_column(p, job->weights);
    for (size_t m = 0; m < job->n_masks; m++)
        ((hk_task_column *)hk_masks_of(task))[m] = hk_portion_column(p, &job->masks[m]);
    if (task->has_factor)
        *(hk_task_column *)hk_factor_of(task) = weight_column(p, &job->factor);
    if (p->method.sink == HK_TO_COUNTERS) {
        task->counted = weight->constant;
        weight->constant = 1;
    }
}

/* Prefetched tiles may take at most half of L2. Tiles that were sorted into parts count too, since
 * they stay there for a while. */
static bool can_prefetch(const hk_card *card, const hk_task *task, const hk_method *method) {
    size_t row = task->n_masks + hk_weights_of(task)->size;
    row += task->cell_type == HK_PROFILE_CELL ? hk_weights_of(task)[-1].size : 0;
    for (size_t a = 0; a < task->n_axes; a++)
        row += hk_axes_of(task)[a].column.size;
    row += method->n_parts ? 2UL * (2 + method->w_size) : 0;
    return 2 * row * HK_BLOCK_TILE * card->multiprocessors <= card->cache_size;
}

void hk_write_task(const hk_card *card, const hk_portion *p, hk_task *task) {
    const hk_job *job = p->job;
    const hk_method *m = &p->method;
    *task = (hk_task){.first_offset = job->first_offset + (int64_t)p->first,
                      .counted = 1,
                      .scratch = p->scratch,
                      .cells = job->cells,
                      .tally = job->tally,
                      .digits = job->exact,
                      .first_cell = job->in_block,
                      .n = (uint32_t)p->n,
                      .n_events = (uint32_t)(job->stop_event - job->first_event),
                      .local_cells = m->direct ? m->part_cells : (uint32_t)hk_local_cells(job),
                      .n_parts = m->n_parts,
                      .part_divider = m->n_parts ? (uint32_t)((1ULL << 32) / m->n_parts + 1) : 0,
                      .weights_at = (uint16_t)weights_at(job),
                      .n_weights = 1,
                      .copies = 1,
                      .n_axes = (uint8_t)job->n_axes,
                      .n_masks = (uint8_t)job->n_masks,
                      .cell_type = (uint8_t)job->cell_type,
                      .has_factor = !hk_is_one(&job->factor),
                      .in_flow = job->in_flow,
                      .direct = m->direct};
    if (job->offsets.data)
        task->offsets = hk_task_column_at(&job->offsets, job->first_event);
    write_axes(p, (hk_task_axis *)hk_axes_of(task));
    write_columns(p, task);
    /* With HK_TO_GLOBAL, L2 is better spent on the histogram. */
    task->prefetch = m->sink != HK_TO_GLOBAL && can_prefetch(card, task, m);
}
