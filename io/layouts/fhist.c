/* FHist.jl's layout, with histkit's extras beside it. */
#include "io/layouts/arrays.h"
#include "io/layouts/attrs.h"
#include "io/layouts/description.h"
#include "io/layouts/fhist_blocks.h"
#include "io/layouts/fhist_flow.h"
#include "io/layouts/layout.h"
#include "io/layouts/remainders.h"

static const char *const LINKS[] = {
    "weights", "sumw2", "edges_#", "flow", "categories_#", "bin_labels_#",
    /* fhist_blocks.c */
    "block_keys", "block_weights", "block_sumw2", "profile_sumw", "profile_sumw2", "profile_pivot",
    "profile_sumwd", "profile_sumwd2",
    /* remainders.c */
    "weights_remainders", "sumw2_remainders", NULL};
static const char *const ATTRIBUTES[] = {
    "_h5hist_version", "_producer", "overflow", "nentries", "nfills", "flow", "title",
    "unknown_nentries", "unknown_nfills", "n_attrs", "attr_*",
    /* The axes */
    "name_#", "label_#", "growth_#", "integer_#", "boolean_#", "no_underflow_#", "no_overflow_#",
    /* The kind of cell */
    "profile", "exact", "weights_first_digit", "sumw2_first_digit", NULL};

static hk_cover visible_cover(const hist_t *h) {
    return (hk_cover){hk_box_of(h, 0), .reversed = true};
}

/* An axis's flags that are stored only if they are set. */
static const struct {
    unsigned flag;
    const char *stem;
} TRAITS[] = {{HIST_INTEGER, "integer"},
              {HIST_BOOLEAN, "boolean"},
              {HIST_NO_UNDERFLOW, "no_underflow"},
              {HIST_NO_OVERFLOW, "no_overflow"}};
enum { N_TRAITS = sizeof TRAITS / sizeof *TRAITS };

static const char ATTR_PREFIX[] = "attr_";

/* ---- Writing ---- */

static hist_status write_axis(hid_t group, const hist_axis_t *axis, size_t a) {
    HK_TRY(hk_write_edges(group, hk_numbered("edges", a).text, axis));
    HK_TRY(hk_write_text(group, hk_numbered("name", a).text, axis->name));
    HK_TRY(hk_write_text(group, hk_numbered("label", a).text, axis->label));
    for (size_t i = 0; i < N_TRAITS; i++)
        if (axis->flags & TRAITS[i].flag)
            HK_TRY(hk_write_flag(group, hk_numbered(TRAITS[i].stem, a).text, true));
    if (!hk_has_categories(axis))
        return HIST_OK;
    HK_TRY(hk_write_categories(group, hk_numbered("categories", a).text, axis));
    return hk_write_flag(group, hk_numbered("growth", a).text, hk_grows(axis));
}

static hist_status write_attrs(hid_t group, const hist_attr *attrs) {
    if (attrs)
        HK_TRY(hk_write_count(group, "n_attrs", hk_count_attrs(attrs)));
    for (size_t i = 0; i < hk_count_attrs(attrs); i++)
        HK_TRY(hk_write_attr(group, ATTR_PREFIX, &attrs[i]));
    return HIST_OK;
}

static hist_status write_dense(hid_t group, const hist_t *h) {
    hk_cover cover = visible_cover(h);
    HK_TRY(hk_write_covered(group, "weights", h, &cover, HK_COUNTS));
    return hk_write_covered(group, "sumw2", h, &cover, HK_SUMW2);
}

static hist_status write_histogram(hid_t group, const hist_t *h) {
    bool dense = hk_fits_dense(h) && !hk_is_profile(h);
    uint8_t clamp = (h->flags & HIST_CLAMP) != 0;
    HK_TRY(hk_write_text(group, "_h5hist_version", "1.0.0"));
    HK_TRY(hk_write_text(group, "_producer", "histkit " HIST_VERSION));
    HK_TRY(hk_write_attribute(group, "overflow", H5T_STD_B8LE, 0, NULL, &clamp));
    HK_TRY(hk_write_entries(group, h));
    HK_TRY(hk_write_count(group, "histkit_format", hk_format_of(h)));
    HK_TRY(hk_write_text(group, "title", h->title));
    HK_TRY(write_attrs(group, h->attrs));
    if (!hk_is_plain_sums(h))
        HK_TRY(hk_write_flag(group, hk_is_exact(h) ? "exact" : "profile", true));
    if (dense)
        HK_TRY(hk_write_flow(group, h));
    for (size_t a = 0; a < h->ndim; a++)
        HK_TRY(write_axis(group, h->axes[a], a));
    HK_TRY(hk_write_bin_labels(group, h));
    HK_TRY((dense ? write_dense : hk_write_blocks)(group, h));
    return hk_is_exact(h) ? hk_write_remainders(group, h) : HIST_OK;
}

/* ---- Reading ---- */

static hist_status check_fhist_version(hk_object group) {
    HK_FREED char *version = NULL;
    HK_TRY(hk_read_text(group, "_h5hist_version", &version));
    if (version && strtol(version, NULL, 10) != 1)
        return hk_fail(HIST_ERROR_FORMAT, "FHist's format %.40s is not known, only 1", version);
    return HIST_OK;
}

static hist_status check_extent(hk_object group, const hk_array *weights) {
    if (weights->rank < 1 || weights->rank > HIST_MAX_AXES)
        return hk_fail(HIST_ERROR_FORMAT, "weights has %d dimensions, not 1 to %d", weights->rank,
                       HIST_MAX_AXES);
    if (weights->n > HIST_MAX_BINS)
        return hk_fail(HIST_ERROR_FORMAT, "weights has %zu bins, past the limit of %d", weights->n,
                       HIST_MAX_BINS);
    bool more;
    hk_numbered_name next = hk_numbered("edges", (size_t)weights->rank);
    HK_TRY(hk_has_link(group, next.text, &more));
    if (more)
        return hk_fail(HIST_ERROR_FORMAT, "there is %s, but weights has no dimension for it",
                       next.text);
    return HIST_OK;
}

/* `weights`, which is NULL for blocks, tells how many bins to expect. `ours` says that histkit
 * wrote the group, so that its extras are read. */
static hist_status read_bins_of_axis(hk_object group, const hk_array *weights, size_t a, bool ours,
                                     hist_axis_t **axis) {
    bool categories = false, growth = false;
    if (ours)
        HK_TRY(hk_has_link(group, hk_numbered("categories", a).text, &categories));
    hk_numbered_name name = hk_numbered(categories ? "categories" : "edges", a);
    HK_ARRAY(array);
    HK_TRY(hk_open_dataset(group, name.text, &array));
    size_t nbins = weights ? weights->shape[(size_t)weights->rank - 1 - a] : 0;
    if (weights && array.n != nbins + !categories)
        return hk_fail(HIST_ERROR_FORMAT, "%s has %zu elements, but weights has %zu bins there%s",
                       name.text, array.n, nbins,
                       weights->rank > 1 ? " (its shape lists the axes in reverse: ny, nx)" : "");
    if (!categories)
        return hk_read_edges(&array, axis);
    HK_TRY(hk_read_flag(group, hk_numbered("growth", a).text, &growth));
    hist_axis_kind kind = array.kind == H5T_STRING ? HIST_AXIS_STRINGS : HIST_AXIS_INTEGERS;
    return hk_read_categories(&array, kind, growth, axis);
}

static hist_status read_axis(hk_object group, const hk_array *weights, size_t a, bool ours,
                             hist_axis_t **axis) {
    HK_TRY(read_bins_of_axis(group, weights, a, ours, axis));
    if (!ours)
        return HIST_OK;
    unsigned flags = (*axis)->flags;
    for (size_t i = 0; i < N_TRAITS; i++) {
        bool set = false;
        HK_TRY(hk_read_flag(group, hk_numbered(TRAITS[i].stem, a).text, &set));
        flags |= set ? TRAITS[i].flag : 0;
    }
    HK_TRY(hk_restore_flags(*axis, flags));
    HK_TRY(hk_read_text(group, hk_numbered("name", a).text, &(*axis)->name));
    return hk_read_text(group, hk_numbered("label", a).text, &(*axis)->label);
}

/* Makes the empty histogram. */
static hist_status read_axes(hk_object group, const hk_array *weights, size_t ndim, bool ours,
                             hist_t **h) {
    bool clamp = false, profile = false;
    HK_TRY(hk_read_flag(group, "overflow", &clamp));
    if (!weights)
        HK_TRY(hk_read_flag(group, "profile", &profile));
    hist_axis_t *axes[HIST_MAX_AXES] = {0};
    hist_status status = HIST_OK;
    for (size_t a = 0; !status && a < ndim; a++)
        status = read_axis(group, weights, a, ours, &axes[a]);
    return hk_assemble(status, axes, ndim, (clamp ? HIST_CLAMP : 0) | (profile ? HIST_PROFILE : 0),
                       h);
}

static hist_status read_dense(hk_object group, bool ours, hist_t **h) {
    HK_ARRAY(weights);
    HK_ARRAY(sumw2);
    HK_TRY(hk_open_dataset(group, "weights", &weights));
    HK_TRY(check_extent(group, &weights));
    HK_TRY(hk_open_dataset(group, "sumw2", &sumw2));
    HK_TRY(hk_check_shape(&sumw2, weights.rank, weights.shape));
    HK_TRY(read_axes(group, &weights, (size_t)weights.rank, ours, h));
    hk_cover cover = visible_cover(*h);
    HK_TRY(hk_read_covered(&weights, *h, &cover, HK_COUNTS));
    HK_TRY(hk_read_covered(&sumw2, *h, &cover, HK_SUMW2));
    return ours ? hk_read_flow(group, *h) : HIST_OK;
}

static hist_status read_blocks(hk_object group, hist_t **h) {
    size_t ndim = 0;
    for (bool more = true; more && ndim < HIST_MAX_AXES; ndim += more)
        HK_TRY(hk_has_link(group, hk_numbered("edges", ndim).text, &more));
    HK_TRY(read_axes(group, NULL, ndim, true, h));
    return hk_read_blocks(group, *h);
}

static hist_status read_bins(hk_object group, uint64_t format, hist_t **h) {
    if (format < HK_FORMAT_11)
        return read_dense(group, format > 0, h);
    bool blocks, exact = false;
    HK_TRY(hk_has_link(group, "block_keys", &blocks));
    HK_TRY(blocks ? read_blocks(group, h) : read_dense(group, true, h));
    if (!hk_is_profile(*h))
        HK_TRY(hk_read_flag(group, "exact", &exact));
    return exact ? hk_read_remainders(group, *h) : HIST_OK;
}

static hist_status read_histogram(hk_object group, hist_t **h) {
    uint64_t format;
    HK_TRY(hk_read_format(group, &format));
    if (!format)
        HK_TRY(check_fhist_version(group));
    HK_TRY(read_bins(group, format, h));
    HK_TRY(hk_read_entries(group, format, *h));
    if (!format)
        return HIST_OK;
    if (format >= HK_FORMAT_12)
        HK_TRY(hk_read_bin_labels(group, *h));
    bool has_attrs;
    HK_TRY(hk_has_attribute(group, "n_attrs", &has_attrs));
    if (has_attrs)
        HK_TRY(hk_read_attrs(group, ATTR_PREFIX, NULL, *h));
    return hk_read_text(group, "title", &(*h)->title);
}

const hk_layout hk_fhist_layout = {read_histogram, write_histogram, LINKS, ATTRIBUTES};
