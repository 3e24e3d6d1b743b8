/* Prebinned entries, whose cells are known, and a request to sum weights for them. A cell here is a
 * position in the dense array of all bins, flow included. */
#ifndef HK_BINNED_H
#define HK_BINNED_H

#include "kernels/column.h"

#define HK_NOWHERE UINT32_MAX

typedef struct hk_binned {
    size_t n_entries, n_cells;
    uint32_t *cells;   /* each entry's cell, or n_cells if the entry does not count */
    uint32_t *events;  /* each entry's event; NULL unless they are jagged */
    uint32_t *starts;  /* where each cell starts once the entries are sorted, and the end */
    uint32_t *visible; /* each cell's place among the visible bins, or HK_NOWHERE */
} hk_binned;

typedef struct hk_reweighting {
    hk_column weight; /* with no data, every weight is `constant` */
    double constant;
    bool ordered, flow;
    double *sumw, *sumw2;
} hk_reweighting;

#endif
