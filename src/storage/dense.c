#include "src/storage/dense.h"

#include <math.h>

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

size_t hk_place_of(const hk_dense *dense, const hk_run *run) {
    size_t at = 0;
    for (size_t a = 0; a < run->h->ndim; a++)
        at += (run->index[a] - dense->box.first[a]) * dense->stride[a];
    return at;
}

void hk_read_dense(const hist_t *h, const hk_dense *dense, hk_member member, double *numbers) {
    if (h->storage.key_length)
        memset(numbers, 0, hk_box_size(h, &dense->box) * sizeof *numbers);
    for (hk_run run = hk_runs(h, &dense->box); hk_next_run(&run);)
        h->storage.kind->read(run.cells, run.n, member, numbers + hk_place_of(dense, &run),
                              dense->stride[run.axis]);
}

hist_status hk_make_room_for(hist_t *h, const hk_dense *dense, const double *numbers) {
    if (!h->storage.key_length)
        return HIST_OK;
    for (hk_run run = hk_all_runs(h, &dense->box); hk_next_run(&run);) {
        const double *first = numbers + hk_place_of(dense, &run);
        size_t i = run.cells ? run.n : 0;
        while (i < run.n && hk_is_zeros(first + i * dense->stride[run.axis], sizeof *first))
            i++;
        if (i < run.n && !hk_make_cell(&h->storage, run.index))
            return hist_last_status();
    }
    return HIST_OK;
}

void hk_write_dense(hist_t *h, const hk_dense *dense, hk_member member, const double *numbers) {
    for (hk_run run = hk_runs(h, &dense->box); hk_next_run(&run);)
        h->storage.kind->write(run.cells, run.n, member, numbers + hk_place_of(dense, &run),
                               dense->stride[run.axis]);
}

void hk_take_sumw2_from_counts(hist_t *h, const hk_box *box) {
    for (hk_run run = hk_runs(h, box); hk_next_run(&run);)
        for (hk_cell *cell = run.cells; cell < (hk_cell *)run.cells + run.n; cell++)
            cell->sumw2 = fabs(cell->count);
}

hk_cell hk_shown(const hist_t *h, const void *cell) {
    hk_cell shown = {0, 0};
    if (cell) {
        h->storage.kind->read(cell, 1, HK_COUNTS, &shown.count, 1);
        h->storage.kind->read(cell, 1, HK_SUMW2, &shown.sumw2, 1);
    }
    return shown;
}

hk_cell hk_box_sum(const hist_t *h, const hk_box *box) {
    hk_cell sum = {0, 0};
    for (hk_run run = hk_runs(h, box); hk_next_run(&run);)
        h->storage.kind->add(&sum, 0, run.cells, run.n);
    return hk_shown(h, &sum);
}
