/* The integral, and dividing by it. */
#include "src/operations/box.h"

hist_status hist_integral(const hist_t *h, unsigned flags, double *integral) {
    HK_TRY(hk_given(integral));
    HK_TRY(hk_check_flags(flags, HIST_WIDTH | HIST_FLOW));
    HK_TRY(hk_lock_current(h));
    double sum = 0;
    for (hk_box box = hk_box_of(h, flags); box.cell; hk_step(&box))
        sum += box.cell->count * (flags & HIST_WIDTH ? hk_box_volume(&box) : 1);
    hk_unlock(h);
    *integral = sum;
    return HIST_OK;
}

hist_t *hist_normalize(const hist_t *h, unsigned flags) {
    hist_t *result = hk_check_flags(flags, HIST_WIDTH) ? NULL : hist_copy(h);
    if (!result)
        return NULL;
    double total = hk_box_sum(hk_box_of(result, 0)).count;
    if (hk_check_total(total, "normalizing")) {
        hist_free(result);
        return NULL;
    }
    for (hk_box box = hk_box_of(result, HIST_FLOW); box.cell; hk_step(&box)) {
        double by = total * (flags & HIST_WIDTH ? hk_box_volume(&box) : 1);
        *box.cell = (hk_cell){box.cell->count / by, box.cell->sumw2 / by / by};
    }
    return result;
}
