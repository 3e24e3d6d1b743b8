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

void hk_add_to_cells(const hk_adds *given, hk_profile_cell *cells) {
    const hk_adds adds = *given;
    for (size_t i = 0; i < adds.n; i++) {
        if (i % HK_RUN == 0)
            hk_keep_fetching(adds.ahead, i);
        add_entry(cells + adds.places[i], adds.values[i], adds.weights[i]);
    }
}

static void add_to_line(hk_profile_line *line, double value, double weight) {
    hk_profile_cell c = hk_cell_of_line(line);
    add_entry(&c, value, weight);
    *line = (hk_profile_line){{c.sumw, c.sumw2, c.sumwd, c.sumwd2}, {c.pivot, c.sumw2}};
}

void hk_add_to_lines(const hk_path *path, const hk_adds *adds, hk_profile_line *lines) {
    for (size_t i = 0; i < adds->n;) {
        i = path->add_light_runs(adds, lines, i);
        for (size_t stop = MIN(i + 4, adds->n); i < stop; i++)
            add_to_line(lines + adds->places[i], adds->values[i], adds->weights[i]);
    }
}
