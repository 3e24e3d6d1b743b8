/* A histogram's life cycle and locks. */
#include "src/histogram.h"

#include <stdlib.h>
#include <string.h>

#include "src/device.h"
#include "src/fill/tables.h"
#include "src/fork_gate.h"

hist_status hk_count_cells(hist_axis_t *const *axes, size_t ndim, size_t *n_cells) {
    /* An empty category axis counts as one bin here, so that its first category fits. */
    double bound = 1;
    *n_cells = 1;
    for (size_t a = 0; a < ndim; a++) {
        size_t extent = hk_axis_extent(axes[a]);
        bound *= extent ? (double)extent : 1;
        *n_cells *= extent;
    }
    if (bound > HIST_MAX_BINS)
        return hk_fail(HIST_ERROR_VALUE, "%s bins, flow included, are past the limit of %d",
                       hk_digits(bound).text, HIST_MAX_BINS);
    return HIST_OK;
}

hist_status hk_check_axis_name(hist_axis_t *const *axes, size_t n, size_t self, const char *name) {
    for (size_t a = 0; *name && a < n; a++)
        if (a != self && strcmp(hist_axis_name(axes[a]), name) == 0)
            return hk_fail(HIST_ERROR_VALUE, "axes %zu and %zu are both named \"%s\"", a, self,
                           name);
    return HIST_OK;
}

static hist_status check_ndim(size_t ndim) {
    if (ndim < 1 || ndim > HIST_MAX_AXES)
        return hk_fail(HIST_ERROR_VALUE, "a histogram has 1 to %d axes, not %zu", HIST_MAX_AXES,
                       ndim);
    return HIST_OK;
}

static hist_t *allocate(hist_axis_t *const *axes, size_t ndim, unsigned flags) {
    for (size_t a = 0; a < ndim; a++)
        if (!axes[a] || hk_check_axis_name(axes, a, a, hist_axis_name(axes[a])))
            return NULL;
    size_t n_cells;
    if (check_ndim(ndim) || hk_check_flags(flags, HIST_CLAMP) ||
        hk_count_cells(axes, ndim, &n_cells))
        return NULL;
    hist_t *h = hk_alloc(1, sizeof *h);
    hk_cell *cells = h ? hk_alloc(n_cells, sizeof *cells) : NULL;
    if (!cells) {
        free(h);
        return NULL;
    }
    *h = (hist_t){.ndim = ndim, .flags = flags, .cells = cells, .n_cells = n_cells};
    memcpy(h->axes, axes, ndim * sizeof *axes);
    pthread_mutex_init(&h->lock, NULL);
    return h;
}

void hk_free_axes(hist_axis_t *const *axes, size_t n) {
    for (size_t a = 0; a < n; a++)
        hist_axis_free(axes[a]);
}

hist_t *hk_adopt(hist_axis_t *const *axes, size_t ndim, unsigned flags) {
    hist_t *h = allocate(axes, ndim, flags);
    if (!h)
        hk_free_axes(axes, ndim);
    return h;
}

hist_t *hist_new(const double *edges, size_t n_edges) {
    hist_axis_t *axis = hist_axis_variable(edges, n_edges);
    return hk_adopt(&axis, 1, 0);
}

hist_t *hist_new_2d(const double *x_edges, size_t n_x_edges, const double *y_edges,
                    size_t n_y_edges) {
    hist_axis_t *x = hist_axis_variable(x_edges, n_x_edges);
    hist_axis_t *axes[] = {x, x ? hist_axis_variable(y_edges, n_y_edges) : NULL};
    return hk_adopt(axes, 2, 0);
}

hist_t *hist_new_nd(hist_axis_t *const *axes, size_t n_axes, unsigned flags) {
    if (check_ndim(n_axes) || hk_given(axes))
        return NULL;
    hist_axis_t *copies[HIST_MAX_AXES] = {0};
    for (size_t a = 0; a < n_axes; a++) {
        if (!axes[a])
            hk_record(HIST_ERROR_VALUE, "axis %zu is NULL", a);
        else
            copies[a] = hk_axis_copy(axes[a]);
    }
    return hk_adopt(copies, n_axes, flags);
}

hist_t *hk_empty_like(const hist_t *h) {
    hist_t *empty = hist_new_nd(h->axes, h->ndim, h->flags);
    if (!empty || !h->title || !hk_set_text(&empty->title, h->title))
        return empty;
    hist_free(empty);
    return NULL;
}

hist_t *hist_copy(const hist_t *h) {
    if (hk_lock_current(h))
        return NULL;
    hist_t *copy = hk_empty_like(h);
    for (size_t a = 0; copy && a < h->ndim; a++)
        if (h->merged_names[a] && hk_set_text(&copy->merged_names[a], h->merged_names[a])) {
            hist_free(copy);
            copy = NULL;
        }
    if (copy) {
        memcpy(copy->cells, h->cells, h->n_cells * sizeof *h->cells);
        copy->nentries = h->nentries;
        copy->nfills = h->nfills;
    }
    hk_unlock(h);
    return copy;
}

static void forget_merged_names(hist_t *h) {
    for (size_t a = 0; a < h->ndim; a++)
        hk_set_text(&h->merged_names[a], "");
}

void hist_free(hist_t *h) {
    if (!h)
        return;
    hk_drop_gpus(h);
    hk_drop_tables(h);
    hk_free_axes(h->axes, h->ndim);
    pthread_mutex_destroy(&h->lock);
    free(h->cells);
    free(h->title);
    for (size_t i = 0; i < h->n_old_titles; i++)
        free(h->old_titles[i]);
    free(h->old_titles);
    forget_merged_names(h);
    free(h);
}

hist_status hist_reset(hist_t *h) {
    HK_TRY(hk_given(h));
    hk_lock(h);
    hk_drop_gpus(h);
    memset(h->cells, 0, h->n_cells * sizeof *h->cells);
    h->nentries = h->nfills = 0;
    h->lost = false;
    h->revision++;
    forget_merged_names(h);
    hk_unlock(h);
    return HIST_OK;
}

/* Locking and folding change nothing that a caller can see, so they take const histograms. */
void hk_lock(const hist_t *h) {
    hk_hold_forks();
    pthread_mutex_lock(&((hist_t *)h)->lock);
}

void hk_unlock(const hist_t *h) {
    pthread_mutex_unlock(&((hist_t *)h)->lock);
    hk_allow_forks();
}

hist_status hk_lock_current(const hist_t *h) {
    if (!h)
        return hk_fail(HIST_ERROR_VALUE, "the histogram is NULL");
    hk_lock(h);
    hist_status status = hk_fold_gpus((hist_t *)h);
    if (status)
        hk_unlock(h);
    return status;
}

hist_status hk_lock_to_change(hist_t *h) {
    HK_TRY(hk_lock_current(h));
    h->revision++;
    return HIST_OK;
}

hist_status hk_lock_pair(const hist_t *a, const hist_t *b) {
    /* Always in address order, or a += b beside b += a would deadlock. */
    bool a_first = (uintptr_t)a < (uintptr_t)b;
    HK_TRY(hk_lock_current(a_first ? a : b));
    hist_status status = a == b ? HIST_OK : hk_lock_current(a_first ? b : a);
    if (status)
        hk_unlock(a_first ? a : b);
    return status;
}

void hk_unlock_pair(const hist_t *a, const hist_t *b) {
    hk_unlock(a);
    if (a != b)
        hk_unlock(b);
}
