/* Ties a job to a histogram's storage. Coordinates that are the same for every entry are looked up
 * here, once, and never reach a kernel. */
#include "src/fill/steps.h"
#include "src/fill/tables.h"

static uint32_t fixed_index(const hist_t *h, size_t a, const hist_column *column, size_t weight,
                            hk_job *job) {
    const hist_axis_t *axis = h->axes[a];
    if (axis->kind != HIST_AXIS_EDGES) {
        size_t i = column->per == HIST_PER_WEIGHT ? weight : 0;
        return (uint32_t)hk_category_find(axis, hk_category_in(column, i));
    }
    uint32_t index =
        hk_index_f64(&h->axis_tables[a].f64, hk_read_double(column->data, column->type));
    job->in_flow |= index - 1 >= axis->nbins;
    return index;
}

hist_status hk_bind(const hk_call *call, hist_t *h, const hist_input *input, hk_job *job) {
    HK_TRY(hk_make_tables(h));
    const hk_tables *axis_tables = h->axis_tables;
    job->cells = h->cells;
    job->n_cells = h->n_cells;
    if (call->on_gpu) {
        hk_gpu_sums *sums;
        HK_TRY(hk_sums_on(h, &call->scope, &sums));
        axis_tables = sums->axis_tables;
        job->cells = sums->cells;
        job->tally = sums->tally;
    }
    if (!h->n_cells)
        job->stop = job->stop_event =
            0; /* a category axis is still empty, so every entry was masked */
    uint32_t stride = 1;
    for (size_t a = h->ndim, job_axis = job->n_axes; a-- > 0;) {
        const hist_column *column = &input->coords[a];
        if (hk_is_array(column)) {
            job->axes[--job_axis].tables = &axis_tables[a];
            job->axes[job_axis].stride = stride;
        } else {
            for (size_t k = 0; k < job->n_weights; k++)
                job->weights[k].cell += stride * fixed_index(h, a, column, k, job);
        }
        stride *= (uint32_t)hk_axis_extent(h->axes[a]);
    }
    return HIST_OK;
}
