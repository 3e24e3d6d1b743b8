/* Exact cells in storage. kernels/exact.h has their arithmetic.
 *
 * All cells of a histogram share one window of digits. It is widened before anything is added that
 * might not fit, which is the only step that can fail, and changes nothing that a caller sees. */
#ifndef HK_STORAGE_EXACT_H
#define HK_STORAGE_EXACT_H

#include "src/storage/storage.h"

/* ---- One sum of one cell: exact_cell.c. `sum` is 0 for w and 1 for w^2. ---- */

/* Writes its layout.n[sum] digits, all with the sum's sign; zeros if it is not finite. */
void hk_signed_digits(const uint32_t *cell, hk_exact_layout layout, int sum, int64_t *digits);
double hk_round_exact(const uint32_t *cell, hk_exact_layout layout, int sum);
/* Adds n cells to as many of another layout. With `subtract`, the sums of w are subtracted. */
void hk_add_exact_cells(const hk_cell_kind *kind, void *to, const hk_cell_kind *from_kind,
                        const void *cells, size_t n, bool subtract);

/* ---- Ranges: exact_range.c. They start zeroed. ---- */

/* Extends the range by n terms. Those that are finite and not 0 have magnitudes from `least` to
 * `most`. */
void hk_cover_terms(hk_exact_range *range, int sum, double least, double most, size_t n);
/* The same for weights, and their squares. */
void hk_cover_weights(hk_exact_range *range, double least, double most, size_t n);
/* Extends it by one number, given as for hk_add_digits. */
void hk_cover_digits(hk_exact_range *range, int sum, int first, const int64_t *digits, int n);
/* The kind of cell that holds a range. Refuses one that is past the limit. */
hist_status hk_exact_kind(const hk_exact_range *range, hk_cell_kind *kind);
/* Makes room to add what `more` covers to the cells, which may move and change their size. */
hist_status hk_widen(hk_storage *s, const hk_exact_range *more);
/* Replaces the bound on the cells by another that needs the same window. */
void hk_set_exact_range(hk_storage *s, const hk_exact_range *range);
/* The least range that holds the cells. It depends only on their values. */
hk_exact_range hk_range_in_use(const hk_storage *s);
/* The same for n of the blocks, given by rising key. */
hk_exact_range hk_range_of_blocks(const hk_storage *s, const uint32_t *blocks, size_t n);

/* ---- Between plain and exact: convert.c ---- */

/* Extends the range by n numbers that are `stride` apart. */
void hk_cover_numbers(hk_exact_range *range, int sum, const double *numbers, size_t n,
                      size_t stride);
/* Plain cells to exact ones, or any to plain ones: a profile gives its weights. NULL on failure. */
hk_storage *hk_convert_storage(const hk_storage *from, bool exact);

#endif
