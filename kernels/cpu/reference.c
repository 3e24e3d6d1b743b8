/* The meaning of a fill, one entry at a time, with no trick. */
#include "kernels/cpu/plain.h"

static const char *element(const hk_column *column, size_t entry, size_t event) {
    return hk_element(column, column->per_event ? event : entry);
}

static bool is_kept(const hk_job *job, size_t entry, size_t event) {
    for (const hk_column *mask = job->masks; mask < job->masks + job->n_masks; mask++)
        if (!hk_read_integer(element(mask, entry, event), mask->type))
            return false;
    return true;
}

/* The index in storage. */
static size_t index_on(const hk_job_axis *axis, const char *at, bool *visible, bool *dropped) {
    const hk_tables *tables = axis->tables;
    size_t n = tables->nbins;
    double x = hk_read_double(at, axis->column.type);
    size_t index = hk_search_edges(tables->f64.edges, n, x);
    if (tables->clamp && !isnan(x))
        index = index < 1 ? 1 : index > n ? n : index;
    *visible &= index >= 1 && index <= n;
    *dropped |= hk_is_dropped(tables, index);
    return index - tables->no_underflow;
}

static double number_in(const hk_column *column, size_t entry, size_t event) {
    return hk_read_double(element(column, entry, event), column->type);
}

static void add(const hk_job *job, void *cell, double w, size_t entry, size_t event) {
    if (job->cell_type == HK_PROFILE_CELL)
        hk_add_to_profile(cell, number_in(&job->value, entry, event), w);
    else if (job->cell_type == HK_EXACT_CELL)
        hk_add_exactly(cell, job->exact, w);
    else
        hk_add(cell, (hk_cell){w, w * w});
}

hk_tally hk_reference_fill(const hk_job *job, const hk_share *share) {
    hk_tally tally = {0};
    for (size_t entry = share->first, event = 0; entry < share->stop; entry++) {
        while (job->offsets.data &&
               hk_integer_at(&job->offsets, event + 1) - job->first_offset <= (int64_t)entry)
            event++;
        if (!is_kept(job, entry, event))
            continue;
        size_t combination = hk_rank(&job->combinations, hk_joint_key(job, entry, event)), cell = 0;
        bool visible = !job->in_flow, dropped = job->dropped;
        for (const hk_job_axis *axis = job->axes + job->n_labels; axis < job->axes + job->n_axes;
             axis++)
            cell += axis->stride *
                    index_on(axis, element(&axis->column, entry, event), &visible, &dropped);
        for (const hk_weight *k = job->weights; k < job->weights + job->n_weights; k++) {
            double w = k->column.data ? number_in(&k->column, entry, event) : k->constant;
            size_t first = hk_first_cell(job, share, (size_t)(k - job->weights), combination);
            if (!dropped)
                add(job, (char *)share->cells + (first + cell) * hk_cell_bytes(job), w, entry,
                    event);
            tally.nfills++;
            tally.nentries += visible;
        }
    }
    return tally;
}
