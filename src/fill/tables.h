/* A histogram's lookup tables. Both take a locked histogram. */
#ifndef HK_FILL_TABLES_H
#define HK_FILL_TABLES_H

#include "kernels/lookup/tables.h"
#include "src/histogram.h"

/* Makes sure that h->axis_tables is there. */
hist_status hk_make_tables(hist_t *h);
void hk_drop_tables(hist_t *h);
/* What pushes remember, which points into the tables and so goes with them. */
void hk_drop_pusher(hist_t *h);

#endif
