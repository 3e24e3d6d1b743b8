/* One histogram as one HDF5 group. docs/format.md specifies both layouts. */
#ifndef HK_LAYOUT_H
#define HK_LAYOUT_H

#include "io/hdf5/tiles.h"
#include "src/storage/dense.h"

/* A histogram is saved in the lowest format that holds it. The second is named for release 1.1. */
enum { HK_FORMAT_1 = 1, HK_FORMAT_11 = 11 };

typedef enum hk_layout { HK_NO_HISTOGRAM, HK_FHIST, HK_UHI } hk_layout;

hist_status hk_detect_layout(hk_object object, hk_layout *layout);
hist_t *hk_read_histogram(hk_object group, hk_layout layout);
/* Whether a file can hold h. This and the writers take a locked histogram. */
hist_status hk_check_storable(const hist_t *h);

/* The readers may set *h even if they fail. */
hist_status hk_read_fhist(hk_object group, hist_t **h);
hist_status hk_write_fhist(hid_t group, const hist_t *h);
hist_status hk_read_uhi(hk_object group, hist_t **h);
hist_status hk_write_uhi(hid_t group, const hist_t *h);

/* ---- What the layouts share ---- */

hist_status hk_check_list(const hk_array *array, size_t limit);
hist_status hk_read_edges(const hk_array *edges, hist_axis_t **axis);
hist_status hk_read_categories(const hk_array *categories, hist_axis_kind kind, bool growth,
                               hist_axis_t **axis);
hist_status hk_write_edges(hid_t group, const char *name, const hist_axis_t *axis);
hist_status hk_write_categories(hid_t group, const char *name, const hist_axis_t *axis);
/* Makes *h from the axes if `status` is HIST_OK. Either way it takes them over; any may be NULL. */
hist_status hk_assemble(hist_status status, hist_axis_t *const *axes, size_t ndim, bool clamp,
                        hist_t **h);
/* The attributes nentries and, if `with_fills`, nfills. */
hist_status hk_read_entries(hk_object object, bool with_fills, hist_t *h);

/* Refuses a format from a later release. *format is 0 if the object names none. */
hist_status hk_read_format(hk_object object, uint64_t *format);
/* Whether dense arrays of its bins are within the limit. */
bool hk_fits_dense(const hist_t *h);

/* ---- Dense arrays: arrays.c ---- */

/* The part of a histogram that an array in a file covers. */
typedef struct hk_cover {
    hk_box box;    /* may reach past the axes, where the array must hold 0 */
    bool reversed; /* the first axis is the array's fastest */
} hk_cover;

hist_status hk_read_covered(const hk_array *array, hist_t *h, const hk_cover *cover,
                            hk_member member);
hist_status hk_write_covered(hid_t group, const char *name, const hist_t *h, const hk_cover *cover,
                             hk_member member);
/* Whether most combinations of categories are empty. */
bool hk_is_sparse(const hist_t *h);
hist_status hk_refuse_category_flow(void);

/* ---- FHist's flow bins, and the blocks of format 11: fhist_flow.c, fhist_blocks.c ---- */

hist_status hk_read_flow(hk_object group, hist_t *h);
hist_status hk_write_flow(hid_t group, const hist_t *h);
hist_status hk_read_blocks(hk_object group, hist_t *h);
hist_status hk_write_blocks(hid_t group, const hist_t *h);

/* ---- UHI's sparse storage: uhi_sparse.c ---- */

hist_status hk_read_sparse(hk_object storage, const hk_array *values, hist_t *h,
                           const hk_cover *cover, hk_member member);
hist_status hk_write_sparse(hid_t storage, const hist_t *h);

#endif
