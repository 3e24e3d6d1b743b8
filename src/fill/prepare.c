/* All that a fill does before it adds. */
#include "src/fill/fill.h"

static hist_status read_request(hk_request *r, hk_job *job, const hist_input *inputs, size_t i) {
    const void *theirs = (const char *)inputs + i * inputs->size;
    HK_TRY(hk_read_sized(hist_input, &r->input, theirs));
    if (r->input.n_weights > HIST_MAX_WEIGHTS)
        return hk_fail(HIST_ERROR_VALUE, "%zu weight columns are past the limit of %d",
                       r->input.n_weights, HIST_MAX_WEIGHTS);
    if (r->input.n_regions > HIST_MAX_REGIONS)
        return hk_fail(HIST_ERROR_VALUE, "%zu regions are past the limit of %d", r->input.n_regions,
                       HIST_MAX_REGIONS);
    job->regions = r->input.n_regions ? hk_alloc(r->input.n_regions, sizeof *job->regions) : NULL;
    job->weights = r->input.n_weights > 1 ? hk_alloc(r->input.n_weights, sizeof *job->weights)
                                          : &r->only_weight;
    if (!job->weights || (r->input.n_regions && !job->regions))
        return HIST_ERROR_MEMORY;
    const hist_t *h = r->target->h;
    HK_TRY(hk_check_whole(h));
    job->cell_type = hk_cell_type_of(h);
    return hk_read_input(h, &r->input, job);
}

static hist_status inspect_request(hk_fill *fill, size_t i) {
    hk_request *r = &fill->requests[i];
    HK_TRY(hk_check_offsets(&fill->call, &fill->jobs[i]));
    return hk_find_reach(&fill->call, r->target->h, &r->input, &fill->jobs[i], &r->reach);
}

hist_status hk_prepare_fill(hk_fill *fill, const hist_input *inputs) {
    for (size_t i = 0; i < fill->n; i++)
        HK_TRY(hk_in_fill(fill, i, read_request(&fill->requests[i], &fill->jobs[i], inputs, i)));
    HK_TRY(hk_begin(&fill->call, fill->jobs, fill->n));
    for (size_t i = 0; i < fill->n; i++)
        HK_TRY(hk_in_fill(fill, i, inspect_request(fill, i)));
    return fill->call.on_gpu ? hk_reserve_on_gpu(fill) : hk_reserve_on_cpu(fill);
}

void hk_free_fill(hk_fill *fill) {
    hk_end(&fill->call);
    hk_cpu_free(fill->work);
    for (size_t i = 0; i < fill->n; i++) {
        hk_free_reach(&fill->requests[i].reach);
        free(fill->jobs[i].regions);
        if (fill->jobs[i].weights != &fill->requests[i].only_weight)
            free(fill->jobs[i].weights);
    }
}
