#include "src/storage/dense.h"

#include <math.h>

#include "src/storage/exact.h"

hk_dense hk_dense_over(const hist_t *h, const hk_box *box, bool reversed) {
    hk_dense dense = {.box = *box};
    for (size_t d = 0, stride = 1; d < h->ndim; d++) {
        size_t a = reversed ? d : h->ndim - 1 - d;
        dense.stride[a] = stride;
        stride *= box->stop[a] - box->first[a];
    }
    return dense;
}

hist_status hk_check_dense(const hist_t *h, const hk_box *box) {
    if (hk_box_size(h, box) > HIST_MAX_BINS)
        return hk_fail(HIST_ERROR_VALUE,
                       "%zu bins, empty ones included, are past the limit of %d for one array: "
                       "select some categories first",
                       hk_box_size(h, box), HIST_MAX_BINS);
    return HIST_OK;
}

hist_status hk_whole_box(const hist_t *h, size_t n, unsigned flags, hk_box *box) {
    HK_TRY(hk_check_flags(flags, HIST_FLOW));
    *box = hk_box_of(h, flags);
    HK_TRY(hk_check_dense(h, box));
    if (n != hk_box_size(h, box))
        return hk_fail(HIST_ERROR_VALUE, "the histogram has %zu bins %s flow, not %zu",
                       hk_box_size(h, box), flags & HIST_FLOW ? "with" : "without", n);
    return HIST_OK;
}

size_t hk_place_of(const hk_dense *dense, const hk_run *run) {
    size_t at = 0;
    for (size_t a = 0; a < run->h->ndim; a++)
        at += (run->index[a] - dense->box.first[a]) * dense->stride[a];
    return at;
}

void hk_read_dense(const hist_t *h, const hk_dense *dense, hk_member member, double *numbers) {
    if (hk_key_length(h->storage))
        memset(numbers, 0, hk_box_size(h, &dense->box) * sizeof *numbers);
    for (hk_run run = hk_runs(h, &dense->box); hk_next_run(&run);)
        hk_read_cells(h->storage, run.cells, run.n, member, numbers + hk_place_of(dense, &run),
                      dense->stride[run.axis]);
}

hist_status hk_make_room_for(hist_t *h, const hk_dense *dense, hk_member member,
                             const double *numbers) {
    if (hk_is_exact(h)) {
        hk_exact_range range = {0};
        hk_cover_numbers(&range, (int)member, numbers, hk_box_size(h, &dense->box), 1);
        HK_TRY(hk_widen(h->storage, &range));
    }
    if (!hk_key_length(h->storage))
        return HIST_OK;
    for (hk_run run = hk_all_runs(h, &dense->box); hk_next_run(&run);) {
        const double *first = numbers + hk_place_of(dense, &run);
        size_t i = run.cells ? run.n : 0;
        while (i < run.n && hk_is_zeros(first + i * dense->stride[run.axis], sizeof *first))
            i++;
        if (i < run.n && !hk_make_cell(h->storage, run.index))
            return hist_last_status();
    }
    return HIST_OK;
}

void hk_write_dense(hist_t *h, const hk_dense *dense, hk_member member, const double *numbers) {
    for (hk_run run = hk_runs(h, &dense->box); hk_next_run(&run);)
        hk_write_cells(h->storage, run.cells, run.n, member, numbers + hk_place_of(dense, &run),
                       dense->stride[run.axis]);
}

hk_cell hk_shown(const hist_t *h, const void *cell) {
    hk_cell shown = {0, 0};
    if (cell) {
        hk_read_cells(h->storage, cell, 1, HK_COUNTS, &shown.count, 1);
        hk_read_cells(h->storage, cell, 1, HK_SUMW2, &shown.sumw2, 1);
    }
    return shown;
}

hk_cell hk_box_sum(const hist_t *h, const hk_box *box) {
    _Alignas(double) char sum[HK_LARGEST_CELL];
    memset(sum, 0, hk_kind_of(h->storage)->bytes);
    for (hk_run run = hk_runs(h, box); hk_next_run(&run);)
        hk_add_cells(h->storage, sum, 0, run.cells, run.n);
    return hk_shown(h, sum);
}
