/* UHI's sparse storage: a list of cells, and an `index` with a row for each axis. */
#ifndef HK_LAYOUT_UHI_SPARSE_H
#define HK_LAYOUT_UHI_SPARSE_H

#include "io/layouts/arrays.h"

/* Takes n listed numbers. `index` has a row of n for each axis. */
hist_status hk_take_listed(const hk_transfer *t, const int64_t *index, const double *numbers,
                           size_t n);
/* The n cells that are not empty: their number, their index and one of their members. */
size_t hk_count_listed(const hist_t *h);
void hk_list_indices(const hist_t *h, int64_t *index, size_t n);
void hk_list_numbers(const hist_t *h, hk_member member, double *numbers, size_t n);
hist_status hk_read_sparse(hk_object storage, const hk_array *values, hist_t *h,
                           const hk_cover *cover, hk_member member);
hist_status hk_write_sparse_index(hid_t storage, const hist_t *h);
hist_status hk_write_sparse(hid_t storage, const char *name, const hist_t *h, hk_member member);

#endif
