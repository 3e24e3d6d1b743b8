/* One histogram as one HDF5 group. docs/format.md specifies both layouts. */
#ifndef HK_LAYOUT_H
#define HK_LAYOUT_H

#include "io/hdf5/h5.h"
#include "src/histogram.h"

/* Rises only for a change that older readers must refuse. */
enum { HK_FORMAT = 1 };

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

/* The part of a histogram's storage that an array in a file covers. */
typedef struct hk_block {
    size_t first[HIST_MAX_AXES]; /* counted with the underflow bin */
    size_t count[HIST_MAX_AXES]; /* may reach past the storage, where the array must hold 0 */
    bool reversed;               /* the first axis is the array's fastest */
} hk_block;

typedef enum hk_member { HK_COUNTS, HK_SUMW2 } hk_member;

/* Writes the array's shape, and returns its number of elements. */
size_t hk_block_shape(const hist_t *h, const hk_block *block, hsize_t *shape);
hist_status hk_store_block(hist_t *h, const hk_block *block, hk_member member, const double *data);
hist_status hk_read_block(const hk_array *array, hist_t *h, const hk_block *block,
                          hk_member member);
hist_status hk_write_block(hid_t group, const char *name, const hist_t *h, const hk_block *block,
                           hk_member member);

#endif
