/* The flow bins in FHist's layout: the list that remains of a dense array of all bins once the
 * visible ones are taken out. */
#ifndef HK_LAYOUT_FHIST_FLOW_H
#define HK_LAYOUT_FHIST_FLOW_H

#include "io/hdf5/h5.h"
#include "src/histogram.h"

hist_status hk_read_flow(hk_object group, hist_t *h);
hist_status hk_write_flow(hid_t group, const hist_t *h);

#endif
