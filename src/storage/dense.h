/* Cells to and from dense arrays of doubles, and their totals. These work for any kind of cell. */
#ifndef HK_DENSE_H
#define HK_DENSE_H

#include "src/storage/runs.h"

/* An array with a number for each cell of a box. */
typedef struct hk_dense {
    hk_box box;
    size_t stride[HIST_MAX_AXES];
} hk_dense;

/* The first axis is the slowest, or with `reversed` the fastest. */
hk_dense hk_dense_over(const hist_t *h, const hk_box *box, bool reversed);
/* Refuses a box that is too large for one array. */
hist_status hk_check_dense(const hist_t *h, const hk_box *box);
/* The box of the visible bins, or of all with HIST_FLOW. Refuses an n that is not its size. */
hist_status hk_whole_box(const hist_t *h, size_t n, unsigned flags, hk_box *box);
/* Where the run's first cell is in the array. */
size_t hk_place_of(const hk_dense *dense, const hk_run *run);

void hk_read_dense(const hist_t *h, const hk_dense *dense, hk_member member, double *numbers);
/* Makes the blocks where the numbers are not zero, and widens exact cells, so that writing them
 * cannot fail. */
hist_status hk_make_room_for(hist_t *h, const hk_dense *dense, hk_member member,
                             const double *numbers);
void hk_write_dense(hist_t *h, const hk_dense *dense, hk_member member, const double *numbers);

/* What a user reads from a cell: its HK_COUNTS and HK_SUMW2. Zeros for NULL. */
hk_cell hk_shown(const hist_t *h, const void *cell);
static inline hk_cell hk_shown_in(const hk_run *run, size_t i) {
    if (hk_is_plain_sums(run->h) && run->cells)
        return ((const hk_cell *)run->cells)[i];
    return hk_shown(run->h, run->cells ? hk_cell_after(run->h->storage, run->cells, i) : NULL);
}

/* hk_shown of the sum of the cells: for a profile, the mean of all their entries. */
hk_cell hk_box_sum(const hist_t *h, const hk_box *box);

#endif
