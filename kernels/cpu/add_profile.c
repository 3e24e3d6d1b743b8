/* Adds a chunk's entries to a profile's cells, to the bits that hk_add_to_profile gives. */
#include "kernels/cpu/add.h"

typedef double loose_pair __attribute__((vector_size(16), aligned(8), may_alias));

__attribute__((noinline, cold)) static void add_slowly(hk_profile_cell *cell, double y, double w) {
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

void hk_add_to_profiles(const hk_adds *given, hk_profile_cell *cells, const double *values,
                        const double *weights) {
    const hk_adds adds = *given;
    size_t i = adds.one_cell ? add_to_one_cell(&adds, cells + *adds.places, values, weights) : 0;
    for (size_t at[4]; i + HK_RUN <= adds.n;) {
        hk_fetch(adds.ahead, i, 1);
#pragma GCC unroll 2
        for (size_t half = 0; half < 2; half++) {
            hk_read_four(at, adds.places + i);
#pragma GCC unroll 4
            for (size_t j = 0; j < 4; j++, i++)
                add_entry(cells + at[j], values[i], weights[i]);
        }
    }
    for (; i < adds.n; i++)
        add_entry(cells + adds.places[i], values[i], weights[i]);
}
