/* Multiplying or dividing every bin by one number. */
#include "histkit/operations.h"
#include "src/histogram.h"

static hist_status multiply(hist_t *h, const void *number) {
    double factor = *(const double *)number;
    hk_cell *cells = (hk_cell *)hk_block_cells(h->storage, 0);
    for (size_t i = 0, n = hk_count_stored(h->storage); i < n; i++)
        cells[i] = (hk_cell){cells[i].count * factor, cells[i].sumw2 * factor * factor};
    return HIST_OK;
}

static hist_status divide(hist_t *h, const void *number) {
    double divisor = *(const double *)number;
    hk_cell *cells = (hk_cell *)hk_block_cells(h->storage, 0);
    for (size_t i = 0, n = hk_count_stored(h->storage); i < n; i++)
        cells[i] = (hk_cell){cells[i].count / divisor, cells[i].sumw2 / divisor / divisor};
    return HIST_OK;
}

static hist_status scale(hist_t *h, hk_plain_operation *operation, double number) {
    HK_TRY(hk_check_counts(h, "scaling"));
    HK_TRY(hk_lock_to_change(h));
    hist_status status = hk_on_rounded(h, operation, &number);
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
