/* What both layouts store alike beside the bins: axes, entry counts and the format's number. */
#ifndef HK_LAYOUT_DESCRIPTION_H
#define HK_LAYOUT_DESCRIPTION_H

#include "io/hdf5/h5.h"
#include "src/histogram.h"

/* A histogram is saved in the lowest format that holds it. */
enum { HK_FORMAT_1 = 1, HK_FORMAT_11 = 11, HK_FORMAT_12 = 12 };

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

/* The readers may set *axis even if they fail. */
hist_status hk_read_edges(const hk_array *edges, hist_axis_t **axis);
hist_status hk_read_categories(const hk_array *categories, hist_axis_kind kind, bool growth,
                               hist_axis_t **axis);
hist_status hk_write_edges(hid_t group, const char *name, const hist_axis_t *axis);
hist_status hk_write_categories(hid_t group, const char *name, const hist_axis_t *axis);
/* The datasets bin_labels_K, for those axes that have any. */
hist_status hk_write_bin_labels(hid_t group, const hist_t *h);
hist_status hk_read_bin_labels(hk_object group, hist_t *h);
/* Makes *h from the axes, or frees them if `status` says that reading one has failed. */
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

#endif
