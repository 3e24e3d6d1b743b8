/* Joining bins, by a factor or up to given edges. */
#include <math.h>
#include <stdio.h>

#include "histkit/operations.h"
#include "kernels/lookup/lookup.h"
#include "src/operations/regroup.h"

/* In bin widths: above the rounding of linspace, and far below any shift that a user means. */
#define EDGE_TOLERANCE 1e-9

static hist_status check_factor(const hist_t *h, size_t axis, size_t factor) {
    HK_TRY(hk_check_edges(h, axis, "rebin"));
    size_t nbins = h->axes[axis]->nbins;
    if (factor && nbins % factor == 0)
        return HIST_OK;
    char list[1024] = "1";
    size_t length = 1, divisor = 2;
    for (; divisor <= nbins && length < sizeof list - 32; divisor++)
        if (nbins % divisor == 0)
            length += (size_t)snprintf(list + length, sizeof list - length, ", %zu", divisor);
    return hk_fail(HIST_ERROR_VALUE, "%zu does not divide the %zu bins of %s; these do: %s%s",
                   factor, nbins, hk_axis_tag(h->axes[axis], axis).text, list,
                   divisor <= nbins ? "..." : "");
}

hist_t *hist_rebin(const hist_t *h, size_t axis, size_t factor) {
    if (hk_lock_current(h))
        return NULL;
    hist_t *result = NULL;
    if (!check_factor(h, axis, factor))
        result = hk_with_axis(h, axis, hk_grouped(h->axes[axis], 0, h->axes[axis]->nbins, factor));
    hk_unlock(h);
    return result;
}

/* Replaces *edge by the nearest existing edge, which must be within the tolerance. */
static hist_status snap(const hist_axis_t *axis, size_t index, double *edge) {
    size_t above = hk_search_edges(axis->edges, axis->nbins, *edge);
    above = above < 1 ? 1 : above > axis->nbins ? axis->nbins : above;
    double lo = axis->edges[above - 1], hi = axis->edges[above];
    double nearest = *edge == lo || *edge - lo < hi - *edge ? lo : hi;
    /* Beside an infinite bin, rounding is measured by the edge itself. */
    double reach = isinf(lo) || isinf(hi) ? EDGE_TOLERANCE * fabs(nearest)
                                          : EDGE_TOLERANCE * hi - EDGE_TOLERANCE * lo;
    if (*edge != nearest && (isinf(nearest) || fabs(*edge - nearest) > reach))
        return hk_fail(HIST_ERROR_VALUE,
                       "the new edges must be a subset of those of %s, but %s is not an edge; "
                       "the nearest is %s",
                       hk_axis_tag(axis, index).text, hk_digits(*edge).text,
                       hk_digits(nearest).text);
    *edge = nearest;
    return HIST_OK;
}

static hist_axis_t *snapped(const hist_t *h, size_t axis, const double *edges, size_t n_edges) {
    if (hk_check_edges(h, axis, "rebin"))
        return NULL;
    hist_axis_t *subset = hist_axis_variable(edges, n_edges);
    for (size_t i = 0; subset && i < n_edges; i++)
        if (snap(h->axes[axis], axis, &subset->edges[i])) {
            hist_axis_free(subset);
            return NULL;
        }
    return subset ? hk_axis_checked(subset) : NULL;
}

hist_t *hist_rebin_edges(const hist_t *h, size_t axis, const double *edges, size_t n_edges) {
    if (hk_lock_current(h))
        return NULL;
    hist_t *result = hk_with_axis(h, axis, snapped(h, axis, edges, n_edges));
    hk_unlock(h);
    return result;
}
