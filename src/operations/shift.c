/* Adding a number to the visible bins. */
#include "histkit/operations.h"
#include "src/operations/pairing.h"

static void shift_run(const hk_run *run, hk_cell *cells, const void *number) {
    for (size_t i = 0; i < run->n; i++)
        cells[i].count += *(const double *)number;
}

static hist_status shift(hist_t *h, double number) {
    hk_box visible = hk_box_of(h, 0);
    HK_TRY(hk_check_dense(h, &visible));
    HK_TRY(hk_make_blocks(h, visible));
    return hk_change_cells(h, &visible, shift_run, &number);
}

hist_status hist_shift(hist_t *h, double number) {
    if (!isfinite(number))
        return hk_fail(HIST_ERROR_VALUE, "the number to add must be finite, not %s",
                       hk_digits(number).text);
    HK_TRY(hk_check_counts(h, "adding a number"));
    HK_TRY(hk_lock_to_change(h));
    return hk_unlock_changed(h, number == 0 ? HIST_OK : shift(h, number));
}
