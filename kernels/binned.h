/* Entries whose cells are known, and one sum of their weights. A cell here is a place in the array
 * of all bins, flow included. */
#ifndef HK_BINNED_H
#define HK_BINNED_H

#include "kernels/column.h"

#define HK_NOWHERE UINT32_MAX

typedef struct hk_binned {
    size_t n_entries, n_cells;
    uint32_t *cells;   /* of each entry; n_cells if it does not count */
    uint32_t *events;  /* of each entry; NULL unless they are jagged */
    uint32_t *starts;  /* of each cell among the entries sorted by cell, and then their end */
    uint32_t *visible; /* each cell's place among the visible bins, or HK_NOWHERE */
} hk_binned;

typedef struct hk_reweighting {
    hk_column weight; /* with no data, every weight is `constant` */
    double constant;
    bool ordered, flow;
    double *sumw, *sumw2;
} hk_reweighting;

#endif
