/* What operations do to cells beyond moving and adding them, for any kind of cell. The histograms
 * are locked, or known to one thread. */
#ifndef HK_ALGEBRA_H
#define HK_ALGEBRA_H

#include "src/storage/dense.h"

/* ---- Reading ---- */

/* A range of hk_member values. */
typedef struct hk_members {
    hk_member first;
    size_t n;
} hk_members;
/* The members that a cell stores; exact sums are rounded. The sums of w and w^2 come first. */
hk_members hk_stored_members(const hist_t *h);

/* One member of a cell; 0 for NULL. */
double hk_number_in(const hist_t *h, const void *cell, hk_member member);
/* The sums of w and w^2 in cell i of a run. */
hk_cell hk_weights_in(const hk_run *run, size_t i);
/* Whether two exact cells, which may be NULL, differ in that sum before it is rounded. False for
 * other kinds. */
bool hk_differ_unrounded(const hist_t *a, const void *in_a, const hist_t *b, const void *in_b,
                         hk_member member);

/* ---- Adding ---- */

/* Adds n cells of `from` to those of `into` that are `step` apart, after hk_widen_for. With
 * `subtract`, which a profile cannot, the counts are subtracted. */
void hk_combine_cells(const hist_t *into, void *to, size_t step, const hist_t *from,
                      const void *cells, size_t n, bool subtract);
/* The next three widen exact cells, and do nothing to other kinds. This one makes room to add the
 * cells of `from`. */
hist_status hk_widen_for(hist_t *into, const hist_t *from);
/* Makes room to add each cell to n others. */
hist_status hk_widen_for_repeats(hist_t *h, size_t n);
/* Makes room to write n cells, given as their stored members side by side. */
hist_status hk_widen_for_numbers(hist_t *h, const double *numbers, size_t n);

/* Empties an axis's flow bins at either end, where it has them. */
void hk_clear_flow(hist_t *h, size_t axis, bool underflow, bool overflow);

/* ---- Arithmetic on counts ---- */

/* Changes the counts and sumw2 of one run, in place. */
typedef void hk_cell_change(const hk_run *run, hk_cell *cells, const void *argument);
/* Calls `change` for each run of the box whose block exists. h must not be a profile. Exact sums
 * are rounded first. */
hist_status hk_change_cells(hist_t *h, const hk_box *box, hk_cell_change *change,
                            const void *argument);

static inline hk_cell hk_times(hk_cell cell, double x) {
    return (hk_cell){cell.count * x, cell.sumw2 * x * x};
}

static inline hk_cell hk_over(hk_cell cell, double x) {
    return (hk_cell){cell.count / x, cell.sumw2 / x / x};
}

#endif
