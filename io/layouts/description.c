#include "io/layouts/description.h"

#include <inttypes.h>

#include "io/layouts/texts.h"
#include "io/pack.h"

hist_status hk_check_list(const hk_array *array, size_t limit) {
    if (array->rank != 1)
        return hk_fail(HIST_ERROR_FORMAT, "%s has %d dimensions, not 1", array->name, array->rank);
    if (array->n > limit)
        return hk_fail(HIST_ERROR_FORMAT, "%s has %zu elements, past the limit of %zu", array->name,
                       array->n, limit);
    return HIST_OK;
}

hist_status hk_read_edges(const hk_array *edges, hist_axis_t **axis) {
    HK_TRY(hk_check_list(edges, HIST_MAX_BINS - 1));
    if (edges->n < 2)
        return hk_fail(HIST_ERROR_FORMAT, "%s must have at least 2 edges, not %zu", edges->name,
                       edges->n);
    /* A tiny file can declare gigabytes that it does not hold. */
    if (edges->id && H5Dget_storage_size(edges->id) == 0)
        return hk_fail(HIST_ERROR_FORMAT, "%s was never written", edges->name);
    *axis = hk_axis_alloc(edges->n - 1);
    if (!*axis)
        return hist_last_status();
    HK_TRY(hk_read_doubles(edges, (*axis)->edges));
    *axis = hk_axis_checked(*axis);
    return *axis ? HIST_OK : hk_fail(HIST_ERROR_FORMAT, "%s: %s", edges->name, hist_last_error());
}

static hist_axis_t *read_integers(const hk_array *categories, unsigned flags) {
    int64_t *integers = hk_alloc(categories->n, sizeof *integers);
    hist_status status = integers ? HIST_OK : HIST_ERROR_MEMORY;
    if (!status && categories->n && categories->kind != H5T_INTEGER)
        status = hk_fail(HIST_ERROR_FORMAT, "%s does not hold integers", categories->name);
    if (!status)
        status = hk_read_array(categories, H5T_NATIVE_INT64, integers);
    hist_axis_t *axis = status ? NULL : hist_axis_integers(integers, categories->n, flags);
    free(integers);
    return axis;
}

static hist_axis_t *read_strings(const hk_array *categories, unsigned flags) {
    char **strings = NULL;
    /* h5py stores an empty list as doubles. */
    hist_status status = categories->n ? hk_read_texts(categories, &strings) : HIST_OK;
    hist_axis_t *axis =
        status ? NULL : hist_axis_strings((const char *const *)strings, categories->n, flags);
    free(strings);
    return axis;
}

hist_status hk_read_categories(const hk_array *categories, hist_axis_kind kind, bool growth,
                               hist_axis_t **axis) {
    HK_TRY(hk_check_list(categories, HIST_MAX_CATEGORIES));
    unsigned flags = growth ? HIST_GROW : 0;
    *axis = kind == HIST_AXIS_STRINGS ? read_strings(categories, flags)
                                      : read_integers(categories, flags);
    return *axis ? HIST_OK : hist_last_status();
}

hist_status hk_write_edges(hid_t group, const char *name, const hist_axis_t *axis) {
    hsize_t n = axis->nbins + 1;
    if (!hk_has_categories(axis))
        return hk_write_dataset(group, name, H5T_NATIVE_DOUBLE, 1, &n, axis->edges);
    double *edges = hk_alloc(n, sizeof *edges);
    hist_status status = edges ? hist_axis_get_edges(axis, edges, n) : HIST_ERROR_MEMORY;
    if (!status)
        status = hk_write_dataset(group, name, H5T_NATIVE_DOUBLE, 1, &n, edges);
    free(edges);
    return status;
}

hist_status hk_write_categories(hid_t group, const char *name, const hist_axis_t *axis) {
    if (hk_has_strings(axis))
        return hk_write_texts(group, name, (const char *const *)axis->strings, axis->nbins);
    return hk_write_dataset(group, name, H5T_NATIVE_INT64, 1, &(hsize_t){axis->nbins},
                            axis->integers);
}

hist_status hk_write_bin_labels(hid_t group, const char *name, const hist_axis_t *axis) {
    return axis->bin_labels ? hk_write_texts(group, name, hist_axis_bin_labels(axis), axis->nbins)
                            : HIST_OK;
}

hist_status hk_read_bin_labels(hk_object group, const char *name, hist_axis_t *axis) {
    bool has;
    HK_TRY(hk_has_link(group, name, &has));
    if (!has)
        return HIST_OK;
    HK_ARRAY(array);
    HK_TRY(hk_open_dataset(group, name, &array));
    HK_TRY(hk_check_list(&array, HIST_MAX_CATEGORIES));
    char **labels = NULL;
    hist_status status = hk_read_texts(&array, &labels);
    if (!status)
        status = hist_axis_set_bin_labels(axis, (const char *const *)labels, array.n);
    free(labels);
    return status;
}

hist_status hk_assemble(hist_status status, hist_axis_t *const *axes, size_t ndim, unsigned flags,
                        hist_t **h) {
    if (status) {
        hk_free_axes(axes, ndim);
        return status;
    }
    *h = hk_adopt(axes, ndim, flags);
    return *h ? HIST_OK : hist_last_status();
}

/* An unknown count is stored as 0 with a mark, since FHist.jl needs a number. */
static hist_status write_entry_count(hid_t object, const char *name, const char *mark, uint64_t n) {
    HK_TRY(hk_write_count(object, name, n == HIST_UNKNOWN ? 0 : n));
    return n == HIST_UNKNOWN ? hk_write_flag(object, mark, true) : HIST_OK;
}

hist_status hk_write_entries(hid_t object, const hist_t *h) {
    HK_TRY(write_entry_count(object, "nentries", "unknown_nentries", hk_entries_of(h).nentries));
    return write_entry_count(object, "nfills", "unknown_nfills", hk_entries_of(h).nfills);
}

/* Leaves *n as it is if there is no such attribute. */
static hist_status read_entry_count(hk_object object, const char *name, const char *mark,
                                    uint64_t format, uint64_t *n) {
    bool has, unknown = false;
    if (format >= HK_FORMAT_12)
        HK_TRY(hk_read_flag(object, mark, &unknown));
    HK_TRY(hk_has_attribute(object, name, &has));
    if (unknown)
        *n = HIST_UNKNOWN;
    return has && !unknown ? hk_read_count(object, name, n) : HIST_OK;
}

hist_status hk_read_entries(hk_object object, uint64_t format, hist_t *h) {
    uint64_t nentries = HIST_UNKNOWN;
    HK_TRY(read_entry_count(object, "nentries", "unknown_nentries", format, &nentries));
    uint64_t nfills = nentries;
    if (format)
        HK_TRY(read_entry_count(object, "nfills", "unknown_nfills", format, &nfills));
    /* No other thread knows h yet, and a histogram's lock is never taken inside HDF5's. */
    return hk_set_entries(h, nentries, nfills);
}

hist_status hk_read_format(hk_object object, uint64_t *format) {
    *format = 0;
    HK_TRY(hk_read_count(object, "histkit_format", format));
    if (*format > HK_FORMAT_1 && *format != HK_FORMAT_11 && *format != HK_FORMAT_12)
        return hk_fail(HIST_ERROR_FORMAT, "format %" PRIu64 " needs a later histkit than %s",
                       *format, HIST_VERSION);
    return HIST_OK;
}

bool hk_fits_dense(const hist_t *h) {
    size_t n = 1;
    for (size_t a = 0; a < h->ndim; a++) /* as release 1.0 counts them */
        n *= hk_axis_extent(h->axes[a]) ? hk_axis_extent(h->axes[a]) : 1;
    return n <= HIST_MAX_BINS;
}

uint64_t hk_format_of(const hist_t *h) {
    if (hk_needs_format_12(h))
        return HK_FORMAT_12;
    bool old = hk_fits_dense(h) && hk_is_plain_sums(h);
    for (size_t a = 0; a < h->ndim; a++)
        old &= !(h->axes[a]->flags & (HIST_NO_UNDERFLOW | HIST_NO_OVERFLOW)) &&
               !hk_is_unbounded(h->axes[a]);
    return old ? HK_FORMAT_1 : HK_FORMAT_11;
}
