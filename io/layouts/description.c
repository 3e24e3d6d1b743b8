#include "io/layouts/description.h"

#include <inttypes.h>

#include "io/pack.h"

hist_status hk_read_edges(const hk_array *edges, hist_axis_t **axis) {
    HK_TRY(hk_check_list(edges, HIST_MAX_BINS - 1));
    if (edges->n < 2)
        return hk_fail(HIST_ERROR_FORMAT, "%s must have at least 2 edges, not %zu", edges->name,
                       edges->n);
    HK_TRY(hk_check_stored(edges));
    *axis = hk_axis_alloc(edges->n - 1);
    if (!*axis)
        return hist_last_status();
    HK_TRY(hk_read_doubles(edges, (*axis)->edges));
    *axis = hk_axis_checked(*axis);
    return *axis ? HIST_OK : hk_fail(HIST_ERROR_FORMAT, "%s: %s", edges->name, hist_last_error());
}

hist_status hk_read_categories(const hk_array *categories, hist_axis_kind kind, bool growth,
                               hist_axis_t **axis) {
    HK_TRY(hk_check_list(categories, HIST_MAX_CATEGORIES));
    size_t n = categories->n; /* if 0, any type will do: h5py stores an empty list as doubles */
    unsigned flags = growth ? HIST_GROW : 0;
    if (kind == HIST_AXIS_STRINGS) {
        HK_FREED char **strings = NULL;
        if (n)
            HK_TRY(hk_read_strings(categories, &strings));
        *axis = hist_axis_strings((const char *const *)strings, n, flags);
    } else {
        if (n && categories->kind != H5T_INTEGER)
            return hk_fail(HIST_ERROR_FORMAT, "%s does not hold integers", categories->name);
        HK_FREED int64_t *integers = hk_alloc(n, sizeof *integers);
        HK_TRY(integers ? hk_read_array(categories, H5T_NATIVE_INT64, integers)
                        : HIST_ERROR_MEMORY);
        *axis = hist_axis_integers(integers, n, flags);
    }
    return *axis ? HIST_OK : hist_last_status();
}

hist_status hk_write_edges(hid_t group, const char *name, const hist_axis_t *axis) {
    hsize_t n = axis->nbins + 1;
    if (!hk_has_categories(axis))
        return hk_write_dataset(group, name, H5T_NATIVE_DOUBLE, 1, &n, axis->edges);
    HK_FREED double *edges = hk_alloc(n, sizeof *edges);
    HK_TRY(edges ? hist_axis_get_edges(axis, edges, n) : HIST_ERROR_MEMORY);
    return hk_write_dataset(group, name, H5T_NATIVE_DOUBLE, 1, &n, edges);
}

hist_status hk_write_categories(hid_t group, const char *name, const hist_axis_t *axis) {
    if (hk_has_strings(axis))
        return hk_write_strings(group, name, (const char *const *)axis->strings, axis->nbins);
    return hk_write_dataset(group, name, H5T_NATIVE_INT64, 1, &(hsize_t){axis->nbins},
                            axis->integers);
}

hist_status hk_write_bin_labels(hid_t group, const hist_t *h) {
    for (size_t a = 0; a < h->ndim; a++)
        if (h->axes[a]->bin_labels)
            HK_TRY(hk_write_strings(group, hk_numbered("bin_labels", a).text,
                                    hist_axis_bin_labels(h->axes[a]), h->axes[a]->nbins));
    return HIST_OK;
}

hist_status hk_read_bin_labels(hk_object group, hist_t *h) {
    for (size_t a = 0; a < h->ndim; a++) {
        hk_numbered_name name = hk_numbered("bin_labels", a);
        bool has;
        HK_TRY(hk_has_link(group, name.text, &has));
        if (!has)
            continue;
        HK_ARRAY(array);
        HK_TRY(hk_open_dataset(group, name.text, &array));
        HK_TRY(hk_check_list(&array, HIST_MAX_CATEGORIES));
        HK_FREED char **labels = NULL;
        HK_TRY(hk_read_strings(&array, &labels));
        HK_TRY(hist_axis_set_bin_labels(h->axes[a], (const char *const *)labels, array.n));
    }
    return HIST_OK;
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
    for (size_t a = 0; a < h->ndim; a++) /* an axis with no categories counts as 1, as in 1.0 */
        n *= hk_axis_extent(h->axes[a]) ? hk_axis_extent(h->axes[a]) : 1;
    return n <= HIST_MAX_BINS;
}

uint64_t hk_format_of(const hist_t *h) {
    if (hk_needs_format_12(h))
        return HK_FORMAT_12;
    bool is_format_1 = hk_fits_dense(h) && hk_is_plain_sums(h);
    for (size_t a = 0; a < h->ndim; a++)
        is_format_1 &= !(h->axes[a]->flags & (HIST_NO_UNDERFLOW | HIST_NO_OVERFLOW)) &&
                       !hk_is_unbounded(h->axes[a]);
    return is_format_1 ? HK_FORMAT_1 : HK_FORMAT_11;
}
