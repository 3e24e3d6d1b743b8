#include "kernels/cpu/weight_range.h"

static void take_in(hk_weight_range *range, double w) {
    double size = fabs(w);
    if (size > 0 && size < INFINITY) {
        range->least = size < range->least ? size : range->least;
        range->most = size > range->most ? size : range->most;
    }
}

hk_weight_range hk_cpu_weight_range(const hk_job *job, size_t threads) {
    (void)threads;
    hk_weight_range range = {INFINITY, 0};
    for (const hk_weight *k = job->weights; k < job->weights + job->n_weights; k++) {
        if (!k->column.data)
            take_in(&range, k->constant);
        size_t rows = k->column.per_event ? job->stop_event : job->stop;
        for (size_t row = 0; k->column.data && row < rows; row++)
            take_in(&range, hk_read_double(hk_element(&k->column, row), k->column.type));
    }
    return range;
}
