/* The one fill behind all the others: any number of histograms, all or none. */
#include <stdlib.h>

#include "histkit/fill.h"
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/weight_range.h"
#include "src/fill/steps.h"
#include "src/storage/exact.h"

/* One of the distinct histograms in a call. */
typedef struct target {
    hist_t *h;
    hk_growth before;
    hk_gpu_sums *sums;
} target;

typedef struct request {
    hist_input input;
    target *target;
    hk_weight only_weight; /* spares the usual fill an allocation */
    hk_reach reach;
    hk_cpu_plan plan;
} request;

typedef struct batch {
    hk_call call;
    size_t n, n_targets;
    request *requests;
    hk_job *jobs;
    target *targets; /* in address order, which is the order of locking */
    bool started;    /* bins may have changed */
} batch;

static int by_address(const void *a, const void *b) {
    uintptr_t left = (uintptr_t)((const target *)a)->h, right = (uintptr_t)((const target *)b)->h;
    return (left > right) - (left < right);
}

static void lock_targets(batch *b, hist_t *const *hists) {
    for (size_t i = 0; i < b->n; i++)
        b->targets[i].h = hists[i];
    qsort(b->targets, b->n, sizeof *b->targets, by_address);
    for (size_t i = 0; i < b->n; i++)
        if (i == 0 || b->targets[i].h != b->targets[b->n_targets - 1].h) {
            hist_t *h = b->targets[i].h;
            hk_lock(h);
            b->targets[b->n_targets++] = (target){h, .before = hk_growth_of(h)};
        }
    for (size_t i = 0; i < b->n; i++)
        b->requests[i].target = bsearch(&(target){.h = hists[i]}, b->targets, b->n_targets,
                                        sizeof *b->targets, by_address);
}

static void unlock_targets(batch *b, hist_status status) {
    for (target *t = b->targets; t < b->targets + b->n_targets; t++) {
        if (status && b->started)
            t->h->lost = true;
        else if (status)
            hk_shrink_to(t->h, &t->before);
        t->h->revision++;
        hk_unlock(t->h);
    }
}

static hist_status read_request(request *r, hk_job *job, const hist_input *inputs, size_t i) {
    const void *theirs = (const char *)inputs + i * inputs->size;
    HK_TRY(hk_read_sized(hist_input, &r->input, theirs));
    if (r->input.n_weights > HIST_MAX_WEIGHTS)
        return hk_fail(HIST_ERROR_VALUE, "%zu weight columns are past the limit of %d",
                       r->input.n_weights, HIST_MAX_WEIGHTS);
    if (r->input.n_regions > HIST_MAX_REGIONS)
        return hk_fail(HIST_ERROR_VALUE, "%zu regions are past the limit of %d", r->input.n_regions,
                       HIST_MAX_REGIONS);
    if (r->input.n_regions || r->input.factor)
        return hk_fail(HIST_ERROR_VALUE, "no kernel takes regions or a factor yet");
    job->regions = r->input.n_regions ? hk_alloc(r->input.n_regions, sizeof *job->regions) : NULL;
    job->weights = r->input.n_weights > 1 ? hk_alloc(r->input.n_weights, sizeof *job->weights)
                                          : &r->only_weight;
    if (!job->weights || (r->input.n_regions && !job->regions))
        return HIST_ERROR_MEMORY;
    const hist_t *h = r->target->h;
    HK_TRY(hk_check_whole(h));
    job->cell_type = hk_is_profile(h) ? HK_PROFILE_CELL
                     : hk_is_exact(h) ? HK_EXACT_CELL
                                      : HK_SUMS_CELL;
    return hk_read_input(h, &r->input, job);
}

static hist_status inspect_request(batch *b, size_t i) {
    request *r = &b->requests[i];
    HK_TRY(hk_check_offsets(&b->call, &b->jobs[i]));
    return hk_find_reach(&b->call, r->target->h, &r->input, &b->jobs[i], &r->reach);
}

/* Says which of several fills failed. */
static hist_status in_fill(const batch *b, size_t i, hist_status status) {
    return status && b->n > 1 ? hk_fail(status, "fill %zu: %s", i, hist_last_error()) : status;
}

static hist_status prepare(batch *b, const hist_input *inputs) {
    for (size_t i = 0; i < b->n; i++)
        HK_TRY(in_fill(b, i, read_request(&b->requests[i], &b->jobs[i], inputs, i)));
    HK_TRY(hk_begin(&b->call, b->jobs, b->n));
    for (size_t i = 0; i < b->n; i++)
        HK_TRY(in_fill(b, i, inspect_request(b, i)));
    return HIST_OK;
}

static hist_status bind_on_gpu(batch *b) {
    const hk_gpu_scope *scope = &b->call.scope;
    for (target *t = b->targets; t < b->targets + b->n_targets; t++)
        HK_TRY(hk_start_slots(t->h, scope, &t->sums));
    for (size_t i = 0; i < b->n; i++) {
        request *r = &b->requests[i];
        b->jobs[i].block_cells = (uint32_t)r->target->sums->block_cells;
        HK_TRY(hk_plan_slots(r->target->h, r->target->sums, &b->jobs[i], &r->reach));
    }
    for (size_t i = 0; i < b->n; i++) {
        const request *r = &b->requests[i];
        HK_TRY(hk_bind_on_gpu(r->target->h, scope, r->target->sums, &r->input, &b->jobs[i],
                              &r->reach));
    }
    return HIST_OK;
}

/* Before any job is bound, since this may move a histogram's cells. */
static hist_status widen_exact_cells(batch *b) {
    for (size_t i = 0; i < b->n; i++) {
        const hk_job *job = &b->jobs[i];
        if (job->cell_type != HK_EXACT_CELL)
            continue;
        hk_weight_range weights = hk_cpu_weight_range(job, b->call.options.threads);
        hk_exact_range range = {0};
        hk_cover_weights(&range, weights.least, weights.most, job->stop * job->n_weights);
        HK_TRY(hk_widen(b->requests[i].target->h->storage, &range));
    }
    return HIST_OK;
}

static hist_status run_on_cpu(batch *b) {
    const char *name = getenv("HISTKIT_CPU");
    const struct hk_path *path = hk_cpu_path(name);
    if (!path)
        return hk_fail(HIST_ERROR_VALUE,
                       "HISTKIT_CPU is \"%s\", which is not a path that this CPU can run "
                       "(they are avx512, avx2, portable and reference)",
                       name);
    HK_TRY(widen_exact_cells(b));
    size_t size = 0;
    for (size_t i = 0; i < b->n; i++) {
        request *r = &b->requests[i];
        HK_TRY(hk_bind_on_cpu(r->target->h, &r->input, &b->jobs[i], &r->reach));
        hk_cpu_plan *plan = &r->plan;
        *plan = hk_cpu_plan_for(&b->jobs[i], path, b->call.options.threads);
        size = plan->scratch_size > size ? plan->scratch_size : size;
    }
    /* Each thread clears its own part, which also puts the pages near it. */
    void *scratch = size ? malloc(size) : NULL;
    if (size && !scratch)
        return hk_fail(HIST_ERROR_MEMORY, "out of memory for %zu bytes of private bins", size);
    for (size_t i = 0; i < b->n; i++) {
        hk_tally tally = {0};
        b->jobs[i].tally = &tally;
        hk_cpu_fill(&b->jobs[i], &b->requests[i].plan, scratch);
        b->jobs[i].tally = NULL;
        b->requests[i].target->h->nentries += tally.nentries;
        b->requests[i].target->h->nfills += tally.nfills;
    }
    free(scratch);
    return HIST_OK;
}

static hist_status run_on_gpu(batch *b) {
    const hk_gpu_scope *scope = &b->call.scope;
    bool async = b->call.options.flags & HIST_ASYNC;
    HK_TRY(bind_on_gpu(b));
    HK_TRY(hk_from_gpu(hk_gpu_fill(scope, b->jobs, b->n, b->call.options.threads, &b->started)));
    for (size_t i = 0; i < b->n_targets; i++) {
        hk_gpu_sums *sums = b->targets[i].sums;
        sums->n_slots = sums->n_planned;
        sums->filled = true;
        if (async)
            HK_TRY(hk_from_gpu(hk_sums_mark_queued(scope, sums)));
    }
    return async ? HIST_OK : hk_from_gpu(hk_gpu_wait(scope));
}

static hist_status fill(batch *b, hist_t *const *hists, const hist_input *inputs) {
    lock_targets(b, hists);
    hist_status status = prepare(b, inputs);
    if (!status)
        status = b->call.on_gpu ? run_on_gpu(b) : run_on_cpu(b);
    hk_end(&b->call);
    unlock_targets(b, status);
    for (size_t i = 0; i < b->n; i++) {
        hk_free_reach(&b->requests[i].reach);
        free(b->jobs[i].regions);
        if (b->jobs[i].weights != &b->requests[i].only_weight)
            free(b->jobs[i].weights);
    }
    return status;
}

static hist_status fill_one(batch *b, hist_t *const *hists, const hist_input *inputs) {
    request only_request = {0};
    hk_job only_job = {0};
    target only_target = {0};
    batch one = {b->call, 1, .requests = &only_request, .jobs = &only_job, .targets = &only_target};
    return fill(&one, hists, inputs);
}

static hist_status fill_several(batch *b, hist_t *const *hists, const hist_input *inputs) {
    b->requests = hk_alloc(b->n, sizeof *b->requests);
    b->jobs = hk_alloc(b->n, sizeof *b->jobs);
    b->targets = hk_alloc(b->n, sizeof *b->targets);
    hist_status status =
        b->requests && b->jobs && b->targets ? fill(b, hists, inputs) : HIST_ERROR_MEMORY;
    free(b->requests);
    free(b->jobs);
    free(b->targets);
    return status;
}

hist_status hist_fill_many(hist_t *const *hists, const hist_input *inputs, size_t n,
                           const hist_fill_options *options) {
    batch b = {.n = n};
    HK_TRY(hk_read_options(&b.call, options));
    if (!n)
        return HIST_OK;
    HK_TRY(hk_given(hists));
    HK_TRY(hk_given(inputs));
    for (size_t i = 0; i < n; i++)
        if (!hists[i])
            return in_fill(&b, i, hk_fail(HIST_ERROR_VALUE, "the histogram is NULL"));
    return n == 1 ? fill_one(&b, hists, inputs) : fill_several(&b, hists, inputs);
}
