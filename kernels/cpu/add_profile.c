/* Adds a chunk's entries to a profile's cells, to the bits that hk_add_to_profile gives. */
#include "kernels/cpu/add.h"

typedef double loose_pair __attribute__((vector_size(16), aligned(8), may_alias));

typedef int64_t lanes __attribute__((vector_size(16)));

HK_INLINE bool are_both(lanes truths) {
#ifdef __SSE2__
    return _mm_movemask_pd((__m128d)truths) == 3;
#else
    return truths[0] & truths[1];
#endif
}

/* The first of x and of y to one pair, and the second to the other. */
HK_INLINE void add_across(double *first, double *second, hk_pair x, hk_pair y) {
    *(loose_pair *)first += hk_firsts(x, y);
    *(loose_pair *)second += hk_seconds(x, y);
}

__attribute__((noinline)) static void add_slowly(hk_profile_cell *cell, double y, double w) {
    hk_add_to_profile(cell, y, w);
}

/* Nearly every entry is lighter than its cell, which then keeps its pivot. One that gives NaN may
 * have weight 0, and must then change nothing. */
HK_INLINE bool add_quickly(hk_profile_cell *cell, double y, double w) {
    double w2 = w * w, d = y - cell->pivot, wd = w * d, wd2 = wd * d;
    if (__builtin_expect(!(w2 < cell->sumw2) || isnan(wd2), 0))
        return false;
    *(loose_pair *)&cell->sumw += (loose_pair){w, w2};
    *(loose_pair *)&cell->sumwd += (loose_pair){wd, wd2};
    return true;
}

HK_INLINE void add_entry(hk_profile_cell *cell, double y, double w) {
    if (!add_quickly(cell, y, w))
        add_slowly(cell, y, w);
}

/* In registers, where an add need not wait for the last one's store. Returns how many it added. */
static size_t add_to_one_cell(const hk_adds *adds, hk_profile_cell *to, const double *values,
                              const double *weights) {
    hk_profile_cell cell = *to;
    size_t i = 0;
    for (; i < adds->n && add_quickly(&cell, values[i], weights[i]); i++)
        if (i % HK_RUN == 0)
            hk_fetch(adds->ahead, i, 1);
    *to = cell;
    return i;
}

/* Four entries, in pairs and with one branch. A cell only gets heavier, so each may be weighed
 * before the others are added. */
HK_INLINE bool add_four(hk_profile_cell *cells, const uint32_t *places, const double *values,
                        const double *weights) {
    hk_profile_cell *at[4];
    hk_pair w[2], w2[2], wd[2], wd2[2];
    lanes light = {-1, -1};
    for (size_t j = 0; j < 2; j++) {
        hk_profile_cell *a = at[2 * j] = cells + places[2 * j];
        hk_profile_cell *b = at[2 * j + 1] = cells + places[2 * j + 1];
        hk_pair d = ((const loose_pair *)values)[j] - (hk_pair){a->pivot, b->pivot};
        w[j] = ((const loose_pair *)weights)[j];
        w2[j] = w[j] * w[j];
        wd[j] = w[j] * d;
        wd2[j] = wd[j] * d;
        /* Adding 0 * wd2 brings in its NaN. */
        light &= (lanes)(w2[j] + 0 * wd2[j] < (hk_pair){a->sumw2, b->sumw2});
    }
    if (__builtin_expect(!are_both(light), 0))
        return false;
    for (size_t j = 0; j < 2; j++) {
        add_across(&at[2 * j]->sumw, &at[2 * j + 1]->sumw, w[j], w2[j]);
        add_across(&at[2 * j]->sumwd, &at[2 * j + 1]->sumwd, wd[j], wd2[j]);
    }
    return true;
}

void hk_add_to_profiles(const hk_adds *given, hk_profile_cell *cells, const double *values,
                        const double *weights) {
    const hk_adds adds = *given;
    size_t i = adds.one_cell ? add_to_one_cell(&adds, cells + *adds.places, values, weights) : 0;
    while (i + HK_RUN <= adds.n) {
        hk_fetch(adds.ahead, i, 1);
#pragma GCC unroll 2
        for (size_t half = 0; half < 2; half++, i += 4)
            if (!add_four(cells, adds.places + i, values + i, weights + i))
                for (size_t j = i; j < i + 4; j++)
                    add_slowly(cells + adds.places[j], values[j], weights[j]);
    }
    for (; i < adds.n; i++)
        add_entry(cells + adds.places[i], values[i], weights[i]);
}
