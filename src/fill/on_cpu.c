/* A fill on the CPU. */
#include "src/fill/fill.h"
#include "src/storage/exact.h"
#include "src/tables.h"

/* Points the job at its cells. All jobs must have made their blocks first, since making one may
 * move the others. It turns the numbers in reach->blocks into offsets, in cells. */
static hist_status bind(hist_t *h, const hist_input *input, hk_job *job, hk_reach *reach) {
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
    hk_bind_axes(h, NULL, input, job);
    return HIST_OK;
}

static bool have_same_weights(const hk_job *a, const hk_job *b) {
    return a->stop == b->stop && a->stop_event == b->stop_event && hk_share_weights(a, b);
}

/* Before any job is bound, since this may move a histogram's cells. */
static hist_status widen_exact_cells(hk_fill *fill) {
    const hk_job *searched = NULL;
    hk_weight_range weights;
    for (size_t i = 0; i < fill->n; i++) {
        const hk_job *job = &fill->jobs[i];
        if (job->cell_type != HK_EXACT_CELL)
            continue;
        if (!searched || !have_same_weights(searched, job))
            weights = hk_cpu_weight_range(searched = job, fill->call.options.threads);
        hk_exact_range range = {0};
        hk_cover_weights(&range, weights.least, weights.most, job->stop * hk_count_layers(job));
        HK_TRY(hk_widen(fill->requests[i].target->h->storage, &range));
    }
    return HIST_OK;
}

hist_status hk_reserve_on_cpu(hk_fill *fill) {
    const char *name = getenv("HISTKIT_CPU");
    const struct hk_path *path = hk_cpu_path(name);
    if (!path)
        return hk_fail(HIST_ERROR_VALUE,
                       "HISTKIT_CPU is \"%s\", which is not a path that this CPU can run "
                       "(they are avx512, avx2, portable and reference)",
                       name);
    HK_TRY(widen_exact_cells(fill));
    for (size_t i = 0; i < fill->n; i++) {
        hk_request *r = &fill->requests[i];
        HK_TRY(bind(r->target->h, &r->input, &fill->jobs[i], &r->reach));
        fill->jobs[i].tally = &r->tally;
    }
    fill->work = hk_cpu_prepare(fill->jobs, fill->n, path, fill->call.options.threads);
    return fill->work ? HIST_OK : hk_fail(HIST_ERROR_MEMORY, "out of memory for private bins");
}

void hk_run_on_cpu(hk_fill *fill) {
    hk_cpu_run(fill->work);
    for (const hk_request *r = fill->requests; r < fill->requests + fill->n; r++) {
        r->target->h->nentries += r->tally.nentries;
        r->target->h->nfills += r->tally.nfills;
    }
}
