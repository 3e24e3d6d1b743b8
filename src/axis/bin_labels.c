/* Texts on the bins of an axis with edges, as ROOT's cutflows have them. */
#include <stdatomic.h>

#include "src/axis/axis.h"

/* One block that never changes, so that copies of the axis share it. */
struct hk_bin_labels {
    atomic_size_t users;
    const char *texts[]; /* the characters follow */
};

void hk_share_bin_labels(hist_axis_t *axis, const hist_axis_t *from) {
    if (axis->bin_labels && --axis->bin_labels->users == 0)
        free(axis->bin_labels);
    axis->bin_labels = from ? from->bin_labels : NULL;
    if (axis->bin_labels)
        axis->bin_labels->users++;
}

const char *const *hist_axis_bin_labels(const hist_axis_t *axis) {
    return axis && axis->bin_labels ? axis->bin_labels->texts : NULL;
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
    struct hk_bin_labels *made = NULL;
    if (length) {
        made = hk_alloc(1, sizeof *made + n * (sizeof *made->texts + 1) + length);
        if (!made)
            return HIST_ERROR_MEMORY;
        atomic_init(&made->users, 0);
        char *text = (char *)&made->texts[n];
        for (size_t i = 0; i < n; i++) {
            made->texts[i] = text;
            text = stpcpy(text, labels[i] ? labels[i] : "") + 1;
        }
    }
    hk_share_bin_labels(axis, &(hist_axis_t){.bin_labels = made});
    return HIST_OK;
}

hist_status hk_inherit_bin_labels(hist_axis_t *axis, const hist_axis_t *like) {
    ptrdiff_t first;
    if (!like->bin_labels || hist_axis_find(like, axis->edges[0], &first) ||
        like->edges[(size_t)first + axis->nbins] != axis->edges[axis->nbins])
        return HIST_OK;
    return hist_axis_set_bin_labels(axis, like->bin_labels->texts + first, axis->nbins);
}
