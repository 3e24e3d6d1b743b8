/* The one fill behind all the others: any number of histograms, all or none. */
#include <stdlib.h>

#include "kernels/cpu/cpu.h"
#include "src/fill/steps.h"

/* One of the distinct histograms in a call. */
typedef struct target {
    hist_t *h;
    hist_t *before; /* its old bins, if it has grown */
} target;

typedef struct request {
    hist_input input;
    target *target;
    hk_weight only_weight; /* spares the usual fill an allocation */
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
            b->targets[b->n_targets++] = b->targets[i];
            hk_lock(b->targets[i].h);
        }
    for (size_t i = 0; i < b->n; i++)
        b->requests[i].target = bsearch(&(target){.h = hists[i]}, b->targets, b->n_targets,
                                        sizeof *b->targets, by_address);
}

static void unlock_targets(batch *b, hist_status status) {
    for (target *t = b->targets; t < b->targets + b->n_targets; t++) {
        if (status && b->started)
            t->h->lost = true;
        else if (status && t->before)
            hk_swap_bins(t->h, t->before);
        hist_free(t->before);
        t->h->revision++;
        hk_unlock(t->h);
    }
}

static hist_status read_request(request *r, hk_job *job, const hist_input *inputs, size_t i) {
    const void *theirs = (const char *)inputs + i * inputs->size;
    HK_TRY(hk_read_input_struct(&r->input, theirs));
    if (r->input.n_weights > HIST_MAX_WEIGHTS)
        return hk_fail(HIST_ERROR_VALUE, "%zu weight columns are past the limit of %d",
                       r->input.n_weights, HIST_MAX_WEIGHTS);
    job->weights = r->input.n_weights > 1 ? hk_alloc(r->input.n_weights, sizeof *job->weights)
                                          : &r->only_weight;
    if (!job->weights)
        return HIST_ERROR_MEMORY;
    HK_TRY(hk_check_whole(r->target->h));
    return hk_read_input(r->target->h, &r->input, job);
}

static hist_status inspect_request(batch *b, size_t i) {
    request *r = &b->requests[i];
    HK_TRY(hk_check_offsets(&b->call, &b->jobs[i]));
    return hk_admit_categories(&b->call, r->target->h, &r->input, &b->jobs[i], &r->target->before);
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
    /* Only now, because a later request may have grown an earlier one's histogram. */
    for (size_t i = 0; i < b->n; i++)
        HK_TRY(hk_bind(&b->call, b->requests[i].target->h, &b->requests[i].input, &b->jobs[i]));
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
    size_t size = 0;
    for (size_t i = 0; i < b->n; i++) {
        hk_cpu_plan *plan = &b->requests[i].plan;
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
    HK_TRY(hk_from_gpu(hk_gpu_fill(scope, b->jobs, b->n, b->call.options.threads, &b->started)));
    for (size_t i = 0; i < b->n_targets; i++) {
        hk_gpu_sums *sums;
        HK_TRY(hk_sums_on(b->targets[i].h, scope, &sums));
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
    for (size_t i = 0; i < b->n; i++)
        if (b->jobs[i].weights != &b->requests[i].only_weight)
            free(b->jobs[i].weights);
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
    b.requests = hk_alloc(n, sizeof *b.requests);
    b.jobs = hk_alloc(n, sizeof *b.jobs);
    b.targets = hk_alloc(n, sizeof *b.targets);
    hist_status status =
        b.requests && b.jobs && b.targets ? fill(&b, hists, inputs) : HIST_ERROR_MEMORY;
    free(b.requests);
    free(b.jobs);
    free(b.targets);
    return status;
}
