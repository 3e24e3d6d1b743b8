/* Lists of labels as datasets, in proportion to their contents. */
#ifndef HK_TEXTS_H
#define HK_TEXTS_H

#include "io/hdf5/h5.h"

hist_status hk_write_texts(hid_t group, const char *name, const char *const *texts, size_t n);
/* As hk_read_strings. The caller frees *texts, even on failure. */
hist_status hk_read_texts(const hk_array *array, char ***texts);

#endif
