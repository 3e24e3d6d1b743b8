/* Makes a hist_binned_t. That is done once for thousands of sums, so it runs on the CPU alone, from
 * copies of any device columns. */
#include "kernels/span.h"
#include "src/binned/binned.h"
#include "src/fill/admit.h"
#include "src/storage/dense.h"
#include "src/tables.h"

typedef struct request {
    hist_t *h; /* locked */
    hist_input input;
    hk_call call;
    hk_job job;
    hk_weight no_weight;
    uint32_t fixed; /* what the labels that are per call add to every cell */
    /* To free: two tables for each column of labels, and the host copies of device columns. */
    uint32_t *label_bins[HIST_MAX_AXES];
    const void *rank_tables[HIST_MAX_AXES];
    char *copies[HIST_MAX_AXES + HIST_MAX_MASKS + 1];
    size_t n_copies;
} request;

static hist_status check_request(request *r) {
    HK_TRY(hk_check_counts(r->h, "prebin"));
    if (hk_is_exact(r->h))
        return hk_fail(HIST_ERROR_TYPE, "prebin rounds its sums, so it refuses an exact histogram: "
                                        "use a plain one with the same axes");
    if (r->input.n_regions)
        return hk_fail(HIST_ERROR_VALUE,
                       "prebin takes no regions (Masks): prebin each with its own mask");
    if (r->input.n_weights || r->input.factor)
        return hk_fail(HIST_ERROR_VALUE, "prebin takes no weights: give them to each sum");
    r->job.weights = &r->no_weight;
    HK_TRY(hk_read_input(r->h, &r->input, &r->job));
    if (r->job.stop > UINT32_MAX)
        return hk_fail(HIST_ERROR_VALUE, "%zu entries are past prebin's limit of 2^32 - 1",
                       r->job.stop);
    return HIST_OK;
}

static hist_status copy_to_host(request *r, hk_column *column) {
    const hk_job *job = &r->job;
    size_t n = column == &job->offsets ? job->stop_event + 1
               : column->per_event     ? job->stop_event
                                       : job->stop;
    hk_span span = hk_span_of(column, n);
    char *copy = r->copies[r->n_copies++] = hk_alloc(span.bytes, 1);
    if (!copy)
        return HIST_ERROR_MEMORY;
    HK_TRY(hk_from_gpu(hk_gpu_download(&r->call.scope, copy, span.start, span.bytes)));
    column->data = copy + (column->data - span.start);
    column->place = HK_PAGEABLE;
    return HIST_OK;
}

static hist_status read_columns(request *r) {
    HK_TRY(check_request(r));
    HK_TRY(hk_begin(&r->call, &r->job, 1));
    for (size_t i = 0; i < hk_count_columns(&r->job); i++) {
        hk_column *column = hk_nth_column(&r->job, i);
        if (column->place == HK_ON_DEVICE && column->type != HIST_STRING)
            HK_TRY(copy_to_host(r, column));
    }
    return hk_check_offsets(&r->call, &r->job);
}

/* The axis may gain categories here, which the caller takes back. */
static hist_status bind_labels(request *r, size_t a, size_t *c, uint32_t stride) {
    const hk_source s = {r->h, a, &r->input.coords[a], hk_dictionary_of(&r->input, a)};
    size_t known = r->h->axes[a]->nbins;
    uint32_t bin = 0;
    if (hk_is_array(s.column)) {
        HK_TRY(hk_admit_column(&r->call, &s, &r->job, *c, &r->rank_tables[*c], &r->label_bins[*c]));
        r->job.axes[(*c)++].stride = stride;
    } else {
        HK_TRY(hk_admit_listed(&s, 0, &bin));
    }
    r->fixed += bin * stride;
    const hist_axis_t *axis = r->h->axes[a];
    if (axis->nbins > known)
        return hk_fail(HIST_ERROR_NO_NAME,
                       "%s has no category %s, and prebin adds none: list it when making the axis",
                       hk_axis_tag(axis, a).text,
                       hk_category_tag(hk_category_at(axis, known)).text);
    return HIST_OK;
}

/* A number that is per call becomes one more column, of stride 0. */
static void bind_numbers(request *r, size_t a, size_t *c, uint32_t stride) {
    const hist_column *column = &r->input.coords[a];
    hk_job_axis *axis = &r->job.axes[hk_is_array(column) ? (*c)++ : r->job.n_axes++];
    if (!hk_is_array(column))
        axis->column = hk_column_of(column);
    axis->tables = &r->h->axis_tables[a];
    axis->stride = stride;
}

static hist_status bind_axes(request *r, const hk_dense *all) {
    HK_TRY(hk_make_tables(r->h));
    size_t labels = 0, numbers = r->job.n_labels;
    for (size_t a = 0; a < r->h->ndim; a++)
        if (hk_has_categories(r->h->axes[a]))
            HK_TRY(bind_labels(r, a, &labels, (uint32_t)all->stride[a]));
        else
            bind_numbers(r, a, &numbers, (uint32_t)all->stride[a]);
    return HIST_OK;
}

static void number_visible_cells(const hist_t *h, hist_binned_t *binned) {
    size_t index[HIST_MAX_AXES] = {0};
    for (size_t cell = 0; cell < binned->entries.n_cells; cell++) {
        bool in_flow = false;
        for (size_t a = 0; a < h->ndim; a++)
            in_flow |= hk_is_flow(h->axes[a], index[a]);
        binned->entries.visible[cell] = in_flow ? HK_NOWHERE : (uint32_t)binned->n_visible++;
        for (size_t a = h->ndim; a > 0 && ++index[a - 1] == hk_axis_extent(h->axes[a - 1]); a--)
            index[a - 1] = 0;
    }
}

static hist_status find_cells(request *r, hist_binned_t *binned) {
    const hk_box box = hk_box_of(r->h, HIST_FLOW);
    const hk_dense all = hk_dense_over(r->h, &box, false);
    HK_TRY(hk_check_dense(r->h, &box));
    HK_TRY(read_columns(r));
    HK_TRY(bind_axes(r, &all));
    hk_binned *b = &binned->entries;
    *b = (hk_binned){r->job.stop, .n_cells = hk_box_size(r->h, &box)};
    b->cells = hk_alloc(b->n_entries, sizeof *b->cells);
    b->events = r->input.offsets ? hk_alloc(b->n_entries, sizeof *b->events) : NULL;
    b->starts = hk_alloc(b->n_cells + 2, sizeof *b->starts);
    b->visible = hk_alloc(b->n_cells, sizeof *b->visible);
    if (!b->cells || (r->input.offsets && !b->events) || !b->starts || !b->visible)
        return HIST_ERROR_MEMORY;
    binned->n_events = r->job.stop_event;
    number_visible_cells(r->h, binned);
    hk_find_cells(b, &r->job, r->label_bins, r->fixed, r->call.options.threads);
    hk_count_cells(b, 0, b->n_entries, b->starts);
    return HIST_OK;
}

static void free_request(request *r) {
    for (size_t c = 0; c < HIST_MAX_AXES; c++) {
        free(r->label_bins[c]);
        free((void *)r->rank_tables[c]);
    }
    for (size_t i = 0; i < r->n_copies; i++)
        free(r->copies[i]);
}

hist_binned_t *hist_prebin(const hist_t *h, const hist_input *input,
                           const hist_fill_options *options) {
    request r = {.h = (hist_t *)h};
    if (hk_given(h) || hk_given(input) || hk_read_options(&r.call, options) ||
        hk_read_sized(hist_input, &r.input, input))
        return NULL;
    hist_binned_t *binned = hk_alloc(1, sizeof *binned);
    if (!binned)
        return NULL;
    hk_lock(h);
    const hk_growth before = hk_growth_of(h);
    hist_status status = find_cells(&r, binned);
    hk_shrink_to(r.h, &before);
    hk_unlock(h);
    free_request(&r);
    if (!status && r.call.on_gpu) {
        binned->device = HIST_CUDA(r.call.scope.device);
        status = hk_from_gpu(hk_gpu_prebin(&r.call.scope, &binned->entries, &binned->gpu));
    }
    hk_end(&r.call);
    if (!status)
        return binned;
    hist_binned_free(binned);
    return NULL;
}

void hist_binned_free(hist_binned_t *binned) {
    if (!binned)
        return;
    hk_gpu_scope scope;
    if (binned->gpu && !hk_gpu_enter(&scope, binned->device - HIST_CUDA(0), NULL)) {
        hk_gpu_free_binned(binned->gpu);
        hk_gpu_leave(&scope);
    }
    free(binned->entries.cells);
    free(binned->entries.events);
    free(binned->entries.starts);
    free(binned->entries.visible);
    free(binned);
}
