/* A histogram's attributes as HDF5 attributes. */
#ifndef HK_LAYOUT_ATTRS_H
#define HK_LAYOUT_ATTRS_H

#include "io/hdf5/h5.h"
#include "src/histogram.h"

/* Writes one as the HDF5 attribute `prefix` + its name. */
hist_status hk_write_attr(hid_t object, const char *prefix, const hist_attr *attr);
/* Takes each single string, number or Boolean whose name has the prefix and passes `wanted`, which
 * may be NULL. */
hist_status hk_read_attrs(hk_object object, const char *prefix, bool (*wanted)(const char *name),
                          hist_t *h);
/* Whether hk_read_attrs would take this one, if the histogram has room for it. */
hist_status hk_fits_as_attr(hk_object object, const char *name, bool *fits);

#endif
