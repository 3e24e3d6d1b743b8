/* Walking a block of cells, and the facts about bins that all operations share. */
#ifndef HK_BOX_H
#define HK_BOX_H

#include "src/histogram.h"

/* A block of cells and a position in it. Indices count from 0, flow bins included:
 *     for (hk_box box = hk_box_of(h, 0); box.cell; hk_step(&box)) */
typedef struct hk_box {
    const hist_t *h;
    size_t first[HIST_MAX_AXES];
    size_t stop[HIST_MAX_AXES];
    size_t stride[HIST_MAX_AXES];
    size_t index[HIST_MAX_AXES];
    hk_cell *cell; /* NULL after the last */
} hk_box;

/* The visible cells of a locked histogram, or all with HIST_FLOW. */
hk_box hk_box_of(const hist_t *h, unsigned flags);
/* Sets the extent on one axis, and goes back to the first cell. */
void hk_box_limit(hk_box *box, size_t axis, size_t first, size_t stop);
/* The cells in one range for each axis, or the visible ones for NULL. */
hist_status hk_box_in(const hist_t *h, const hist_range *ranges, hk_box *box);
size_t hk_box_size(const hk_box *box);
hk_cell hk_box_sum(hk_box box);
/* Of the current cell. Flow bins and categories have width 1. */
double hk_box_volume(const hk_box *box);

static inline void hk_step(hk_box *box) {
    for (size_t a = box->h->ndim; a-- > 0;) {
        if (++box->index[a] < box->stop[a]) {
            box->cell += box->stride[a];
            return;
        }
        box->index[a] = box->first[a];
        box->cell -= (box->stop[a] - 1 - box->first[a]) * box->stride[a];
    }
    box->cell = NULL;
}

static inline void hk_add(hk_cell *to, hk_cell cell) {
    to->count += cell.count;
    to->sumw2 += cell.sumw2;
}

static inline double hk_center(const hist_axis_t *axis, size_t bin) {
    return axis->edges[bin] / 2 + axis->edges[bin + 1] / 2;
}

/* Refuses an axis that is missing or holds categories. `what` names the operation. */
hist_status hk_check_edges(const hist_t *h, size_t axis, const char *what);
/* Refuses visible counts that are not a distribution: negative, not finite, or all zero. */
hist_status hk_check_distribution(const hist_t *h, const char *what);
/* Refuses a total that cannot be divided by. */
hist_status hk_check_total(double total, const char *what);

#endif
