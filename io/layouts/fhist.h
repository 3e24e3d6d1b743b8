/* FHist.jl's layout, with our extras beside it. */
#ifndef HK_LAYOUT_FHIST_H
#define HK_LAYOUT_FHIST_H

#include "io/hdf5/h5.h"
#include "src/histogram.h"

/* It may set *h even if it fails. */
hist_status hk_read_fhist(hk_object group, hist_t **h);
hist_status hk_write_fhist(hid_t group, const hist_t *h);

#endif
