/* A histogram's shape, axis names and title. */
#include <stdio.h>
#include <stdlib.h>

#include "src/histogram.h"

size_t hist_ndim(const hist_t *h) {
    return h ? h->ndim : 0;
}

unsigned hist_flags(const hist_t *h) {
    return h ? h->flags : 0;
}

size_t hist_nbins(const hist_t *h, size_t axis) {
    if (axis >= hist_ndim(h))
        return 0;
    hk_lock(h);
    size_t nbins = h->axes[axis]->nbins;
    hk_unlock(h);
    return nbins;
}

uint64_t hist_revision(const hist_t *h) {
    if (!h)
        return 0;
    hk_lock(h);
    uint64_t revision = h->revision;
    hk_unlock(h);
    return revision;
}

hist_axis_t *hist_copy_axis(const hist_t *h, size_t axis) {
    if (hk_check_axis(h, axis))
        return NULL;
    hk_lock(h);
    hist_axis_t *copy = hk_axis_copy(h->axes[axis]);
    hk_unlock(h);
    return copy;
}

/* A name that the user gives overrules those remembered from merges. */
static void forget_merged_name(hist_t *h, size_t index, const char *name) {
    for (size_t a = 0; a < h->ndim; a++)
        if (h->merged_names[a] && (a == index || strcmp(h->merged_names[a], name) == 0))
            hk_set_text(&h->merged_names[a], "");
}

static hist_status rename_axis(hist_t *h, size_t index, const char *name, const char *label) {
    hist_axis_t *axis = h->axes[index];
    name = name ? name : hist_axis_name(axis);
    HK_TRY(hk_check_axis_name(h->axes, h->ndim, index, name));
    char *new_name = NULL;
    HK_TRY(hk_set_text(&new_name, name));
    if (label && hk_set_text(&axis->label, label)) {
        free(new_name);
        return HIST_ERROR_MEMORY;
    }
    if (new_name)
        forget_merged_name(h, index, new_name);
    free(axis->name);
    axis->name = new_name;
    h->revision++;
    return HIST_OK;
}

hist_status hist_rename_axis(hist_t *h, size_t axis, const char *name, const char *label) {
    HK_TRY(hk_check_axis(h, axis));
    hk_lock(h);
    hist_status status = rename_axis(h, axis, name, label);
    hk_unlock(h);
    return status;
}

const char *hist_title(const hist_t *h) {
    if (!h)
        return "";
    hk_lock(h);
    const char *title = h->title ? h->title : "";
    hk_unlock(h);
    return title;
}

size_t hist_copy_title(const hist_t *h, char *text, size_t size) {
    if (h)
        hk_lock(h);
    int length = snprintf(text, text ? size : 0, "%s", h && h->title ? h->title : "");
    if (h)
        hk_unlock(h);
    return (size_t)length;
}

hist_status hist_set_title(hist_t *h, const char *title) {
    HK_TRY(hk_given(h));
    HK_TRY(hk_given(title));
    hk_lock(h);
    hist_status status = hk_set_text(&h->title, title);
    h->revision++;
    hk_unlock(h);
    return status;
}
