/* A histogram's lookup tables. Both take a locked histogram. */
#ifndef HK_FINDER_H
#define HK_FINDER_H

#include "kernels/tables.h"
#include "src/object.h"

/* Makes sure that h->finders is there. */
hist_status hk_make_finders(hist_t *h);
void hk_drop_finders(hist_t *h);

#endif
