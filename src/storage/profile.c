/* A profile's kind of cell. Its numbers mean what those of ROOT's TProfile mean. */
#include "kernels/profile.h"

#include <math.h>

#include "src/storage/cell_kind.h"

static void add(const hk_cell_kind *kind, void *to, size_t step, const void *cells, size_t n) {
    (void)kind;
    for (size_t i = 0; i < n; i++)
        hk_pool((hk_profile_cell *)to + i * step, ((const hk_profile_cell *)cells)[i]);
}

static double variance(const hk_profile_cell *cell) {
    double distance = cell->sumwd / cell->sumw;
    return cell->sumwd2 / cell->sumw - distance * distance;
}

/* The denominator of the corrected variance. For a single entry it must be exactly 0. */
static double free_weights(const hk_profile_cell *cell) {
    return cell->sumw * cell->sumw == cell->sumw2 ? 0 : cell->sumw - cell->sumw2 / cell->sumw;
}

static double derive(const hk_profile_cell *cell, hk_member member) {
    if (cell->sumw == 0)
        return member == HK_SAMPLE_MEAN && (cell->sumwd != 0 || cell->sumwd2 != 0) ? NAN : 0;
    switch (member) {
    case HK_SAMPLE_MEAN:
    case HK_COUNTS:
        return cell->pivot + cell->sumwd / cell->sumw;
    case HK_SUMW2:
        return fabs(variance(cell)) * (cell->sumw2 / cell->sumw / cell->sumw);
    case HK_VARIANCE:
        return variance(cell);
    default:
        return free_weights(cell) == 0 ? 0 : variance(cell) * cell->sumw / free_weights(cell);
    }
}

static bool is_stored(hk_member member) {
    return member >= HK_WEIGHTS && member <= HK_SUMWD2;
}

static void read(const hk_cell_kind *kind, const void *cells, size_t n, hk_member member,
                 double *numbers, size_t stride) {
    (void)kind;
    for (const hk_profile_cell *cell = cells; n--; cell++, numbers += stride)
        *numbers =
            is_stored(member) ? ((const double *)cell)[member - HK_WEIGHTS] : derive(cell, member);
}

static void write(const hk_cell_kind *kind, void *cells, size_t n, hk_member member,
                  const double *numbers, size_t stride) {
    (void)kind;
    for (hk_profile_cell *cell = cells; n--; cell++, numbers += stride) {
        if (is_stored(member)) {
            ((double *)cell)[member - HK_WEIGHTS] = *numbers;
            continue;
        }
        double weights = member == HK_VARIANCE || cell->sumw == 0 ? cell->sumw : free_weights(cell);
        /* The weights cancelled and the values were lost, so no later sum has a mean. */
        bool lost = cell->sumw == 0 && cell->sumw2 > 0 && !isfinite(cell->pivot);
        cell->pivot = cell->sumw == 0 ? 0 : cell->pivot;
        cell->sumwd = lost ? NAN : 0;
        cell->sumwd2 = weights == 0 ? 0 : *numbers * weights; /* others write NaN for one entry */
    }
}

static const hk_cell_methods METHODS = {add, read, write};
const hk_cell_kind HK_PROFILE = {.methods = &METHODS, .bytes = sizeof(hk_profile_cell)};
