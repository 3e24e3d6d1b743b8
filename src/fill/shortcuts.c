/* The simpler fill functions, which all call hist_fill_many. */
#include "histkit/fill.h"
#include "src/error.h"

hist_status hist_fill_columns(hist_t *h, const hist_input *input,
                              const hist_fill_options *options) {
    HK_TRY(hk_given(input));
    return hist_fill_many(&h, input, 1, options);
}

static hist_status fill_doubles(hist_t *h, size_t ndim, const double *x, const double *y,
                                const double *w, size_t n, int device) {
    const hist_column columns[] = {
        {.data = x, .length = n}, {.data = y, .length = n}, {.data = w, .length = n}};
    const hist_input input = {.size = sizeof input,
                              .coords = columns,
                              .n_coords = ndim,
                              .weights = &columns[2],
                              .n_weights = w != NULL};
    const hist_fill_options options = {.size = sizeof options, .device = device};
    return hist_fill_columns(h, &input, &options);
}

hist_status hist_fill(hist_t *h, const double *x, const double *w, size_t n) {
    return fill_doubles(h, 1, x, NULL, w, n, HIST_CPU);
}

hist_status hist_fill_gpu(hist_t *h, const double *x, const double *w, size_t n) {
    return fill_doubles(h, 1, x, NULL, w, n, HIST_GPU);
}

hist_status hist_fill_2d(hist_t *h, const double *x, const double *y, const double *w, size_t n) {
    return fill_doubles(h, 2, x, y, w, n, HIST_CPU);
}

hist_status hist_fill_2d_gpu(hist_t *h, const double *x, const double *y, const double *w,
                             size_t n) {
    return fill_doubles(h, 2, x, y, w, n, HIST_GPU);
}
