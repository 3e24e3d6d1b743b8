/* Multiplying or dividing the bins by a number, or by an array that broadcasts over them. */
#include "histkit/operations.h"
#include "src/storage/algebra.h"

typedef struct scaling {
    const double *numbers;
    hk_dense dense; /* the bins that they cover; the stride is 0 where one serves a whole axis */
    bool divide;
} scaling;

static hist_status fit_axis(const hist_t *h, size_t a, size_t length, hk_box *box) {
    const hist_axis_t *axis = h->axes[a];
    size_t extent = hk_axis_extent(axis);
    if (length == 1 || length == extent)
        return HIST_OK;
    if (length != axis->nbins)
        return hk_fail(HIST_ERROR_VALUE,
                       "the array's shape does not fit: %s has %zu bins (%zu with flow), not %zu",
                       hk_axis_tag(axis, a).text, axis->nbins, extent, length);
    box->first[a] = hk_underflow(axis);
    box->stop[a] = box->first[a] + length;
    return HIST_OK;
}

/* Refuses the numbers that would turn an empty bin into NaN. */
static hist_status check_numbers(const scaling *by, size_t n) {
    for (size_t i = 0; i < n; i++) {
        double x = by->numbers[i];
        if (by->divide ? x == 0 || isnan(x) : !isfinite(x))
            return hk_fail(HIST_ERROR_VALUE, "%s, but element %zu of the array is %s",
                           by->divide ? "a divisor cannot be 0 or NaN"
                                      : "a scale factor must be finite",
                           i, hk_digits(x).text);
    }
    return HIST_OK;
}

static void apply(const hk_run *run, hk_cell *cells, const void *argument) {
    const scaling *by = argument;
    const double *numbers = by->numbers + hk_place_of(&by->dense, run);
    size_t stride = by->dense.stride[run->axis];
    for (size_t i = 0; i < run->n; i++)
        cells[i] = by->divide ? hk_over(cells[i], numbers[i * stride])
                              : hk_times(cells[i], numbers[i * stride]);
}

static hist_status fit_and_apply(hist_t *h, scaling *by, const size_t *shape) {
    by->dense.box = hk_box_of(h, HIST_FLOW);
    size_t n = 1;
    for (size_t a = h->ndim; a-- > 0; n *= shape[a]) {
        HK_TRY(fit_axis(h, a, shape[a], &by->dense.box));
        by->dense.stride[a] = shape[a] == 1 ? 0 : n;
    }
    if (n && !by->numbers)
        return hk_fail(HIST_ERROR_VALUE, "the array is NULL");
    HK_TRY(check_numbers(by, n));
    return n ? hk_change_cells(h, &by->dense.box, apply, by) : HIST_OK;
}

static hist_status scale(hist_t *h, scaling by, const size_t *shape) {
    HK_TRY(hk_given(shape));
    HK_TRY(hk_check_counts(h, "scaling"));
    HK_TRY(hk_lock_to_change(h));
    return hk_unlock_changed(h, fit_and_apply(h, &by, shape));
}

hist_status hist_scale_bins(hist_t *h, const double *factors, const size_t *shape) {
    return scale(h, (scaling){.numbers = factors}, shape);
}

hist_status hist_divide_bins(hist_t *h, const double *divisors, const size_t *shape) {
    return scale(h, (scaling){.numbers = divisors, .divide = true}, shape);
}

static hist_status scale_all(hist_t *h, double number, bool divide) {
    size_t shape[HIST_MAX_AXES];
    for (size_t a = 0; a < HIST_MAX_AXES; a++)
        shape[a] = 1;
    return scale(h, (scaling){.numbers = &number, .divide = divide}, shape);
}

hist_status hist_scale(hist_t *h, double factor) {
    if (!isfinite(factor))
        return hk_fail(HIST_ERROR_VALUE, "the scale factor must be finite, not %s",
                       hk_digits(factor).text);
    return scale_all(h, factor, false);
}

hist_status hist_divide_by(hist_t *h, double divisor) {
    if (divisor == 0 || isnan(divisor))
        return hk_fail(HIST_ERROR_VALUE, "a histogram cannot be divided by the number %s",
                       divisor == 0 ? "0" : "NaN");
    return scale_all(h, divisor, true);
}
