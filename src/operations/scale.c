/* Multiplying or dividing every bin by one number. */
#include "histkit/operations.h"
#include "src/storage/algebra.h"

static void multiply(const hk_run *run, hk_cell *cells, const void *number) {
    double factor = *(const double *)number;
    for (size_t i = 0; i < run->n; i++)
        cells[i] = hk_times(cells[i], factor);
}

static void divide(const hk_run *run, hk_cell *cells, const void *number) {
    double divisor = *(const double *)number;
    for (size_t i = 0; i < run->n; i++)
        cells[i] = hk_over(cells[i], divisor);
}

static hist_status scale(hist_t *h, hk_cell_change *change, double number) {
    HK_TRY(hk_check_counts(h, "scaling"));
    HK_TRY(hk_lock_to_change(h));
    hk_box all = hk_box_of(h, HIST_FLOW);
    hist_status status = hk_change_cells(h, &all, change, &number);
    hk_unlock(h);
    return status;
}

hist_status hist_scale(hist_t *h, double factor) {
    if (!isfinite(factor))
        return hk_fail(HIST_ERROR_VALUE, "the scale factor must be finite, not %s",
                       hk_digits(factor).text);
    return scale(h, multiply, factor);
}

hist_status hist_divide_by(hist_t *h, double divisor) {
    if (divisor == 0 || isnan(divisor))
        return hk_fail(HIST_ERROR_VALUE, "a histogram cannot be divided by the number %s",
                       divisor == 0 ? "0" : "NaN");
    return scale(h, divide, divisor);
}
