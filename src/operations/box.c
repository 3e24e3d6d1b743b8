#include "src/operations/box.h"

#include <math.h>

static void rewind_box(hk_box *box) {
    size_t at = 0;
    for (size_t a = 0; a < box->h->ndim; a++) {
        box->index[a] = box->first[a];
        at += box->first[a] * box->stride[a];
    }
    box->cell = hk_box_size(box) ? box->h->cells + at : NULL;
}

hk_box hk_box_of(const hist_t *h, unsigned flags) {
    hk_box box = {.h = h};
    size_t stride = 1;
    for (size_t a = h->ndim; a-- > 0;) {
        size_t extent = hk_axis_extent(h->axes[a]);
        box.first[a] = flags & HIST_FLOW ? 0 : hk_axis_flow(h->axes[a]);
        box.stop[a] = extent - box.first[a];
        box.stride[a] = stride;
        stride *= extent;
    }
    rewind_box(&box);
    return box;
}

void hk_box_limit(hk_box *box, size_t axis, size_t first, size_t stop) {
    box->first[axis] = first;
    box->stop[axis] = stop;
    rewind_box(box);
}

hist_status hk_box_in(const hist_t *h, const hist_range *ranges, hk_box *box) {
    *box = hk_box_of(h, 0);
    for (size_t a = 0; ranges && a < h->ndim; a++) {
        hist_range range = ranges[a];
        ptrdiff_t flow = (ptrdiff_t)hk_axis_flow(h->axes[a]);
        ptrdiff_t end = (ptrdiff_t)h->axes[a]->nbins + flow;
        if (range.start < -flow || range.start > range.stop || range.stop > end)
            return hk_fail(HIST_ERROR_VALUE,
                           "%s has the bins from %td up to %td, not %td up to %td",
                           hk_axis_tag(h->axes[a], a).text, -flow, end, range.start, range.stop);
        hk_box_limit(box, a, (size_t)(range.start + flow), (size_t)(range.stop + flow));
    }
    return HIST_OK;
}

size_t hk_box_size(const hk_box *box) {
    size_t size = 1;
    for (size_t a = 0; a < box->h->ndim; a++)
        size *= box->stop[a] - box->first[a];
    return size;
}

hk_cell hk_box_sum(hk_box box) {
    hk_cell sum = {0, 0};
    for (; box.cell; hk_step(&box))
        hk_add(&sum, *box.cell);
    return sum;
}

double hk_box_volume(const hk_box *box) {
    double volume = 1;
    for (size_t a = 0; a < box->h->ndim; a++) {
        const hist_axis_t *axis = box->h->axes[a];
        size_t bin = box->index[a] - hk_axis_flow(axis);
        if (bin < axis->nbins)
            volume *= axis->edges[bin + 1] - axis->edges[bin];
    }
    return volume;
}

hist_status hk_check_edges(const hist_t *h, size_t axis, const char *what) {
    HK_TRY(hk_check_axis(h, axis));
    if (h->axes[axis]->kind != HIST_AXIS_EDGES)
        return hk_fail(HIST_ERROR_TYPE, "%s needs an axis with edges, but %s holds categories",
                       what, hk_axis_tag(h->axes[axis], axis).text);
    return HIST_OK;
}

hist_status hk_check_distribution(const hist_t *h, const char *what) {
    double total = 0;
    size_t bin = 0;
    for (hk_box box = hk_box_of(h, 0); box.cell; hk_step(&box), bin++) {
        double count = box.cell->count;
        if (count < 0 || !isfinite(count))
            return hk_fail(HIST_ERROR_VALUE,
                           "%s needs finite counts and no negative ones, but bin %zu holds %s",
                           what, bin, hk_digits(count).text);
        total += count;
    }
    if (total == 0)
        return hk_fail(HIST_ERROR_VALUE, "%s is impossible: the visible bins are empty", what);
    return hk_check_total(total, what);
}

hist_status hk_check_total(double total, const char *what) {
    if (total == 0 || !isfinite(total))
        return hk_fail(HIST_ERROR_VALUE, "%s is impossible: the integral is %s", what,
                       total == 0 ? "zero" : hk_digits(total).text);
    return HIST_OK;
}
