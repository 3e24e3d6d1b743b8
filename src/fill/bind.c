/* Ties a job to a histogram's axes. Coordinates that are the same for every entry are looked up
 * here, once, and never reach a kernel. */
#include "src/fill/steps.h"

/* The strides within a block, or if `padded` within a GPU's slot, which has all flow bins. */
static void find_strides(const hist_t *h, bool padded, uint32_t *strides) {
    for (size_t a = h->ndim, cells = 1; a-- > 0;) {
        strides[a] = (uint32_t)(padded ? cells : hk_stride(h->storage, a));
        cells *= hk_has_categories(h->axes[a]) ? 1 : h->axes[a]->nbins + 2;
    }
}

/* The index of a coordinate that is the same for every entry. */
static uint32_t fixed_index(const hist_t *h, size_t a, const hist_column *column, bool padded,
                            hk_job *job) {
    const hk_tables *tables = &h->axis_tables[a];
    uint32_t index = hk_index_f64(&tables->f64, hk_read_double(column->data, column->type));
    job->in_flow |= index - 1 >= tables->nbins;
    if (padded)
        return index;
    job->dropped |= hk_is_dropped(tables, index);
    return job->dropped ? 0 : index - tables->no_underflow;
}

void hk_bind_axes(const hist_t *h, const hk_tables *device_tables, const hist_input *input,
                  hk_job *job) {
    uint32_t fixed = 0, strides[HIST_MAX_AXES];
    find_strides(h, device_tables != NULL, strides);
    for (size_t c = 0; c < job->n_labels; c++)
        job->axes[c].stride = job->block_cells;
    for (size_t a = 0, c = job->n_labels; a < h->ndim; a++) {
        if (hk_has_categories(h->axes[a]))
            continue;
        if (hk_is_array(&input->coords[a])) {
            job->axes[c].tables = device_tables ? &device_tables[a] : &h->axis_tables[a];
            job->axes[c++].stride = strides[a];
        } else {
            fixed += fixed_index(h, a, &input->coords[a], device_tables != NULL, job) * strides[a];
        }
    }
    job->in_block = fixed;
    if (!job->combinations.n) /* every entry is masked */
        job->stop = job->stop_event = 0;
}
