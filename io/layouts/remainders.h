/* Other programs read rounded sums and means. These tables hold the rest, so that histkit gets its
 * cells back unchanged: the remainders of exact sums, and the pivots of a profile. Each has a row
 * for every cell of the filled blocks, by rising key. */
#ifndef HK_LAYOUT_REMAINDERS_H
#define HK_LAYOUT_REMAINDERS_H

#include "io/hdf5/tiles.h"
#include "src/histogram.h"

hist_status hk_write_remainders(hid_t group, const hist_t *h);
/* Makes exact a histogram that was read as a plain one. */
hist_status hk_read_remainders(hk_object group, hist_t *h);
hist_status hk_write_pivots(hid_t group, const hist_t *h);
hist_status hk_read_pivots(hk_object group, hist_t *h);

#endif
