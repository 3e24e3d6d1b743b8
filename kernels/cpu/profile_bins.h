/* Adds entries to a profile, to the bits that hk_add_to_profile gives. Nearly every entry is
 * lighter than its cell, which then keeps its pivot, and the add is four plain sums. */
#ifndef HK_PROFILE_BINS_H
#define HK_PROFILE_BINS_H

#include "kernels/cpu/add.h"
#include "kernels/cpu/four_sums.h"

/* A private cell: one cache line, with the sums side by side. */
typedef struct hk_profile_line {
    _Alignas(64) double sums[4];
    /* The limit is what sumw2 once was. It changes rarely, so reading it waits for no add. */
    double pivot_and_limit[2];
} hk_profile_line;

static inline hk_profile_cell hk_cell_of_line(const hk_profile_line *line) {
    const double *sums = line->sums;
    return (hk_profile_cell){sums[0], sums[1], line->pivot_and_limit[0], sums[2], sums[3]};
}

void hk_add_to_cells(const hk_adds *adds, hk_profile_cell *cells);

/* False, having added nothing, if an entry may be heavier than its cell or has a term that is not
 * finite. Such an entry may have weight 0, and must then change nothing. */
HK_INLINE bool hk_add_light_entries(hk_profile_line *lines, const uint32_t *places,
                                    const double *values, const double *weights) {
    hk_profile_line *at[HK_ACROSS];
    const double *pairs[HK_ACROSS];
    for (size_t j = 0; j < HK_ACROSS; j++) {
        at[j] = lines + places[j];
        pairs[j] = at[j]->pivot_and_limit;
    }
    hk_reals pivots, limits, terms[4];
    hk_read_pairs(pairs, &pivots, &limits);
    hk_reals w = *(const hk_reals *)weights, d = *(const hk_reals *)values - pivots;
    hk_reals w2 = w * w, wd = w * d, wd2 = wd * d;
    if (__builtin_expect(!hk_all_true((hk_words)(w2 + 0 * wd2 < limits)), 0))
        return false;
    hk_turn(terms, w, w2, wd, wd2);
    for (size_t j = 0; j < 4; j++)
        ((hk_reals *)at[j / HK_PIECES]->sums)[j % HK_PIECES] += terms[j];
    return true;
}

/* Goes on from entry i. Returns the first that it could not add. */
HK_INLINE size_t hk_add_light_runs(const hk_adds *given, hk_profile_line *lines, size_t i) {
    const hk_adds adds = *given;
    while (i + HK_RUN <= adds.n) {
        hk_keep_fetching(adds.ahead, i);
#pragma GCC unroll 4
        for (size_t j = 0; j < HK_RUN; j += HK_ACROSS, i += HK_ACROSS)
            if (!hk_add_light_entries(lines, adds.places + i, adds.values + i, adds.weights + i))
                return i;
    }
    return i;
}

struct hk_path;
void hk_add_to_lines(const struct hk_path *path, const hk_adds *adds, hk_profile_line *lines);

#endif
