/* Ties a job to a histogram's cells. Coordinates that are the same for every entry are looked up
 * here, once, and never reach a kernel. */
#include "histkit/fill.h"
#include "src/fill/steps.h"
#include "src/fill/tables.h"

hist_status hk_check_reach(size_t n_blocks, size_t block_cells) {
    if (n_blocks * block_cells > HK_MOST_REACHED)
        return hk_fail(HIST_ERROR_VALUE,
                       "the fill spans %zu bins, past the limit of 2^31 for one "
                       "fill: fill fewer categories at a time",
                       n_blocks * block_cells);
    return HIST_OK;
}

size_t hk_padded_strides(const hist_t *h, uint32_t *strides) {
    size_t cells = 1;
    for (size_t a = h->ndim; a-- > 0;) {
        strides[a] = hk_has_categories(h->axes[a]) ? 0 : (uint32_t)cells;
        cells *= hk_has_categories(h->axes[a]) ? 1 : h->axes[a]->nbins + 2;
    }
    return cells;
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

/* With `sums`, for a GPU. */
static void bind_axes(const hist_t *h, const hk_gpu_sums *sums, const hist_input *input,
                      hk_job *job) {
    uint32_t fixed = 0, strides[HIST_MAX_AXES];
    for (size_t a = 0; a < h->ndim; a++)
        strides[a] = (uint32_t)hk_stride(h->storage, a);
    if (sums)
        hk_padded_strides(h, strides);
    for (size_t c = 0; c < job->n_labels; c++)
        job->axes[c].stride = job->block_cells;
    for (size_t a = 0, c = job->n_labels; a < h->ndim; a++) {
        if (hk_has_categories(h->axes[a]))
            continue;
        if (hk_is_array(&input->coords[a])) {
            job->axes[c].tables = sums ? &sums->axis_tables[a] : &h->axis_tables[a];
            job->axes[c++].stride = strides[a];
        } else {
            fixed += fixed_index(h, a, &input->coords[a], sums != NULL, job) * strides[a];
        }
    }
    job->in_block = fixed;
    if (!job->combinations.n) /* every entry is masked */
        job->stop = job->stop_event = 0;
}

hist_status hk_bind_on_cpu(hist_t *h, const hist_input *input, hk_job *job, hk_reach *reach) {
    HK_TRY(hk_make_tables(h));
    size_t n = hk_count_layers(job) * job->combinations.n;
    uint32_t *blocks = reach->blocks, lowest = n ? *blocks : 0, highest = lowest;
    for (size_t i = 1; i < n; i++) {
        lowest = blocks[i] < lowest ? blocks[i] : lowest;
        highest = blocks[i] > highest ? blocks[i] : highest;
        if (blocks[i] != blocks[i - 1] + 1)
            job->starts = blocks;
    }
    HK_TRY(hk_check_reach(highest - lowest + 1, job->block_cells));
    job->cells = n ? hk_block_cells(h->storage, lowest) : NULL;
    for (size_t i = 0; i < n; i++)
        blocks[i] = (blocks[i] - lowest) * job->block_cells;
    job->exact = hk_kind_of(h->storage)->layout;
    bind_axes(h, NULL, input, job);
    return HIST_OK;
}

hist_status hk_bind_on_gpu(const hist_t *h, const hk_gpu_scope *scope, hk_gpu_sums *sums,
                           const hist_input *input, hk_job *job, const hk_reach *reach) {
    HK_TRY(hk_from_gpu(hk_sums_reserve(scope, sums)));
    size_t slot_bytes = sums->block_cells * hk_gpu_cell_size(sums->cell_type, sums->digits);
    job->cells = (hk_cell *)((char *)sums->cells + reach->first_slot * slot_bytes);
    job->tally = sums->tally;
    bind_axes(h, sums, input, job);
    return HIST_OK;
}
