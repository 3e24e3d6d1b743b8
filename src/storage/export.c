/* Copies the cells that one GPU holds to dense arrays there, without the host. */
#include "src/storage/device.h"
#include "src/storage/fields.h"

bool hk_is_only_on(const hk_storage *s, const hk_gpu_scope *scope) {
    for (const hk_device_cells *d = s->devices; d; d = d->next)
        if (d->filled && d->device != scope->device)
            return false;
    return !s->host_used && s->kind.methods == HK_SUMS.methods;
}

static uint32_t start_of(const hk_storage *s, size_t block, const size_t *strides) {
    size_t start = 0;
    for (size_t k = 0; k < s->key_length; k++)
        start += hk_block_key(s, block)[k] * strides[s->key_axes[k]];
    return (uint32_t)start;
}

static hk_gpu_error export_slots(hk_device_cells *d, const hk_gpu_scope *scope, bool flow,
                                 const size_t *strides, hk_export *job) {
    job->n_axes = (uint32_t)d->n_axes;
    for (size_t i = 0; i < d->n_axes; i++) {
        uint32_t extent = d->kept[i].extent;
        job->axes[i] = flow ? d->kept[i] : (hk_window){extent, .first = 1, .n = extent - 2};
        job->axes[i].stride = (uint32_t)strides[d->axes[i]];
    }
    hk_gpu_error error = hk_gpu_follow(scope, &d->mark);
    for (size_t first = 0; !error && first < d->n_slots; first += job->n_blocks) {
        job->cells = (const hk_cell *)(d->memory + HK_CELLS_AT) + first * d->slot_cells;
        job->n_blocks = (uint32_t)MIN(d->n_slots - first, HK_EXPORTED_BLOCKS);
        for (size_t i = 0; i < job->n_blocks; i++)
            job->starts[i] = start_of(d->owner, d->blocks[first + i], strides);
        error = hk_gpu_export(scope, job);
    }
    return error ? error : hk_gpu_set_mark(scope, &d->mark);
}

hist_status hk_export_cells(hk_storage *s, const hk_gpu_scope *scope, bool flow,
                            const size_t *strides, double *counts, double *sumw2, size_t n) {
    hk_device_cells *d = s->devices;
    while (d && !d->n_slots)
        d = d->next;
    /* Without categories or dropped cells, the one slot writes each number exactly once. Otherwise
     * the arrays are cleared and the slots are added to them. */
    hk_export job = {
        .counts = counts, .sumw2 = sumw2, .add = !d || s->key_length || (flow && d->drops)};
    if (job.add && counts)
        HK_TRY(hk_from_gpu(hk_gpu_clear(scope, counts, n * sizeof *counts)));
    if (job.add && sumw2)
        HK_TRY(hk_from_gpu(hk_gpu_clear(scope, sumw2, n * sizeof *sumw2)));
    return d ? hk_from_gpu(export_slots(d, scope, flow, strides, &job)) : HIST_OK;
}
