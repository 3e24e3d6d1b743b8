/* A profile's cell, and its arithmetic for the CPU and the GPU.
 *
 * It sums distances from a pivot, which is one of the values in the cell. Plain sums of y and y^2
 * would lose the spread of values far from zero, and a running mean would lose everything whenever
 * the weights add up to 0. */
#ifndef HK_PROFILE_H
#define HK_PROFILE_H

#include "kernels/shared.h"

typedef struct hk_profile_cell {
    double sumw, sumw2;
    double pivot;
    double sumwd, sumwd2; /* of w d and w d^2, where d is the value less the pivot */
} hk_profile_cell;

/* The same entries, about another pivot. */
HK_SHARED hk_profile_cell hk_repivoted(hk_profile_cell cell, double pivot) {
    double shift = cell.pivot - pivot, moved = cell.sumw * shift;
    cell.pivot = pivot;
    cell.sumwd2 += shift * (2 * cell.sumwd + moved);
    cell.sumwd += moved;
    return cell;
}

/* An infinite value must not be a pivot. Distances from it would make the mean NaN, so the result
 * would depend on which entry came first. */
HK_SHARED hk_profile_cell hk_with_finite_pivot(hk_profile_cell cell) {
    return cell.pivot - cell.pivot == 0 ? cell : hk_repivoted(cell, 0);
}

/* Adds one cell to another. The one with the larger sumw2 keeps its pivot, so that an outlier of
 * little weight does not become the pivot. */
HK_SHARED void hk_pool(hk_profile_cell *to, hk_profile_cell from) {
    if (from.sumw == 0 && from.sumw2 == 0)
        return;
    from = hk_with_finite_pivot(from);
    if (to->sumw == 0 && to->sumw2 == 0) {
        *to = from;
        return;
    }
    *to = hk_with_finite_pivot(*to); /* a file from another program may have an infinite one */
    if (from.sumw2 > to->sumw2)
        *to = hk_repivoted(*to, from.pivot);
    else
        from = hk_repivoted(from, to->pivot);
    to->sumw += from.sumw;
    to->sumw2 += from.sumw2;
    to->sumwd += from.sumwd;
    to->sumwd2 += from.sumwd2;
}

/* An entry of weight 0 changes nothing, whatever its value. */
HK_SHARED void hk_add_to_profile(hk_profile_cell *cell, double value, double w) {
    hk_profile_cell entry = {w, w * w, value, 0, 0};
    hk_pool(cell, entry);
}

#endif
