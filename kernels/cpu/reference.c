/* The meaning of a fill, one entry at a time, with no trick. */
#include "kernels/cpu/cpu.h"

typedef struct entry {
    size_t number, event;
} entry;

static const char *element(const hk_column *column, entry e) {
    return hk_element(column, column->per_event ? e.event : e.number);
}

static double number_in(const hk_column *column, entry e) {
    return hk_read_double(element(column, e), column->type);
}

static double weight_of(const hk_weight *weight, entry e) {
    return weight->column.data ? number_in(&weight->column, e) : weight->constant;
}

static bool is_kept(const hk_job *job, size_t region, entry e) {
    for (const hk_column *mask = job->masks; mask < job->masks + job->n_masks; mask++)
        if (!number_in(mask, e))
            return false;
    return !job->regions || number_in(&job->regions[region], e);
}

/* The index in storage. */
static size_t index_on(const hk_job_axis *axis, double x, bool *visible, bool *dropped) {
    const hk_tables *tables = axis->tables;
    size_t n = tables->nbins, index = hk_search_edges(tables->f64.edges, n, x);
    if (tables->clamp && !isnan(x))
        index = index < 1 ? 1 : index > n ? n : index;
    *visible &= index >= 1 && index <= n;
    *dropped |= hk_is_dropped(tables, index);
    return index - tables->no_underflow;
}

static void add(const hk_job *job, size_t number, double w, entry e) {
    void *cell = (char *)job->cells + number * hk_cell_bytes(job);
    if (job->cell_type == HK_PROFILE_CELL)
        hk_add_to_profile(cell, number_in(&job->value, e), w);
    else if (job->cell_type == HK_EXACT_CELL)
        hk_add_exactly(cell, job->exact, w);
    else
        hk_add(cell, (hk_cell){w, w * w});
}

static void fill_entry(const hk_job *job, size_t region, entry e) {
    size_t combination = hk_rank(&job->combinations, hk_joint_key(job, e.number, e.event));
    size_t cell = job->in_block;
    bool visible = !job->in_flow, dropped = job->dropped;
    for (const hk_job_axis *axis = job->axes + job->n_labels; axis < job->axes + job->n_axes;
         axis++)
        cell += axis->stride * index_on(axis, number_in(&axis->column, e), &visible, &dropped);
    for (size_t k = 0; !dropped && k < job->n_weights; k++)
        add(job, hk_block_start(job, region * job->n_weights + k, combination) + cell,
            weight_of(&job->factor, e) * weight_of(&job->weights[k], e), e);
    job->tally->nfills += job->n_weights;
    job->tally->nentries += visible * job->n_weights;
}

void hk_reference_fill(const hk_job *job) {
    for (entry e = {job->first, 0}; e.number < job->stop; e.number++) {
        while (job->offsets.data &&
               hk_integer_at(&job->offsets, e.event + 1) - job->first_offset <= (int64_t)e.number)
            e.event++;
        for (size_t region = 0; region < job->n_regions; region++)
            if (is_kept(job, region, e))
                fill_entry(job, region, e);
    }
}
