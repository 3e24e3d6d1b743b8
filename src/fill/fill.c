/* The one fill behind all the others: any number of histograms, all or none. */
#include "src/fill/fill.h"

static int by_address(const void *a, const void *b) {
    uintptr_t left = (uintptr_t)((const hk_target *)a)->h,
              right = (uintptr_t)((const hk_target *)b)->h;
    return (left > right) - (left < right);
}

static void lock_targets(hk_fill *fill, hist_t *const *hists) {
    for (size_t i = 0; i < fill->n; i++)
        fill->targets[i].h = hists[i];
    qsort(fill->targets, fill->n, sizeof *fill->targets, by_address);
    for (size_t i = 0; i < fill->n; i++)
        if (i == 0 || fill->targets[i].h != fill->targets[fill->n_targets - 1].h) {
            hist_t *h = fill->targets[i].h;
            hk_lock(h);
            fill->targets[fill->n_targets++] = (hk_target){h, .before = hk_growth_of(h)};
        }
    for (size_t i = 0; i < fill->n; i++)
        fill->requests[i].target = bsearch(&(hk_target){.h = hists[i]}, fill->targets,
                                           fill->n_targets, sizeof *fill->targets, by_address);
}

static void unlock_targets(hk_fill *fill, hist_status status) {
    for (hk_target *t = fill->targets; t < fill->targets + fill->n_targets; t++) {
        if (status && fill->started)
            t->h->lost = true;
        else if (status)
            hk_shrink_to(t->h, &t->before);
        t->h->revision++;
        hk_unlock(t->h);
    }
}

static hist_status prepare_and_run(hk_fill *fill, hist_t *const *hists, const hist_input *inputs) {
    lock_targets(fill, hists);
    hist_status status = hk_prepare_fill(fill, inputs);
    if (!status && fill->call.on_gpu)
        status = hk_run_on_gpu(fill);
    else if (!status)
        hk_run_on_cpu(fill);
    hk_free_fill(fill);
    unlock_targets(fill, status);
    return status;
}

hist_status hist_fill_many(hist_t *const *hists, const hist_input *inputs, size_t n,
                           const hist_fill_options *options) {
    hk_fill fill = {.n = n};
    HK_TRY(hk_read_options(&fill.call, options));
    if (!n)
        return HIST_OK;
    HK_TRY(hk_given(hists));
    HK_TRY(hk_given(inputs));
    for (size_t i = 0; i < n; i++)
        if (!hists[i])
            return hk_in_fill(&fill, i, hk_fail(HIST_ERROR_VALUE, "the histogram is NULL"));
    fill.requests = hk_alloc(n, sizeof *fill.requests);
    fill.jobs = hk_alloc(n, sizeof *fill.jobs);
    fill.targets = hk_alloc(n, sizeof *fill.targets);
    hist_status status = fill.requests && fill.jobs && fill.targets
                             ? prepare_and_run(&fill, hists, inputs)
                             : HIST_ERROR_MEMORY;
    free(fill.requests);
    free(fill.jobs);
    free(fill.targets);
    return status;
}
