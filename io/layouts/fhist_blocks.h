/* The bins of a profile, or of a histogram too large for dense arrays: only the filled blocks, by
 * rising key. There is no `weights`, so a reader that knows only dense arrays cannot take them for
 * something else. */
#ifndef HK_LAYOUT_FHIST_BLOCKS_H
#define HK_LAYOUT_FHIST_BLOCKS_H

#include "io/hdf5/tiles.h"
#include "src/histogram.h"

hist_status hk_read_blocks(hk_object group, hist_t *h);
hist_status hk_write_blocks(hid_t group, const hist_t *h);

#endif
