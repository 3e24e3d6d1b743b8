/* Multiplying or dividing every bin by one number. */
#include <math.h>

#include "src/histogram.h"

hist_status hist_scale(hist_t *h, double factor) {
    if (!isfinite(factor))
        return hk_fail(HIST_ERROR_VALUE, "the scale factor must be finite, not %s",
                       hk_digits(factor).text);
    HK_TRY(hk_lock_to_change(h));
    hk_cell *cells = hk_block_cells(&h->storage, 0);
    for (size_t i = 0, n = hk_count_stored(&h->storage); i < n; i++)
        cells[i] = (hk_cell){cells[i].count * factor, cells[i].sumw2 * factor * factor};
    hk_unlock(h);
    return HIST_OK;
}

hist_status hist_divide_by(hist_t *h, double divisor) {
    if (divisor == 0 || isnan(divisor))
        return hk_fail(HIST_ERROR_VALUE, "a histogram cannot be divided by the number %s",
                       divisor == 0 ? "0" : "NaN");
    HK_TRY(hk_lock_to_change(h));
    hk_cell *cells = hk_block_cells(&h->storage, 0);
    for (size_t i = 0, n = hk_count_stored(&h->storage); i < n; i++)
        cells[i] = (hk_cell){cells[i].count / divisor, cells[i].sumw2 / divisor / divisor};
    hk_unlock(h);
    return HIST_OK;
}
