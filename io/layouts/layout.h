/* One histogram as one HDF5 group. docs/format.md specifies both layouts. */
#ifndef HK_LAYOUT_H
#define HK_LAYOUT_H

#include "io/hdf5/tiles.h"
#include "src/storage/dense.h"

/* A histogram is saved in the lowest format that holds it. */
enum { HK_FORMAT_1 = 1, HK_FORMAT_11 = 11, HK_FORMAT_12 = 12 };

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

/* "edges_1" for axis 0. Use it in place, or keep it while its text is in use. */
typedef struct hk_numbered_name {
    char text[24];
} hk_numbered_name;

static inline hk_numbered_name hk_numbered(const char *stem, size_t axis) {
    _Static_assert(HIST_MAX_AXES < 10, "an axis's number is one digit");
    hk_numbered_name k = {""};
    char *end = stpcpy(k.text, stem);
    end[0] = '_';
    end[1] = (char)('1' + axis);
    return k;
}

hist_status hk_check_list(const hk_array *array, size_t limit);
hist_status hk_read_edges(const hk_array *edges, hist_axis_t **axis);
hist_status hk_read_categories(const hk_array *categories, hist_axis_kind kind, bool growth,
                               hist_axis_t **axis);
hist_status hk_write_edges(hid_t group, const char *name, const hist_axis_t *axis);
hist_status hk_write_categories(hid_t group, const char *name, const hist_axis_t *axis);
/* Both do nothing where there are none. */
hist_status hk_write_bin_labels(hid_t group, const char *name, const hist_axis_t *axis);
hist_status hk_read_bin_labels(hk_object group, const char *name, hist_axis_t *axis);
/* Makes *h from the axes if `status` is HIST_OK. Either way it takes them over; any may be NULL. */
hist_status hk_assemble(hist_status status, hist_axis_t *const *axes, size_t ndim, unsigned flags,
                        hist_t **h);
/* The entry counts. Format 0, another writer's, has only nentries. */
hist_status hk_read_entries(hk_object object, uint64_t format, hist_t *h);
hist_status hk_write_entries(hid_t object, const hist_t *h);

/* Refuses a format from a later release. *format is 0 if the object names none. */
hist_status hk_read_format(hk_object object, uint64_t *format);
/* Whether dense arrays of its bins are within the limit. */
bool hk_fits_dense(const hist_t *h);

/* The lowest format that holds it. */
uint64_t hk_format_of(const hist_t *h);

/* ---- Attributes: attrs.c ---- */

/* Writes one as the HDF5 attribute `prefix` + its name. */
hist_status hk_write_attr(hid_t object, const char *prefix, const hist_attr *attr);
/* Takes each single string, number or Boolean whose name has the prefix and passes `wanted`, which
 * may be NULL. */
hist_status hk_read_attrs(hk_object object, const char *prefix, bool (*wanted)(const char *name),
                          hist_t *h);

/* ---- What the rounded numbers of a cell leave out: remainders.c ---- */

hist_status hk_write_remainders(hid_t group, const hist_t *h);
/* Makes exact a histogram that was read as a plain one. */
hist_status hk_read_remainders(hk_object group, hist_t *h);
hist_status hk_write_pivots(hid_t group, const hist_t *h);
hist_status hk_read_pivots(hk_object group, hist_t *h);

/* ---- Dense arrays: arrays.c ---- */

/* The part of a histogram that an array in a file covers. */
typedef struct hk_cover {
    hk_box box;    /* may reach past the axes, where the array must hold 0 */
    bool reversed; /* the first axis is the array's fastest */
} hk_cover;

/* One member of the cells, on its way to or from such an array. */
typedef struct hk_transfer {
    hist_t *h;
    const hk_cover *cover;
    hk_member member;
} hk_transfer;

/* A hk_tile_handler, whose context is a transfer. */
hist_status hk_take_tile(void *context, const hk_tile *tile);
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

/* ---- UHI's storage: uhi_storage.c, uhi_sparse.c ---- */

/* One of UHI's types of storage: the datasets that it has, in the order to read them in. */
typedef struct hk_uhi_storage {
    const char *type;
    unsigned flags; /* HIST_PROFILE or 0 */
    size_t n;
    struct {
        const char *name;
        hk_member read_as, written_from;
    } arrays[4];
} hk_uhi_storage;

/* NULL if there is none. */
const hk_uhi_storage *hk_uhi_storage_named(const char *name);
/* The one that h is written as. */
const hk_uhi_storage *hk_uhi_storage_for(const hist_t *h);
/* To follow the reading of array i: supplies the squared weights that some types lack. */
void hk_complete_uhi_array(hist_t *h, const hk_uhi_storage *type, size_t i);
hist_status hk_find_uhi_storage(hk_object storage, const hk_uhi_storage **type);
hist_status hk_read_uhi_storage(hk_object storage, const hk_uhi_storage *type, hist_t *h,
                                const hk_cover *cover);
hist_status hk_write_uhi_storage(hid_t group, const hist_t *h);
/* Whether an attribute of this name goes among UHI's metadata, where others are not taken. */
bool hk_is_free_metadata(const char *name);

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
