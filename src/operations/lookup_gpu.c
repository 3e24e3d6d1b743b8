/* The content at given coordinates, on a GPU. Each call uploads the visible bins that the
 * coordinates can reach, with the tables that find them. */
#include <sys/param.h>

#include "histkit/gpu.h"
#include "kernels/cuda/points.h"
#include "kernels/span.h"
#include "src/fill/steps.h"
#include "src/operations/lookup.h"
#include "src/storage/dense.h"

typedef struct request {
    const hist_t *h;
    const hist_column *coords;
    bool clamp;
    hk_call call;
    hk_box box; /* one bin of each axis whose coordinate is per call */
    hk_points points;
    char *tables;                     /* on the host */
    void *uploads[HIST_MAX_AXES + 2]; /* the tables, and the columns from the host */
    size_t n_uploads;
} request;

/* Finds the device and checks the offsets, as for a fill of the columns that are arrays. */
static hist_status begin(request *r, const hist_column *offsets) {
    hk_points *p = &r->points;
    hk_job job = {.stop = p->n};
    bool per_event = false;
    for (size_t a = 0; a < r->h->ndim; a++) {
        if (hk_is_array(&r->coords[a]))
            job.axes[job.n_axes++].column = hk_column_of(&r->coords[a]);
        per_event |= r->coords[a].per == HIST_PER_EVENT;
    }
    if (offsets)
        HK_TRY(hk_read_offsets(offsets, &job));
    if (r->call.options.device == HIST_CPU)
        r->call.options.device = HIST_GPU;
    if (p->n)
        HK_TRY(hk_check_on_device(&(hk_column){.data = (char *)p->counts}, "counts",
                                  &r->call.options.device));
    HK_TRY(hk_begin(&r->call, &job, 1));
    HK_TRY(hk_check_offsets(&r->call, &job));
    for (; p->n_axes < job.n_axes; p->n_axes++)
        p->axes[p->n_axes].column = job.axes[p->n_axes].column;
    p->offsets = per_event ? job.offsets : (hk_column){0};
    p->n_events = job.stop_event;
    p->first_offset = job.first_offset;
    return HIST_OK;
}

/* The bin of a coordinate that is per call, or -1. */
static ptrdiff_t only_bin(const request *r, size_t a) {
    const hist_axis_t *axis = r->h->axes[a];
    const hk_column column = hk_column_of(&r->coords[a]);
    hk_category category = {0};
    if (hk_has_strings(axis))
        return hk_category_find(axis, hk_category_in(&r->coords[a], 0));
    if (hk_has_categories(axis))
        return hk_label_at(&column, 0, &category.integer) ? hk_category_find(axis, category) : -1;
    const hk_visible visible = hk_visible_bins(r->h, a, r->clamp);
    double x = hk_read_double(column.data, column.type);
    return hk_is_outside(&visible, x) ? -1 : (ptrdiff_t)hk_nearest_bin(&visible, x);
}

/* False if no point can be inside. */
static bool find_box(request *r) {
    r->box = hk_box_of(r->h, 0);
    for (size_t a = 0; a < r->h->ndim; a++) {
        if (hk_is_array(&r->coords[a]))
            continue;
        ptrdiff_t bin = only_bin(r, a);
        if (bin < 0)
            return false;
        r->box.first[a] += (size_t)bin;
        r->box.stop[a] = r->box.first[a] + 1;
    }
    return hk_box_size(r->h, &r->box) > 0;
}

/* Appends room for one more table, sets *start to its offset, and copies `table` there unless it is
 * NULL. */
static hist_status append(request *r, const void *table, size_t bytes, size_t *start) {
    *start = r->points.table_bytes;
    r->points.table_bytes += roundup(bytes, 16);
    HK_TRY(hk_resize(&r->tables, r->points.table_bytes, 1));
    if (table)
        memcpy(r->tables + *start, table, bytes);
    return HIST_OK;
}

static int by_label(const void *a, const void *b) {
    int64_t left = ((const hk_label_bin *)a)->label, right = ((const hk_label_bin *)b)->label;
    return (left > right) - (left < right);
}

static hist_status append_labels(request *r, const hist_axis_t *axis, hk_point_axis *to) {
    to->visible.nbins = (uint32_t)axis->nbins;
    HK_TRY(append(r, NULL, axis->nbins * sizeof(hk_label_bin), &to->labels));
    hk_label_bin *labels = (hk_label_bin *)(r->tables + to->labels);
    for (size_t bin = 0; bin < axis->nbins; bin++)
        labels[bin] = (hk_label_bin){hk_category_at(axis, bin).integer, (int64_t)bin};
    qsort(labels, axis->nbins, sizeof *labels, by_label);
    return HIST_OK;
}

static hist_status append_edges(request *r, size_t a, hk_point_axis *to) {
    to->visible = hk_visible_bins(r->h, a, r->clamp);
    const hk_slots *slots = &to->visible.lookup.slots;
    HK_TRY(append(r, to->visible.lookup.edges, slots->n_edges * sizeof(double), &to->edges));
    return slots->table ? append(r, slots->table, slots->n_slots * sizeof(uint32_t), &to->slots)
                        : HIST_OK;
}

static hist_status make_tables(request *r) {
    size_t start;
    if (!find_box(r)) {
        r->points.n_axes = 0;
        return append(r, &(double){NAN}, sizeof(double), &start);
    }
    const hk_dense dense = hk_dense_over(r->h, &r->box, false);
    HK_TRY(hk_check_dense(r->h, &r->box));
    HK_TRY(append(r, NULL, hk_box_size(r->h, &r->box) * sizeof(double), &start));
    hk_read_dense(r->h, &dense, HK_COUNTS, (double *)r->tables);
    hk_point_axis *to = r->points.axes;
    for (size_t a = 0; a < r->h->ndim; a++) {
        if (!hk_is_array(&r->coords[a]))
            continue;
        HK_TRY(hk_has_categories(r->h->axes[a]) ? append_labels(r, r->h->axes[a], to)
                                                : append_edges(r, a, to));
        to++->stride = (uint32_t)dense.stride[a];
    }
    return HIST_OK;
}

/* Copies the span to the GPU, and redirects *pointer, which lies in the span, to the copy. */
static hist_status upload(request *r, hk_span span, const char **pointer) {
    void **copy = &r->uploads[r->n_uploads++];
    HK_TRY(hk_from_gpu(hk_gpu_alloc(copy, span.bytes)));
    *pointer = (const char *)*copy + (*pointer - span.start);
    return hk_from_gpu(hk_gpu_upload(&r->call.scope, *copy, span.start, span.bytes));
}

static hist_status upload_column(request *r, hk_column *column, size_t n) {
    if (!hk_on_host(column))
        return HIST_OK;
    ptrdiff_t size = hk_type_size(column->type);
    if (hk_plain_type(column->type) == HIST_LONG_DOUBLE || column->stride % size)
        return hk_fail(HIST_ERROR_TYPE, "a GPU cannot look up long doubles or packed records");
    return upload(r, hk_span_of(column, n), &column->data);
}

static hist_status look_up(request *r, const hist_column *offsets) {
    hk_points *p = &r->points;
    HK_TRY(hk_prepare_lookup(r->h, r->coords, p->n, offsets));
    HK_TRY(begin(r, offsets));
    if (!p->n)
        return HIST_OK;
    HK_TRY(make_tables(r));
    p->tables = r->tables;
    HK_TRY(upload(r, (hk_span){p->tables, p->table_bytes}, &p->tables));
    HK_TRY(upload_column(r, &p->offsets, p->n_events + 1));
    for (hk_point_axis *axis = p->axes; axis < p->axes + p->n_axes; axis++)
        HK_TRY(upload_column(r, &axis->column, axis->column.per_event ? p->n_events : p->n));
    HK_TRY(hk_from_gpu(hk_gpu_look_up(&r->call.scope, p)));
    return hk_from_gpu(hk_gpu_wait(&r->call.scope));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes the counts */
hist_status hist_gpu_lookup(const hist_t *h, const hist_column *coords, const hist_column *offsets,
                            size_t n, double *counts, unsigned flags,
                            const hist_fill_options *options) {
    request r = {h, coords, flags & HIST_CLAMP, .points = {.n = n, .counts = counts}};
    if (hk_check_flags(flags, HIST_CLAMP) || hk_given(coords) || (n && hk_given(counts)))
        return HIST_ERROR_VALUE;
    HK_TRY(hk_read_options(&r.call, options));
    HK_TRY(hk_lock_current(h));
    hist_status status = look_up(&r, offsets);
    for (size_t i = 0; i < r.n_uploads; i++)
        hist_gpu_free(r.uploads[i]);
    free(r.tables);
    hk_end(&r.call);
    hk_unlock(h);
    return status;
}
