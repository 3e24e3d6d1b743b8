/* Texts on the bins of an axis with edges, as ROOT's cutflows have them. */
#include "src/axis/axis.h"
#include "src/refcount.h"

const char *const *hist_axis_bin_labels(const hist_axis_t *axis) {
    return axis ? axis->bin_labels : NULL;
}

hist_status hist_axis_set_bin_labels(hist_axis_t *axis, const char *const *labels, size_t n) {
    HK_TRY(hk_given(axis));
    HK_TRY(hk_given(labels));
    if (hk_has_categories(axis))
        return hk_fail(HIST_ERROR_TYPE, "only an axis with edges takes labels for its bins");
    if (n != axis->nbins || n > HIST_MAX_CATEGORIES)
        return hk_fail(HIST_ERROR_VALUE, "%zu labels for %zu bins: give one each, for at most %d",
                       n, axis->nbins, HIST_MAX_CATEGORIES);
    size_t length = 0;
    for (size_t i = 0; i < n; i++)
        length += labels[i] ? strlen(labels[i]) : 0;
    const char **copies = NULL;
    if (length) {
        /* One allocation: the pointers, and then their characters. */
        copies = hk_alloc_counted(n * (sizeof *copies + 1) + length);
        if (!copies)
            return HIST_ERROR_MEMORY;
        char *text = (char *)&copies[n];
        for (size_t i = 0; i < n; i++) {
            copies[i] = text;
            text = stpcpy(text, labels[i] ? labels[i] : "") + 1;
        }
    }
    hk_release(axis->bin_labels);
    axis->bin_labels = copies;
    return HIST_OK;
}

hist_status hk_inherit_bin_labels(hist_axis_t *axis, const hist_axis_t *like) {
    ptrdiff_t first;
    if (!like->bin_labels || hist_axis_find(like, axis->edges[0], &first) ||
        like->edges[(size_t)first + axis->nbins] != axis->edges[axis->nbins])
        return HIST_OK;
    return hist_axis_set_bin_labels(axis, like->bin_labels + first, axis->nbins);
}
