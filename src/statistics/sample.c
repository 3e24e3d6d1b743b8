/* Random points, distributed as the bins are. */
#include <math.h>
#include <stdlib.h>

#include "histkit/statistics.h"
#include "kernels/lookup/lookup.h"
#include "src/operations/checks.h"

/* SplitMix64, in [0, 1). Our own generator gives a seed the same points on every platform. */
static double next_uniform(uint64_t *state) {
    uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return (double)((z ^ (z >> 31)) >> 11) * 0x1p-53;
}

/* Always below hi: a sum that rounded up would fall in the next bin. */
static double between(double lo, double hi, double fraction) {
    return fmin(lo + fraction * (hi - lo), nextafter(hi, lo));
}

static void write_point(const hist_t *h, size_t bin, unsigned flags, uint64_t *state,
                        double *point) {
    for (size_t a = h->ndim; a-- > 0; bin /= h->axes[a]->nbins) {
        const double *edge = &h->axes[a]->edges[bin % h->axes[a]->nbins];
        point[a] = !(flags & HIST_LOWER_EDGES) && !hk_is_discrete(h->axes[a])
                       ? between(edge[0], edge[1], next_uniform(state))
                       : edge[0];
    }
}

static hist_status draw(const hist_t *h, uint64_t state, unsigned flags, double *points, size_t n) {
    HK_TRY(hk_check_counts(h, "sampling"));
    for (size_t a = 0; a < h->ndim; a++)
        HK_TRY((flags & HIST_LOWER_EDGES ? hk_check_edges : hk_check_bounded)(h, a, "sampling"));
    HK_TRY(hk_check_distribution(h, "sampling"));
    hk_box box = hk_box_of(h, 0);
    size_t nbins = hk_box_size(h, &box);
    double *below = hk_alloc(nbins + 1, sizeof *below);
    if (!below)
        return HIST_ERROR_MEMORY;
    hk_dense dense = hk_dense_over(h, &box, false);
    hk_read_dense(h, &dense, HK_COUNTS, below + 1);
    for (size_t i = 0; i < nbins; i++)
        below[i + 1] += below[i];
    for (size_t i = 0; i < n; i++) {
        double target = between(0, below[nbins], next_uniform(&state));
        size_t bin = hk_search_edges(below, nbins, target) - 1;
        write_point(h, bin, flags, &state, points + i * h->ndim);
    }
    free(below);
    return HIST_OK;
}

hist_status hist_sample(const hist_t *h, uint64_t seed, unsigned flags, double *points, size_t n) {
    if (n)
        HK_TRY(hk_given(points));
    HK_TRY(hk_check_flags(flags, flags & HIST_UNIFORM ? HIST_UNIFORM : HIST_LOWER_EDGES));
    HK_TRY(hk_lock_current(h));
    hist_status status = draw(h, seed, flags, points, n);
    hk_unlock(h);
    return status;
}
