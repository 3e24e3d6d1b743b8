#include "src/statistics/pairs.h"

#include <stdio.h>

static hk_bin first_bin_of(const hk_run *run) {
    hk_bin bin = {.h = run->h};
    memcpy(bin.index, run->index, sizeof bin.index);
    return bin;
}

static hk_tag name_on_axis(const hist_axis_t *axis, size_t index) {
    if (hk_has_categories(axis))
        return hk_category_tag(hk_category_at(axis, index));
    hk_tag tag;
    size_t bin = index - hk_underflow(axis);
    if (hk_is_flow(axis, index))
        snprintf(tag.text, sizeof tag.text, "%s", index ? "overflow" : "underflow");
    else if (hk_is_discrete(axis))
        snprintf(tag.text, sizeof tag.text, "bin %zu (%.0f)", bin, axis->edges[bin]);
    else
        snprintf(tag.text, sizeof tag.text, "bin %zu [%s, %s)", bin,
                 hk_digits(axis->edges[bin]).text, hk_digits(axis->edges[bin + 1]).text);
    return tag;
}

hk_bin_name hk_name_bin(const hk_bin *bin) {
    hk_bin_name name = {""};
    for (size_t a = 0, used = 0; a < bin->h->ndim && used < sizeof name.text; a++) {
        const hist_axis_t *axis = bin->h->axes[a];
        used += (size_t)snprintf(name.text + used, sizeof name.text - used, "%s%.64s%s%s",
                                 a ? ", " : "", hist_axis_name(axis), axis->name ? " " : "",
                                 name_on_axis(axis, bin->index[a]).text);
    }
    return name;
}

hist_status hk_visit_pairs(const hist_t *a, const hist_t *b, unsigned flags, hk_pair_visitor *visit,
                           void *context) {
    const hk_pairing with_a = hk_pair_in_order(a), with_b = hk_pair_in_order(b);
    hk_box box = hk_box_of(a, flags);
    for (hk_run run = hk_runs(a, &box); hk_next_run(&run);) {
        hk_partner partner = hk_partner_run(&run, &with_b);
        hk_bin bin = first_bin_of(&run);
        for (size_t i = 0; i < run.n; i++, bin.index[run.axis]++)
            HK_TRY(visit(context, &bin, hk_cell_after(run.h->storage, run.cells, i),
                         hk_partner_cell(&partner, i)));
    }
    box = hk_box_of(b, flags);
    for (hk_run run = hk_runs(b, &box); hk_next_run(&run);) {
        if (hk_partner_run(&run, &with_a).cells)
            continue;
        hk_bin bin = first_bin_of(&run);
        for (size_t i = 0; i < run.n; i++, bin.index[run.axis]++)
            HK_TRY(visit(context, &bin, NULL, hk_cell_after(run.h->storage, run.cells, i)));
    }
    return HIST_OK;
}
