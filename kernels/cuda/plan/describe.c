#include "kernels/cuda/plan/describe.h"

#include <sys/param.h>

static_assert(HIST_MAX_MASKS <= HK_TASK_MASKS, "a task holds the masks of any one job");
static_assert(sizeof(hk_task) + HIST_MAX_AXES * sizeof(hk_task_axis) +
                      (1 + HK_LISTED_WEIGHTS + HK_TASK_MASKS) * sizeof(hk_task_column) +
                      HK_MOST_REGIONS * sizeof(hk_region) + HK_MATRIX_WEIGHTS * sizeof(uint32_t) <=
                  HK_BATCH_WORDS * sizeof(uint64_t),
              "a batch holds any one task");

static size_t listed_weights(const hk_portion *p) {
    return p->method.interleaved ? 1 : p->n_weights;
}

/* Sets where the task's lists lie, and returns where they end. */
static size_t place_lists(const hk_portion *p, hk_task *task) {
    const hk_job *job = p->regions[0];
    size_t at = sizeof *task + job->n_axes * sizeof(hk_task_axis);
    at += job->cell_type == HK_PROFILE_CELL ? sizeof(hk_task_column) : 0;
    task->weights_at = (uint16_t)at;
    at += listed_weights(p) * sizeof(hk_task_column);
    task->masks_at = (uint16_t)at;
    for (size_t r = 0; r < p->n_regions; r++)
        at += p->regions[r]->n_masks * sizeof(hk_task_column);
    task->regions_at = (uint16_t)at;
    at += p->n_regions * sizeof(hk_region);
    task->cells_at = (uint16_t)at;
    return at + p->n_regions * p->n_weights * sizeof(uint32_t);
}

size_t hk_task_words(const hk_portion *portion) {
    hk_task task;
    return howmany(place_lists(portion, &task), sizeof(uint64_t));
}

static hk_task_column column_from(const hk_column *column, size_t row) {
    unsigned size = hk_type_size(column->type);
    return (hk_task_column){.data = hk_element(column, row),
                            .stride = column->stride,
                            .type = column->type,
                            .size = (uint8_t)size,
                            .layout = column->per_event        ? HK_BY_EVENT
                                      : column->stride == size ? HK_CONTIGUOUS
                                                               : HK_STRIDED};
}

static hk_task_column column_of(const hk_portion *p, const hk_column *column) {
    return column_from(column, column->per_event ? p->regions[0]->first_event : p->first);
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

/* An integer that a float would round is beyond 2^24, and stays on its side of edges that are
 * smaller or infinite. */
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
    const hk_job *job = p->regions[0];
    for (size_t a = job->n_axes, local_stride = 1; a-- > 0; local_stride *= axes[a].extent) {
        axes[a] = (hk_task_axis){.column = column_of(p, &job->axes[a].column),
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

static void write_weights(const hk_portion *p, hk_task *task) {
    const hk_job *job = p->regions[0];
    hk_task_column *columns = (hk_task_column *)hk_weights_of(task);
    if (job->cell_type == HK_PROFILE_CELL)
        columns[-1] = column_of(p, &job->value);
    for (size_t k = 0; k < listed_weights(p); k++) {
        const hk_weight *weight = &job->weights[p->first_weight + k];
        columns[k] = weight->column.data ? column_of(p, &weight->column)
                                         : (hk_task_column){.constant = weight->constant};
    }
    if (!p->method.w_size) {
        task->factor = columns->constant;
        columns->constant = 1;
    }
}

/* A mask that several regions have is listed once. */
static void write_regions(const hk_portion *p, hk_task *task) {
    hk_task_column *masks = (hk_task_column *)hk_masks_of(task);
    const hk_column *listed[HK_TASK_MASKS];
    size_t n_masks = 0;
    for (size_t r = 0; r < p->n_regions; r++) {
        const hk_job *job = p->regions[r];
        ((hk_region *)hk_regions_of(task))[r] =
            (hk_region){job->cells, job->tally, job->exact, job->in_flow};
        for (size_t k = 0; k < p->n_weights; k++)
            ((uint32_t *)hk_cells_of(task))[r + k] =
                (uint32_t)hk_block_start(job, p->first_weight + k, 0) + job->in_block;
        for (const hk_column *mask = job->masks; mask < job->masks + job->n_masks; mask++) {
            size_t m = 0;
            while (m < n_masks && !hk_is_same_column(listed[m], mask))
                m++;
            if (m == n_masks) {
                listed[n_masks++] = mask;
                masks[m] = column_of(p, mask);
            }
            masks[m].regions |= 1U << 8 * r;
        }
    }
    task->n_masks = (uint8_t)n_masks;
}

/* The tiles that are on their way may take half of L2. Sorted ones linger there too. */
static bool can_prefetch(const hk_card *card, const hk_task *task, const hk_method *method) {
    size_t row = task->n_masks + hk_weights_of(task)->size;
    row += task->cell_type == HK_PROFILE_CELL ? hk_weights_of(task)[-1].size : 0;
    for (size_t a = 0; a < task->n_axes; a++)
        row += hk_axes_of(task)[a].column.size;
    row += method->n_parts ? 2UL * (2 + method->w_size) : 0;
    return 2 * row * HK_BLOCK_TILE * card->multiprocessors <= card->cache_size;
}

size_t hk_write_task(const hk_card *card, const hk_portion *p, hk_kernel kernel, hk_task *task) {
    const hk_job *job = p->regions[0];
    const hk_method *m = &p->method;
    *task = (hk_task){.first_offset = job->first_offset + (int64_t)p->first,
                      .factor = 1,
                      .scratch = p->scratch,
                      .n = (uint32_t)p->n,
                      .n_events = (uint32_t)(job->stop_event - job->first_event),
                      .n_layers = (uint32_t)(p->n_regions > 1 ? 1U << p->n_regions : p->n_weights),
                      .n_parts = m->n_parts,
                      .part_divider = m->n_parts ? (uint32_t)((1ULL << 32) / m->n_parts + 1) : 0,
                      .n_weights = (uint16_t)p->n_weights,
                      .copies = 1,
                      .n_axes = (uint8_t)job->n_axes,
                      .n_regions = (uint8_t)p->n_regions,
                      .cell_type = (uint8_t)job->cell_type,
                      .direct = m->direct,
                      .interleaved = m->interleaved};
    task->local_cells = m->direct ? m->part_cells : (uint32_t)hk_local_cells(job);
    if (job->offsets.data)
        task->offsets = column_from(&job->offsets, job->first_event);
    place_lists(p, task);
    hk_task_axis *axes = (hk_task_axis *)hk_axes_of(task);
    write_axes(p, axes);
    write_weights(p, task);
    write_regions(p, task);
    /* With HK_TO_GLOBAL, L2 is better spent on the histogram. */
    task->prefetch = kernel.sink != HK_TO_GLOBAL && can_prefetch(card, task, m);
    return hk_lay_out(card, kernel, task, axes);
}
