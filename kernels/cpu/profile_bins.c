#include "kernels/cpu/profile_bins.h"

#include <sys/param.h>

#include "kernels/cpu/path.h"

HK_INLINE void add_entry(hk_profile_cell *cell, double y, double w) {
    double w2 = w * w, d = y - cell->pivot, wd = w * d, wd2 = wd * d;
    if (__builtin_expect(!(w2 < cell->sumw2) || isnan(wd2), 0)) {
        hk_add_to_profile(cell, y, w);
        return;
    }
    cell->sumw += w;
    cell->sumw2 += w2;
    cell->sumwd += wd;
    cell->sumwd2 += wd2;
}

/* In registers, where an add need not wait for the last one's store. */
static hk_profile_cell with_entries(hk_profile_cell cell, const double *values,
                                    const double *weights, size_t n) {
    for (size_t i = 0; i < n; i++)
        add_entry(&cell, values[i], weights[i]);
    return cell;
}

void hk_add_to_cells(const hk_adds *adds, hk_profile_cell *cells, const double *values,
                     const double *weights) {
    const uint32_t *places = adds->places;
    if (adds->one_cell)
        cells[*places] = with_entries(cells[*places], values, weights, adds->n);
    for (size_t i = 0, n = adds->one_cell ? 0 : adds->n; i < n; i++) {
        if (i % HK_RUN == 0)
            hk_keep_fetching(adds->ahead, i);
        add_entry(cells + places[i], values[i], weights[i]);
    }
}

static void add_to_line(hk_profile_line *line, const double *values, const double *weights,
                        size_t n) {
    hk_profile_cell c = with_entries(hk_cell_of_line(line), values, weights, n);
    *line = (hk_profile_line){{c.sumw, c.sumw2, c.sumwd, c.sumwd2}, {c.pivot, c.sumw2}};
}

void hk_add_to_lines(const hk_path *path, const hk_adds *adds, hk_profile_line *lines,
                     const double *values, const double *weights) {
    if (adds->one_cell) {
        add_to_line(lines + *adds->places, values, weights, adds->n);
        return;
    }
    for (size_t i = 0; i < adds->n;) {
        i = path->add_light_runs(adds, lines, values, weights, i);
        for (size_t stop = MIN(i + 4, adds->n); i < stop; i++)
            add_to_line(lines + adds->places[i], values + i, weights + i, 1);
    }
}
