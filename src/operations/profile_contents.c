/* Copying a profile's moments out and in. */
#include "src/operations/checks.h"

enum { N_MOMENTS = 4 };

static hist_status whole_profile(const hist_t *h, size_t n, unsigned flags, hk_dense *dense) {
    HK_TRY(hk_check_profile(h));
    hk_box box;
    HK_TRY(hk_whole_box(h, n, flags, &box));
    *dense = hk_dense_over(h, &box, false);
    return HIST_OK;
}

hist_status hist_get_moments(const hist_t *h, double *sumw, double *sumw2, double *means,
                             double *variances, size_t n, unsigned flags) {
    static const hk_member MEMBERS[] = {HK_WEIGHTS, HK_SQUARED_WEIGHTS, HK_COUNTS, HK_VARIANCE};
    double *arrays[N_MOMENTS] = {sumw, sumw2, means, variances};
    HK_TRY(hk_lock_current(h));
    hk_dense dense;
    hist_status status = whole_profile(h, n, flags, &dense);
    for (size_t i = 0; !status && i < N_MOMENTS; i++)
        if (arrays[i])
            hk_read_dense(h, &dense, MEMBERS[i], arrays[i]);
    hk_unlock(h);
    return status;
}

hist_status hist_set_moments(hist_t *h, const double *sumw, const double *sumw2,
                             const double *means, const double *variances, size_t n,
                             unsigned flags) {
    static const hk_member MEMBERS[] = {HK_WEIGHTS, HK_SQUARED_WEIGHTS, HK_PIVOT, HK_VARIANCE};
    const double *arrays[N_MOMENTS] = {sumw, sumw2, means, variances};
    if (n && (hk_given(sumw) || hk_given(sumw2) || hk_given(means) || hk_given(variances)))
        return HIST_ERROR_VALUE;
    HK_TRY(hk_lock_to_change(h));
    hk_growth before = hk_growth_of(h);
    hk_dense dense;
    hist_status status = whole_profile(h, n, flags, &dense);
    for (size_t i = 0; !status && i < N_MOMENTS; i++)
        status = hk_make_room_for(h, &dense, MEMBERS[i], arrays[i]);
    for (size_t i = 0; !status && i < N_MOMENTS; i++)
        hk_write_dense(h, &dense, MEMBERS[i], arrays[i]);
    if (status)
        hk_shrink_to(h, &before);
    hk_unlock(h);
    return status;
}
