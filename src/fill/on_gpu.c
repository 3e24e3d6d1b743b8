/* A fill on a GPU. */
#include "src/fill/fill.h"
#include "src/tables.h"

static hist_status widen_to(const hk_gpu_scope *scope, const hk_job *job, hk_weight *weights,
                            size_t n, hk_weight_range *range) {
    bool on_device = false;
    hk_job some = *job;
    some.factor = (hk_weight){.constant = 1};
    some.n_weights = 1;
    for (some.weights = weights; some.weights < weights + n; some.weights++) {
        bool there = some.weights->column.place == HK_ON_DEVICE;
        hk_weight_range more = there ? (hk_weight_range){0} : hk_cpu_weight_range(&some, 1);
        if (more.most > 0)
            *range =
                (hk_weight_range){fmin(range->least, more.least), fmax(range->most, more.most)};
        on_device |= there;
    }
    some.weights = weights;
    some.n_weights = n;
    return on_device ? hk_from_gpu(hk_gpu_weight_range(scope, &some, range)) : HIST_OK;
}

static hist_status plan_digits(hk_device_cells *cells, const hk_gpu_scope *scope, hk_job *job) {
    if (hk_has_few_cells(cells)) {
        hk_plan_digits(cells, NULL);
        return HIST_OK;
    }
    hk_weight_range weights = {INFINITY, 0}, factor = weights;
    HK_TRY(widen_to(scope, job, job->weights, job->n_weights, &weights));
    HK_TRY(widen_to(scope, job, &job->factor, 1, &factor));
    hk_plan_digits(cells,
                   &(hk_weight_range){weights.least * factor.least, weights.most * factor.most});
    return HIST_OK;
}

static hist_status send_tables(hk_fill *fill) {
    const hk_gpu_scope aside = hk_gpu_aside(&fill->call.scope);
    hk_copies uploads;
    uploads.n = 0;
    for (hk_target *t = fill->targets; t < fill->targets + fill->n_targets; t++)
        HK_TRY(hk_tables_on(t->h, &aside, &uploads, &t->device_tables));
    return hk_from_gpu(hk_gpu_send(&aside, &uploads));
}

static hist_status plan_slots(hk_fill *fill) {
    const hk_gpu_scope *scope = &fill->call.scope;
    for (hk_target *t = fill->targets; t < fill->targets + fill->n_targets; t++) {
        if (hk_is_cluttered(t->h->storage))
            HK_TRY(hk_fetch(t->h));
        HK_TRY(
            hk_start_plan(t->h->storage, scope, t->h->axis_tables, t->h->ndim, &t->device_cells));
    }
    for (size_t i = 0; i < fill->n; i++) {
        hk_request *r = &fill->requests[i];
        hk_job *job = &fill->jobs[i];
        hk_device_cells *cells = r->target->device_cells;
        job->block_cells = (uint32_t)hk_cells_per_slot(cells);
        HK_TRY(hk_plan_slots(cells, r->reach.blocks, hk_count_layers(job) * job->combinations.n,
                             &r->first_slot));
        if (job->cell_type == HK_EXACT_CELL)
            HK_TRY(plan_digits(cells, scope, job));
    }
    return HIST_OK;
}

static hist_status reserve_slots(hk_fill *fill) {
    hk_copies clears;
    clears.n = 0;
    for (hk_target *t = fill->targets; t < fill->targets + fill->n_targets; t++)
        HK_TRY(hk_reserve_slots(t->device_cells, &fill->call.scope, &clears));
    return hk_from_gpu(hk_gpu_send(&fill->call.scope, &clears));
}

hist_status hk_reserve_on_gpu(hk_fill *fill) {
    hist_status status = send_tables(fill);
    for (size_t i = 0; status && i < fill->n_targets; i++)
        hk_drop_device_tables(fill->targets[i].h);
    HK_TRY(status);
    HK_TRY(plan_slots(fill));
    status = reserve_slots(fill);
    if (status) /* a clear that is still queued must not overtake the next fill */
        hk_gpu_wait(&fill->call.scope);
    HK_TRY(status);
    for (size_t i = 0; i < fill->n; i++) {
        const hk_request *r = &fill->requests[i];
        hk_bind_slots(r->target->device_cells, r->first_slot, &fill->jobs[i]);
        hk_bind_axes(r->target->h, r->target->device_tables, &r->input, &fill->jobs[i]);
    }
    return HIST_OK;
}

hist_status hk_run_on_gpu(hk_fill *fill) {
    const hk_gpu_scope *scope = &fill->call.scope;
    hk_gpu_error error =
        hk_gpu_fill(scope, fill->jobs, fill->n, fill->call.options.threads, &fill->started);
    bool queued = !error && fill->call.options.flags & HIST_ASYNC;
    hk_gpu_error late = queued ? 0 : hk_gpu_wait(scope);
    HK_TRY(hk_from_gpu(error ? error : late));
    for (size_t i = 0; i < fill->n_targets; i++)
        HK_TRY(hk_end_plan(fill->targets[i].device_cells, queued ? scope : NULL));
    return HIST_OK;
}
