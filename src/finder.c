#include "src/finder.h"

#include <stdlib.h>

static bool build(hk_finder *finder, const hist_axis_t *axis, bool clamp) {
    finder->nbins = (uint32_t)axis->nbins;
    finder->clamp = clamp;
    if (axis->kind == HIST_AXIS_EDGES)
        return hk_build_f64(finder, axis->edges);
    return !axis->integers || hk_build_categories(finder, axis->integers, axis->sorted);
}

hist_status hk_make_finders(hist_t *h) {
    if (h->finders)
        return HIST_OK;
    h->finders = hk_alloc(h->ndim, sizeof *h->finders);
    for (size_t a = 0; h->finders && a < h->ndim; a++)
        if (!build(&h->finders[a], h->axes[a], h->flags & HIST_CLAMP))
            hk_drop_finders(h);
    if (!h->finders)
        return hk_fail(HIST_ERROR_MEMORY, "out of memory for the lookup tables");
    if (h->ndim == 1 && h->finders->f64.edges && !h->finders->f64.slots.table)
        h->lone = h->finders;
    return HIST_OK;
}

void hk_drop_finders(hist_t *h) {
    for (size_t a = 0; h->finders && a < h->ndim; a++)
        hk_free_tables(&h->finders[a]);
    free(h->finders);
    h->lone = h->finders = NULL;
}
