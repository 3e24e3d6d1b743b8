/* Summing weights over a hist_binned_t, and reading its order. */
#include "kernels/span.h"
#include "src/binned/binned.h"
#include "src/fill/steps.h"

int hist_binned_device(const hist_binned_t *binned) {
    return binned ? binned->device : HIST_CPU;
}

size_t hist_binned_count(const hist_binned_t *binned) {
    return binned ? binned->entries.starts[binned->entries.n_cells] : 0;
}

hist_status hist_binned_get_order(const hist_binned_t *binned, int64_t *order, size_t n) {
    if (hk_given(binned) || (n && hk_given(order)))
        return HIST_ERROR_VALUE;
    if (n != hist_binned_count(binned))
        return hk_fail(HIST_ERROR_VALUE, "%zu entries count, not %zu", hist_binned_count(binned),
                       n);
    const hk_binned *b = &binned->entries;
    uint32_t *starts = hk_alloc(b->n_cells + 2 + n, sizeof *starts);
    if (!starts)
        return HIST_ERROR_MEMORY;
    uint32_t *sorted = starts + b->n_cells + 2;
    hk_sort_entries(b, 0, b->n_entries, starts, sorted);
    for (size_t i = 0; i < n; i++)
        order[i] = sorted[i];
    free(starts);
    return HIST_OK;
}

static hist_status check_length(const hist_binned_t *binned, const hist_column *weight,
                                bool ordered) {
    bool per_event = weight->per == HIST_PER_EVENT;
    if (weight->per == HIST_PER_CALL && weight->length == 1)
        return HIST_OK;
    if (!hk_is_array(weight) || (per_event && (ordered || !binned->entries.events)))
        return hk_fail(HIST_ERROR_VALUE, "the weight must be one number, or per entry%s",
                       binned->entries.events && !ordered ? " or event" : "");
    size_t n = ordered     ? hist_binned_count(binned)
               : per_event ? binned->n_events
                           : binned->entries.n_entries;
    if (weight->length != n)
        return hk_fail(HIST_ERROR_VALUE, "the weight has %zu values, but there are %zu %s",
                       weight->length, n,
                       ordered     ? "entries in the order"
                       : per_event ? "events"
                                   : "entries");
    return HIST_OK;
}

static hist_status read_weight(const hist_binned_t *binned, const hist_column *weight,
                               hk_reweighting *r) {
    if (!hk_is_number(weight->type))
        return hk_fail(HIST_ERROR_TYPE, "the weight must hold numbers");
    HK_TRY(check_length(binned, weight, r->ordered));
    if (!weight->length)
        return HIST_OK;
    HK_TRY(hk_given(weight->data));
    if (hk_is_array(weight))
        r->weight = hk_column_of(weight);
    else
        r->constant = hk_read_double(weight->data, weight->type);
    return HIST_OK;
}

static bool overlap(hk_span a, hk_span b) {
    return (uintptr_t)a.start < (uintptr_t)b.start + b.bytes &&
           (uintptr_t)b.start < (uintptr_t)a.start + a.bytes;
}

static hist_status check_output(const hist_binned_t *binned, const hk_reweighting *r, size_t n,
                                size_t n_weights) {
    size_t size = r->flow ? binned->entries.n_cells : binned->n_visible;
    if (n != size)
        return hk_fail(HIST_ERROR_VALUE, "there are %zu bins %s flow, but room for %zu sums", size,
                       r->flow ? "with" : "without", n);
    if (n && (hk_given(r->sumw) || hk_given(r->sumw2)))
        return HIST_ERROR_VALUE;
    const hk_span sumw = {(const char *)r->sumw, n * sizeof(double)};
    const hk_span sumw2 = {(const char *)r->sumw2, sumw.bytes};
    const hk_span weights = hk_span_of(&r->weight, r->weight.data ? n_weights : 0);
    if (overlap(sumw, sumw2) || overlap(sumw, weights) || overlap(sumw2, weights))
        return hk_fail(HIST_ERROR_VALUE,
                       "the arrays for the sums overlap each other or the weight");
    return HIST_OK;
}

static hist_status sum_on_gpu(const hist_binned_t *binned, const hk_reweighting *r,
                              const hist_fill_options *options) {
    int device = binned->device;
    if (r->weight.data)
        HK_TRY(hk_check_on_device(&r->weight, "the weight", &device));
    HK_TRY(hk_check_on_device(&(hk_column){.data = (char *)r->sumw}, "the output", &device));
    HK_TRY(hk_check_on_device(&(hk_column){.data = (char *)r->sumw2}, "the output", &device));
    hk_gpu_scope scope;
    HK_TRY(hk_enter(&scope, device, options->stream));
    hk_gpu_error error = hk_gpu_reweight(&scope, binned->gpu, r, !(options->flags & HIST_ASYNC));
    hk_gpu_leave(&scope);
    return hk_from_gpu(error);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): they are written through `r` */
hist_status hist_binned_sum(const hist_binned_t *binned, const hist_column *weight, double *counts,
                            double *sumw2, size_t n, unsigned flags,
                            const hist_fill_options *options) {
    hk_call call;
    HK_TRY(hk_given(binned));
    HK_TRY(hk_check_flags(flags, HIST_FLOW | HIST_ORDERED));
    HK_TRY(hk_read_options(&call, options));
    hk_reweighting r = {.constant = 1, flags & HIST_ORDERED, flags & HIST_FLOW, counts, sumw2};
    if (weight)
        HK_TRY(read_weight(binned, weight, &r));
    HK_TRY(check_output(binned, &r, n, weight ? weight->length : 0));
    if (!n)
        return HIST_OK;
    if (binned->gpu)
        return sum_on_gpu(binned, &r, &call.options);
    if (!hk_cpu_reweight(&binned->entries, &r, call.options.threads))
        return hk_fail(HIST_ERROR_MEMORY, "out of memory for the sums of %zu bins", n);
    return HIST_OK;
}

hist_status hist_binned_wait(const hist_binned_t *binned) {
    HK_TRY(hk_given(binned));
    if (!binned->gpu)
        return HIST_OK;
    hk_gpu_scope scope;
    HK_TRY(hk_enter(&scope, binned->device, NULL));
    hk_gpu_error error = hk_gpu_wait_for_binned(binned->gpu);
    hk_gpu_leave(&scope);
    return hk_from_gpu(error);
}
