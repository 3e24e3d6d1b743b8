/* The private cells of a profile, and their vector add.
 *
 * Idea: nearly every entry is light, with a smaller w^2 than its cell's sumw2. The cell then keeps
 * its pivot, and the add is four plain sums. The bits are those that hk_add_to_profile gives. */
#ifndef HK_PROFILE_LINE_H
#define HK_PROFILE_LINE_H

#include "kernels/cpu/four_sums.h"

/* A private cell: one cache line, with the sums side by side. */
typedef struct hk_profile_line {
    _Alignas(64) double sums[4];
    /* The limit is an earlier value of sumw2. It rarely changes, so reading it waits for no add. */
    double pivot_and_limit[2];
} hk_profile_line;

static inline hk_profile_cell hk_cell_of_line(const hk_profile_line *line) {
    const double *sums = line->sums;
    return (hk_profile_cell){sums[0], sums[1], line->pivot_and_limit[0], sums[2], sums[3]};
}

/* Adds HK_REALS entries. False, having added nothing, if one may not be light, or has a term that
 * is not finite: that entry may have weight 0, and must then change nothing. */
HK_INLINE bool hk_add_if_light(hk_profile_line *lines, const uint32_t *places, const double *values,
                               const double *weights) {
    hk_profile_line *at[HK_REALS];
    const double *pairs[HK_REALS];
    for (size_t j = 0; j < HK_REALS; j++) {
        at[j] = lines + places[j];
        pairs[j] = at[j]->pivot_and_limit;
    }
    hk_reals pivots, limits, terms[4];
    hk_read_pairs(pairs, &pivots, &limits);
    hk_reals w = *(const hk_reals *)weights, d = *(const hk_reals *)values - pivots;
    hk_reals w2 = w * w, wd = w * d, wd2 = wd * d;
    if (__builtin_expect(!hk_all_true((hk_words)(w2 + 0 * wd2 < limits)), 0))
        return false;
    hk_transpose(terms, w, w2, wd, wd2);
    for (size_t j = 0; j < 4; j++)
        ((hk_reals *)at[j / HK_ENTRY_VECTORS]->sums)[j % HK_ENTRY_VECTORS] += terms[j];
    return true;
}

#endif
