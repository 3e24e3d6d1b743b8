#include "src/tables.h"

#include <stdlib.h>

static bool build(hk_tables *tables, const hist_axis_t *axis, bool clamp) {
    tables->nbins = (uint32_t)axis->nbins;
    tables->clamp = clamp;
    tables->no_underflow = axis->flags & HIST_NO_UNDERFLOW;
    tables->no_overflow = clamp || axis->flags & HIST_NO_OVERFLOW;
    return hk_has_categories(axis) || hk_build_f64(tables, axis->edges);
}

hist_status hk_make_tables(hist_t *h) {
    if (h->axis_tables)
        return HIST_OK;
    h->axis_tables = hk_alloc(h->ndim, sizeof *h->axis_tables);
    for (size_t a = 0; h->axis_tables && a < h->ndim; a++)
        if (!build(&h->axis_tables[a], h->axes[a], h->flags & HIST_CLAMP))
            hk_drop_tables(h);
    if (!h->axis_tables)
        return hk_fail(HIST_ERROR_MEMORY, "out of memory for the lookup tables");
    return HIST_OK;
}

void hk_drop_tables(hist_t *h) {
    hk_drop_device_tables(h);
    for (size_t a = 0; h->axis_tables && a < h->ndim; a++)
        hk_free_tables(&h->axis_tables[a]);
    free(h->axis_tables);
    h->axis_tables = NULL;
}
