#include "kernels/cuda/plan/choose.h"

#include <sys/param.h>

enum {
    FEWEST_PARTS = 32, /* more parts leave room for more copies, but shorten a tile's runs */
    /* Rows that repay sorting into parts. Exact cells and profiles ("wide") repay it sooner, since
     * adding to them directly is slower. */
    FEWEST_SORTED = 1 << 22,
    FEWEST_SORTED_WIDE = 1 << 18,
    /* Cells that repay sorting double weights. With fewer, the cache of HK_TO_GLOBAL catches many
     * of the entries. */
    FEWEST_SORTED_CELLS = 1 << 17,
};

bool hk_fits_float(const hk_column *column) {
    return column->data &&
           (hk_plain_type(column->type) == HIST_F32 || hk_type_size(column->type) < sizeof(float));
}

bool hk_has_all_combinations(const hk_job *job) {
    double all = 1;
    for (size_t a = 0; a < job->n_labels; a++)
        all *= job->axes[a].ranks.n;
    return all == job->combinations.n;
}

uint32_t hk_extent_of(const hk_job *job, size_t axis) {
    if (axis >= job->n_labels)
        return job->axes[axis].tables->nbins + 2;
    return hk_has_all_combinations(job) ? job->axes[axis].ranks.n
           : axis == 0                  ? job->combinations.n
                                        : 1;
}

size_t hk_local_cells(const hk_job *job) {
    size_t cells = job->combinations.n;
    for (size_t a = job->n_labels; a < job->n_axes; a++)
        cells *= hk_extent_of(job, a);
    return cells;
}

/* The distance in the histogram from the first cell that one layer can reach to past the last. */
static size_t span_of(const hk_job *job) {
    size_t span = (job->combinations.n - 1UL) * job->block_cells + 1;
    for (size_t a = job->n_labels; a < job->n_axes; a++)
        span += (hk_extent_of(job, a) - 1UL) * job->axes[a].stride;
    return span;
}

size_t hk_slot_size(hk_sink sink, unsigned w_size) {
    return sink == HK_TO_COUNTERS                            ? HK_COUNTER_SIZE
           : sink == HK_TO_PROFILE                           ? sizeof(hk_profile_cell)
           : sink == HK_TO_EXACT && w_size == sizeof(double) ? HK_WIDE_LIMBS_SIZE
                                                             : HK_LIMBS_SIZE;
}

size_t hk_extra_size(hk_sink sink, unsigned w_size) {
    if (sink == HK_TO_COUNTERS)
        return 32UL * HK_COUNTER_SIZE;
    bool has_slots = sink == HK_TO_EXACT || sink == HK_TO_PROFILE;
    return has_slots ? HK_THREADS * hk_slot_size(sink, w_size) : 0;
}

static size_t events_size(const hk_job *job) {
    return job->offsets.data ? HK_EVENTS_SIZE : 0;
}

/* How many slots fit in a block that needs `taken` bytes for other things. The number is even. */
static size_t slots_for(const hk_card *card, const hk_method *m, size_t taken) {
    size_t room = card->shared_size - taken - hk_extra_size(m->sink, m->w_size);
    return room / hk_slot_size(m->sink, m->w_size) & ~1UL;
}

/* The sink for cells that fit in shared memory. */
static hk_method shared_method(const hk_job *job) {
    if (job->cell_type == HK_PROFILE_CELL)
        return (hk_method){.sink = HK_TO_PROFILE, .w_size = 2 * sizeof(double)};
    bool exact = job->cell_type == HK_EXACT_CELL;
    if (exact ? hk_is_unweighted(job) : !job->weights->column.data)
        return (hk_method){.sink = HK_TO_COUNTERS};
    bool floats = hk_fits_float(&job->weights->column) && hk_is_one(&job->factor);
    return (hk_method){.sink = exact ? HK_TO_EXACT : HK_TO_LIMBS,
                       .w_size = floats ? sizeof(float) : sizeof(double)};
}

size_t hk_scratch_for(const hk_card *card, const hk_method *method, size_t rows) {
    size_t tiles = roundup(howmany(rows, HK_BLOCK_TILE), card->multiprocessors);
    return HK_TOTALS_SIZE + tiles * hk_record_size(method->n_parts, method->w_size);
}

/* Sorting sends each weight through memory twice more. For doubles that can cost more than atomics
 * in L2, above all when the coordinates are wide as well. */
static bool prefers_atomics(const hk_card *card, const hk_job *job, const hk_method *m) {
    if (job->cell_type != HK_SUMS_CELL || m->w_size != sizeof(double))
        return false;
    size_t span = span_of(job), bytes = 0;
    for (size_t a = 0; a < job->n_axes; a++)
        bytes += job->axes[a].column.data ? (size_t)hk_type_size(job->axes[a].column.type) : 0;
    return span < FEWEST_SORTED_CELLS ||
           (bytes >= 2 * sizeof(double) && 2 * span * sizeof(hk_cell) <= card->cache_size);
}

static bool try_parts(const hk_card *card, const hk_job *job, size_t scratch_size, hk_method *m) {
    size_t span = span_of(job), runs = howmany(span, HK_PART_RUN);
    size_t part_runs = MIN(slots_for(card, m, 0), UINT16_MAX) / HK_PART_RUN;
    size_t n_parts = MAX(howmany(runs, part_runs), FEWEST_PARTS);
    size_t sorting = events_size(job) + HK_SORTING_SIZE + HK_BLOCK_TILE * (2UL + m->w_size);
    /* The kernel divides by n_parts with a multiplication, which the last bound keeps exact. */
    if (scratch_size < HK_TOTALS_SIZE || sorting > card->shared_size || n_parts > HK_MOST_PARTS ||
        runs * n_parts > UINT32_MAX)
        return false;
    size_t tiles = (scratch_size - HK_TOTALS_SIZE) / hk_record_size((uint32_t)n_parts, m->w_size);
    size_t most_rows = (tiles - tiles % card->multiprocessors) * HK_BLOCK_TILE;
    size_t fewest = job->cell_type == HK_SUMS_CELL ? FEWEST_SORTED : FEWEST_SORTED_WIDE;
    if (MIN(most_rows, job->stop - job->first) < MAX(fewest, span))
        return false;
    m->n_parts = (uint32_t)n_parts;
    m->part_cells = (uint32_t)howmany(runs, n_parts) * HK_PART_RUN;
    m->most_rows = most_rows;
    return true;
}

hk_method hk_choose_method(const hk_card *card, const hk_job *job, size_t scratch_size) {
    hk_method m = shared_method(job);
    m.most_rows = HK_MOST_ROWS;
    m.direct = slots_for(card, &m, events_size(job)) < hk_local_cells(job);
    if (!m.direct || (!prefers_atomics(card, job, &m) && try_parts(card, job, scratch_size, &m)))
        return m;
    if (job->cell_type == HK_SUMS_CELL || m.sink == HK_TO_COUNTERS) {
        m.sink = job->cell_type == HK_SUMS_CELL ? HK_TO_GLOBAL : HK_TO_EXACT;
        m.w_size = sizeof(double);
    }
    return m;
}

static bool holds_floats(const hk_task_column *column, unsigned size) {
    return column->layout != HK_CONSTANT && column->type <= HIST_F32 && column->size == size;
}

/* The size that the task's coordinates share if they are contiguous floats or doubles, else 0. */
static unsigned dense_x_size(const hk_task *task) {
    const hk_task_axis *axes = hk_axes_of(task);
    unsigned size = !task->n_axes ? 0 : axes->method == HK_BY_F32 ? sizeof(float) : sizeof(double);
    for (const hk_task_axis *axis = axes; axis < axes + task->n_axes; axis++)
        if (!holds_floats(&axis->column, size) || axis->column.layout != HK_CONTIGUOUS ||
            axis->method != axes->method)
            return 0;
    return size;
}

/* The bytes of each entry that the mixed kernel keeps, or 0 if it cannot read the column. Four are
 * enough for a category's rank. */
static unsigned kept_size(const hk_task_axis *axis) {
    if (axis->column.layout != HK_CONTIGUOUS || axis->column.type & HIST_BYTE_SWAPPED)
        return 0;
    if (axis->method == HK_BY_CATEGORY)
        return axis->categories.ranks.keys ? 0 : 4;
    if (axis->column.size == 8)
        return axis->method <= HK_BY_F64 ? 8 : 0;
    return axis->method == HK_BY_F32 ? 4 : 0;
}

/* The largest kept_size of the task's columns, or 0 if the mixed kernel does not suit the task. */
static unsigned mixed_x_size(const hk_task *task) {
    if (task->n_masks > 1 || (task->n_masks && hk_masks_of(task)->layout != HK_CONTIGUOUS))
        return 0;
    unsigned most = 0;
    for (size_t a = 0; a < task->n_axes; a++) {
        unsigned size = kept_size(&hk_axes_of(task)[a]);
        if (!size)
            return 0;
        most = MAX(most, size);
    }
    return task->n_axes <= (most == 8 ? HK_WIDE_AXES : HK_MIXED_AXES) ? most : 0;
}

static bool has_plain_weight(const hk_task *task, unsigned size) {
    const hk_task_column *weight = hk_weights_of(task);
    return !size ||
           (holds_floats(weight, size) && weight->layout == HK_CONTIGUOUS && !task->has_factor);
}

/* The dense and mixed loops number cells by the extents alone. A histogram's own strides differ
 * from those where a coordinate is fixed. */
static bool has_packed_cells(const hk_task *task) {
    const hk_task_axis *axes = hk_axes_of(task);
    for (size_t a = task->n_axes, stride = 1; a-- > 0; stride *= axes[a].extent)
        if (axes[a].local_stride != stride)
            return false;
    return true;
}

/* Whether the task can do without the general loop's ways of finding a row or a cell. */
static bool is_plain(const hk_task *task, hk_kernel k) {
    bool suits = k.sink == HK_TO_GLOBAL || k.sink == HK_TO_PARTS
                     ? has_packed_cells(task)
                     : k.sink <= HK_TO_EXACT && !task->direct;
    return suits && !task->offsets.data && has_plain_weight(task, k.w_size);
}

static unsigned most_dense_axes(hk_kernel k) {
    if (k.sink == HK_TO_PARTS)
        return k.x_size == sizeof(float) && k.w_size <= sizeof(float) ? HK_SORTED_AXES : 0;
    return k.sink == HK_TO_EXACT ? 1 : HK_DENSE_AXES;
}

hk_kernel hk_choose_kernel(const hk_task *task, hk_kernel general) {
    if (!is_plain(task, general))
        return general;
    hk_kernel k = general;
    k.x_size = task->n_masks ? 0 : (uint8_t)dense_x_size(task);
    k.n_axes = task->n_axes;
    if (k.x_size && k.n_axes <= most_dense_axes(k))
        return (hk_kernel){HK_DENSE, k.sink, k.w_size, k.x_size, k.n_axes};
    if (k.sink == HK_TO_EXACT || k.sink == HK_TO_PARTS)
        return general;
    unsigned mixed_size = mixed_x_size(task);
    return mixed_size ? (hk_kernel){HK_MIXED, k.sink, k.w_size, (uint8_t)mixed_size, k.n_axes}
                      : general;
}
