/* A histogram's life cycle. */
#include "src/histogram.h"

#include "src/storage/exact.h"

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

void hk_free_axes(hist_axis_t *const *axes, size_t n) {
    for (size_t a = 0; a < n; a++)
        hist_axis_free(axes[a]);
}

static hist_status check_parts(hist_axis_t *const *axes, size_t ndim, unsigned flags) {
    for (size_t a = 0; a < ndim; a++) {
        if (!axes[a])
            return hist_last_status();
        HK_TRY(hk_check_axis_name(axes, a, a, hist_axis_name(axes[a])));
    }
    HK_TRY(check_ndim(ndim));
    if (flags & HIST_PROFILE && flags & HIST_EXACT)
        return hk_fail(HIST_ERROR_VALUE, "a profile cannot be exact");
    return hk_check_flags(flags, HIST_CLAMP | HIST_PROFILE | HIST_EXACT);
}

/* As hk_adopt, but with no storage yet. */
static hist_t *assemble(hist_axis_t *const *axes, size_t ndim, unsigned flags) {
    hist_t *h = check_parts(axes, ndim, flags) ? NULL : hk_alloc(1, sizeof *h);
    if (!h) {
        hk_free_axes(axes, ndim);
        return NULL;
    }
    h->ndim = ndim;
    h->flags = flags;
    memcpy(h->axes, axes, ndim * sizeof *axes);
    pthread_mutex_init(&h->lock, NULL);
    return h;
}

hist_t *hk_unless_failed(hist_status status, hist_t *h) {
    if (!status)
        return h;
    hist_free(h);
    return NULL;
}

/* `storage` is NULL if its constructor failed, whose error then stands. */
static hist_status give_storage(hist_t *h, hk_storage *storage) {
    h->storage = storage;
    return storage ? HIST_OK : hist_last_status();
}

static const hk_cell_kind *kind_for(unsigned flags) {
    return flags & HIST_PROFILE ? &HK_PROFILE : flags & HIST_EXACT ? &HK_EXACT : &HK_SUMS;
}

hist_t *hk_adopt(hist_axis_t *const *axes, size_t ndim, unsigned flags) {
    hist_t *h = assemble(axes, ndim, flags);
    return h ? hk_unless_failed(give_storage(h, hk_new_storage(kind_for(flags), axes, ndim)), h)
             : NULL;
}

static hist_status copy_description(hist_t *h, const hist_t *like) {
    h->nentries = like->nentries;
    h->nfills = like->nfills;
    h->nentries_unknown = like->nentries_unknown;
    h->nfills_unknown = like->nfills_unknown;
    h->attrs = hk_share_attrs(like->attrs);
    if (like->root_form) {
        HK_TRY(hk_resize(&h->root_form, like->root_form_size, 1));
        memcpy(h->root_form, like->root_form, h->root_form_size = like->root_form_size);
    }
    return like->title ? hk_set_text(&h->title, like->title) : HIST_OK;
}

hist_t *hk_adopt_like(const hist_t *like, hist_axis_t *const *axes, size_t ndim, unsigned flags) {
    hist_t *h = assemble(axes, ndim, flags);
    if (!h)
        return NULL;
    const hk_cell_kind *kind =
        flags & like->flags & HIST_EXACT ? hk_kind_of(like->storage) : kind_for(flags);
    hist_status status = give_storage(h, hk_new_storage(kind, axes, ndim));
    return hk_unless_failed(status ? status : copy_description(h, like), h);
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

static void copy_axes(const hist_t *h, hist_axis_t **copies) {
    for (size_t a = 0; a < h->ndim; a++)
        copies[a] = hk_axis_copy(h->axes[a]);
}

hist_t *hk_empty_like(const hist_t *h) {
    hist_axis_t *axes[HIST_MAX_AXES] = {0};
    copy_axes(h, axes);
    hist_t *empty = hk_adopt_like(h, axes, h->ndim, h->flags);
    if (empty)
        hk_set_entries(empty, 0, 0);
    return empty;
}

static hist_status copy_contents(hist_t *copy, const hist_t *h) {
    HK_TRY(copy_description(copy, h));
    for (size_t a = 0; a < h->ndim; a++)
        if (h->merged_names[a])
            HK_TRY(hk_set_text(&copy->merged_names[a], h->merged_names[a]));
    if (copy->flags == h->flags)
        return give_storage(copy, hk_copy_storage(h->storage));
    return give_storage(copy, hk_convert_storage(h->storage, hk_is_exact(copy)));
}

static hist_t *copy_with(const hist_t *h, unsigned flags) {
    hist_axis_t *axes[HIST_MAX_AXES] = {0};
    copy_axes(h, axes);
    hist_t *copy = assemble(axes, h->ndim, flags);
    return copy ? hk_unless_failed(copy_contents(copy, h), copy) : NULL;
}

hist_t *hk_copy_as(const hist_t *h, bool exact) {
    return copy_with(h, (h->flags & HIST_CLAMP) | (exact ? HIST_EXACT : 0));
}

hist_t *hist_copy(const hist_t *h) {
    if (hk_lock_current(h))
        return NULL;
    hist_t *copy = copy_with(h, h->flags);
    hk_unlock(h);
    return copy;
}

void hk_take_contents(hist_t *h, hist_t *other) {
    hk_drop_tables(h);
    hk_entries entries = hk_entries_of(other);
    hk_set_entries(h, entries.nentries, entries.nfills);
    for (size_t a = 0; a < h->ndim; a++) {
        hist_axis_free(h->axes[a]);
        h->axes[a] = other->axes[a];
        other->axes[a] = NULL;
        free(h->merged_names[a]);
        h->merged_names[a] = other->merged_names[a];
        other->merged_names[a] = NULL;
    }
    hk_free_storage(h->storage);
    h->storage = other->storage;
    other->storage = NULL;
    hist_attrs_free(h->attrs);
    h->attrs = hk_share_attrs(other->attrs);
}

static void forget_merged_names(hist_t *h) {
    for (size_t a = 0; a < h->ndim; a++)
        hk_set_text(&h->merged_names[a], "");
}

void hist_free(hist_t *h) {
    if (!h)
        return;
    hk_drop_tables(h);
    hk_free_axes(h->axes, h->ndim);
    pthread_mutex_destroy(&h->lock);
    hk_free_storage(h->storage);
    hist_attrs_free(h->attrs);
    free(h->pusher);
    free(h->title);
    free(h->root_form);
    forget_merged_names(h);
    free(h);
}

hist_status hist_reset(hist_t *h) {
    HK_TRY(hk_given(h));
    hk_lock(h);
    hk_clear_storage(h->storage);
    hk_set_entries(h, 0, 0);
    h->lost = false;
    h->revision++;
    forget_merged_names(h);
    hk_unlock(h);
    return HIST_OK;
}
