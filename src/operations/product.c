/* Multiplying and dividing bin by bin. A missing block stays missing, unless its result is not 0,
 * as with 0 / 0 and 0 times infinity. */
#include "src/operations/product.h"

static hk_cell product(hk_cell a, hk_cell b) {
    return (hk_cell){a.count * b.count, a.sumw2 * b.count * b.count + b.sumw2 * a.count * a.count};
}

static bool spoils_product(hk_cell b, bool visible) {
    (void)visible;
    return !hk_is_empty(product((hk_cell){0, 0}, b));
}

static void multiply_run(const hk_run *run, hk_cell *cells, const void *by) {
    hk_partner factors = hk_partner_run(run, by);
    for (size_t i = 0; i < run->n; i++)
        cells[i] = product(cells[i], hk_partner_shown(&factors, i));
}

hist_status hk_multiply(hist_t *into, const hk_pairing *by) {
    hk_box all = hk_box_of(into, HIST_FLOW);
    HK_TRY(hk_make_blocks_beside(into, by, spoils_product));
    return hk_change_cells(into, &all, multiply_run, by);
}

static hk_cell ratio(hk_cell a, hk_cell b) {
    double count = a.count / b.count, square = b.count * b.count;
    return (hk_cell){count, a.sumw2 / square + b.sumw2 / square * count * count};
}

static bool spoils_ratio(hk_cell b, bool visible) {
    return (visible || b.count != 0) && !hk_is_empty(ratio((hk_cell){0, 0}, b));
}

static void divide_run(const hk_run *run, hk_cell *cells, const void *by) {
    hk_partner divisors = hk_partner_run(run, by);
    for (size_t i = 0; i < run->n; i++) {
        hk_cell b = hk_partner_shown(&divisors, i);
        bool empty_flow = cells[i].count == 0 && b.count == 0 && !hk_is_visible_in(run, i);
        cells[i] = empty_flow ? (hk_cell){0, 0} : ratio(cells[i], b);
    }
}

hist_status hk_divide(hist_t *into, const hk_pairing *by) {
    hk_box all = hk_box_of(into, HIST_FLOW);
    HK_TRY(hk_make_blocks_beside(into, by, spoils_ratio));
    return hk_change_cells(into, &all, divide_run, by);
}
