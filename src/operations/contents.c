/* Copying bins, or a profile's moments, to and from the caller's arrays. */
#include "histkit/operations.h"
#include "src/operations/checks.h"

/* One of the caller's arrays, and the member of each cell that it holds. Reading skips a NULL. */
typedef struct array {
    hk_member member;
    const double *numbers;
} array;

size_t hist_size(const hist_t *h, unsigned flags) {
    if (!h || hk_check_flags(flags, HIST_FLOW))
        return 0;
    hk_lock(h);
    hk_box box = hk_box_of(h, flags);
    hk_unlock(h);
    return hk_box_size(h, &box);
}

static hist_status get_arrays(const hist_t *h, const array *arrays, size_t n_arrays, size_t n,
                              unsigned flags) {
    HK_TRY(hk_lock_current(h));
    hk_box box = {0};
    hist_status status = hk_whole_box(h, n, flags, &box);
    hk_dense dense = hk_dense_over(h, &box, false);
    for (size_t i = 0; !status && i < n_arrays; i++)
        if (arrays[i].numbers)
            hk_read_dense(h, &dense, arrays[i].member, (double *)arrays[i].numbers);
    hk_unlock(h);
    return status;
}

hist_status hist_get_bins(const hist_t *h, double *counts, double *sumw2, size_t n,
                          unsigned flags) {
    return get_arrays(h, (array[]){{HK_COUNTS, counts}, {HK_SUMW2, sumw2}}, 2, n, flags);
}

hist_status hist_get_moments(const hist_t *h, double *sumw, double *sumw2, double *means,
                             double *variances, size_t n, unsigned flags) {
    const array arrays[] = {{HK_WEIGHTS, sumw},
                            {HK_SQUARED_WEIGHTS, sumw2},
                            {HK_COUNTS, means},
                            {HK_VARIANCE, variances}};
    HK_TRY(hk_check_profile(h));
    return get_arrays(h, arrays, 4, n, flags);
}

/* Writes nothing until there is room for all. */
static hist_status set_arrays(hist_t *h, const hk_box *box, const array *arrays, size_t n_arrays) {
    hk_dense dense = hk_dense_over(h, box, false);
    for (size_t i = 0; i < n_arrays; i++)
        HK_TRY(hk_make_room_for(h, &dense, arrays[i].member, arrays[i].numbers));
    for (size_t i = 0; i < n_arrays; i++)
        hk_write_dense(h, &dense, arrays[i].member, arrays[i].numbers);
    return HIST_OK;
}

static bool is_weighted(const hist_t *h, const hk_box *box) {
    for (hk_run run = hk_runs(h, box); hk_next_run(&run);)
        for (size_t i = 0; i < run.n; i++) {
            hk_cell cell = hk_shown_in(&run, i);
            if (cell.sumw2 != 0 && cell.sumw2 != fabs(cell.count) && !isnan(cell.count))
                return true;
        }
    return false;
}

static hist_status write_box(hist_t *h, const hk_box *box, const double *counts,
                             const double *sumw2) {
    HK_TRY(hk_check_counts(h, "setting bins"));
    if (!sumw2 && is_weighted(h, box))
        return hk_fail(HIST_ERROR_VALUE,
                       "bare numbers would replace the errors of weighted bins: give sumw2 too, "
                       "assign a histogram, or in Python use `with h.edit() as bins:`");
    if (!sumw2 && hk_are_counts(counts, hk_box_size(h, box)))
        sumw2 = counts;
    HK_TRY(set_arrays(h, box, (array[]){{HK_COUNTS, counts}, {HK_SUMW2, sumw2}}, sumw2 ? 2 : 1));
    if (!sumw2) /* with strides of 0, one number serves every bin */
        hk_write_dense(h, &(hk_dense){.box = *box}, HK_SUMW2, &(double){0});
    return HIST_OK;
}

hist_status hist_set_bins(hist_t *h, const double *counts, const double *sumw2, size_t n,
                          unsigned flags) {
    if (n)
        HK_TRY(hk_given(counts));
    HK_TRY(hk_lock_to_change(h));
    hk_box box;
    hist_status status = hk_whole_box(h, n, flags, &box);
    return hk_unlock_changed(h, status ? status : write_box(h, &box, counts, sumw2));
}

static hist_status assign(hist_t *h, const hist_range *ranges, const double *counts,
                          const double *sumw2, size_t n) {
    hk_box box;
    HK_TRY(hk_box_in(h, ranges, &box));
    if (n != hk_box_size(h, &box))
        return hk_fail(HIST_ERROR_VALUE, "the ranges hold %zu bins, not %zu", hk_box_size(h, &box),
                       n);
    return write_box(h, &box, counts, sumw2);
}

hist_status hist_assign(hist_t *h, const hist_range *ranges, const double *counts,
                        const double *sumw2, size_t n) {
    if (n)
        HK_TRY(hk_given(counts));
    HK_TRY(hk_lock_to_change(h));
    return hk_unlock_changed(h, assign(h, ranges, counts, sumw2, n));
}

hist_status hist_set_moments(hist_t *h, const double *sumw, const double *sumw2,
                             const double *means, const double *variances, size_t n,
                             unsigned flags) {
    const array arrays[] = {{HK_WEIGHTS, sumw},
                            {HK_SQUARED_WEIGHTS, sumw2},
                            {HK_PIVOT, means},
                            {HK_VARIANCE, variances}};
    if (n && (hk_given(sumw) || hk_given(sumw2) || hk_given(means) || hk_given(variances)))
        return HIST_ERROR_VALUE;
    HK_TRY(hk_check_profile(h));
    HK_TRY(hk_lock_to_change(h));
    hk_box box;
    hist_status status = hk_whole_box(h, n, flags, &box);
    return hk_unlock_changed(h, status ? status : set_arrays(h, &box, arrays, 4));
}
