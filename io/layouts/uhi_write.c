/* Writing UHI's layout, as the uhi package's io.hdf5 reads it. */
#include "io/layouts/uhi.h"

#include <stdio.h>

#include "io/layouts/attrs.h"
#include "io/layouts/layout.h"
#include "io/layouts/remainders.h"
#include "io/layouts/uhi_entries.h"
#include "io/layouts/uhi_storage.h"

#define AXIS "ref_axes/axis_#"
static const char *const LINKS[] = {
    "axes", "ref_axes", "storage", "metadata", "writer_info",
    /* The axes */
    AXIS, AXIS "/edges", AXIS "/categories", AXIS "/metadata", AXIS "/writer_info",
    /* uhi_storage.c */
    "storage/values", "storage/variances", "storage/counts", "storage/index",
    "storage/sum_of_weights", "storage/sum_of_weights_squared", NULL};
static const char *const ATTRIBUTES[] = {
    "uhi_schema", "storage@type", "metadata@title", "metadata@label", "metadata@_variance_known",
    /* The axes */
    AXIS "@type", AXIS "@bins", AXIS "@lower", AXIS "@upper", AXIS "@underflow", AXIS "@overflow",
    AXIS "@circular", AXIS "@flow", AXIS "/metadata@name", AXIS "/metadata@label", NULL};

static hist_status create_info(hid_t group, const char *writer, hid_t *info) {
    HK_ID all = 0;
    HK_TRY(hk_create_group(group, "writer_info", &all));
    return hk_create_group(all, writer, info);
}

static hist_status write_names(hid_t group, const hist_axis_t *axis) {
    if (!axis->name && !axis->label && !hk_is_discrete(axis))
        return HIST_OK;
    HK_ID metadata = 0;
    HK_TRY(hk_create_group(group, "metadata", &metadata));
    HK_TRY(hk_write_text(metadata, "name", axis->name));
    HK_TRY(hk_write_text(metadata, "label", axis->label));
    return hk_is_discrete(axis) ? hk_write_flag(metadata, HK_INTEGER_MARK, true) : HIST_OK;
}

static hist_status write_integers(hid_t group, const hist_axis_t *axis) {
    HK_TRY(hk_write_count(group, "bins", axis->nbins));
    HK_TRY(hk_write_count(group, "lower", (uint64_t)(int64_t)axis->edges[0]));
    HK_TRY(hk_write_count(group, "upper", (uint64_t)(int64_t)axis->edges[axis->nbins]));
    HK_ID info = 0;
    HK_TRY(create_info(group, "boost-histogram", &info));
    return hk_write_text(info, "orig_type", "Integer");
}

/* Only an Integer axis is "regular": for any other, readers would round the edges differently. */
static hist_status write_edges(hid_t group, const hist_axis_t *axis) {
    HK_TRY(hk_write_text(group, "type", hk_is_discrete(axis) ? "regular" : "variable"));
    HK_TRY(hk_write_flag(group, "underflow", hk_underflow(axis)));
    HK_TRY(hk_write_flag(group, "overflow", hk_overflow(axis)));
    HK_TRY(hk_write_flag(group, "circular", false));
    return hk_is_discrete(axis) ? write_integers(group, axis)
                                : hk_write_edges(group, "edges", axis);
}

static hist_status write_growth(hid_t writer_info, const char *writer, const hist_axis_t *axis) {
    HK_ID info = 0;
    HK_TRY(hk_create_group(writer_info, writer, &info));
    return hk_write_flag(info, "growth", hk_grows(axis));
}

static hist_status write_axis(hid_t group, const hist_axis_t *axis) {
    HK_TRY(write_names(group, axis));
    if (!hk_has_categories(axis))
        return write_edges(group, axis);
    if (axis->flags & HIST_BOOLEAN)
        return hk_write_text(group, "type", "boolean");
    HK_TRY(hk_write_text(group, "type", hk_has_strings(axis) ? "category_str" : "category_int"));
    HK_TRY(hk_write_flag(group, "flow", false));
    HK_TRY(hk_write_categories(group, "categories", axis));
    HK_ID all = 0;
    HK_TRY(hk_create_group(group, "writer_info", &all));
    HK_TRY(write_growth(all, "boost-histogram", axis));
    return write_growth(all, "histkit", axis);
}

static hist_status write_axes(hid_t group, const hist_t *h) {
    HK_ID parent = 0;
    HK_TRY(hk_create_group(group, "ref_axes", &parent));
    hobj_ref_t references[HIST_MAX_AXES];
    for (size_t a = 0; a < h->ndim; a++) {
        char name[32];
        snprintf(name, sizeof name, "axis_%zu", a);
        HK_ID axis = 0;
        HK_TRY(hk_create_group(parent, name, &axis));
        HK_TRY(write_axis(axis, h->axes[a]));
        HK_TRY(hk_make_reference(axis, &references[a]));
    }
    return hk_write_dataset(group, "axes", H5T_STD_REF_OBJ, 1, &(hsize_t){h->ndim}, references);
}

/* uproot reads a title, and hist a label. */
static const char *label_of(const hist_t *h) {
    for (size_t i = 0; h->attrs && i < hk_count_attrs(h->attrs); i++)
        if (strcmp(h->attrs[i].name, "label") == 0 && h->attrs[i].type == HIST_STRING)
            return *h->attrs[i].text ? h->attrs[i].text : NULL;
    return h->title;
}

static hist_status write_metadata(hid_t group, hid_t info, const hist_t *h) {
    if (!h->title && !h->attrs)
        return HIST_OK;
    HK_ID metadata = 0;
    HK_TRY(hk_create_group(group, "metadata", &metadata));
    HK_TRY(hk_write_text(metadata, "title", h->title));
    HK_TRY(hk_write_text(metadata, "label", label_of(h)));
    if (!h->attrs)
        return HIST_OK;
    HK_TRY(hk_write_count(info, "n_attrs", hk_count_attrs(h->attrs)));
    for (size_t i = 0; i < hk_count_attrs(h->attrs); i++)
        HK_TRY(hk_is_free_metadata(h->attrs[i].name) ? hk_write_attr(metadata, "", &h->attrs[i])
                                                     : hk_write_attr(info, "attr_", &h->attrs[i]));
    return HIST_OK;
}

static hist_status write_histogram(hid_t group, const hist_t *h) {
    HK_TRY(hk_write_count(group, "uhi_schema", 1));
    HK_ID info = 0;
    HK_TRY(create_info(group, "histkit", &info));
    HK_TRY(hk_write_text(info, "version", HIST_VERSION));
    HK_TRY(hk_write_uhi_entries(info, h));
    HK_TRY(hk_write_flag(info, "clamp", h->flags & HIST_CLAMP));
    if (hk_format_of(h) != HK_FORMAT_1)
        HK_TRY(hk_write_count(info, "histkit_format", hk_format_of(h)));
    HK_TRY(hk_write_bin_labels(info, h));
    HK_TRY(write_metadata(group, info, h));
    HK_TRY(write_axes(group, h));
    HK_TRY(hk_write_uhi_storage(group, h));
    if (hk_is_plain_sums(h))
        return HIST_OK;
    return hk_is_exact(h) ? hk_write_remainders(info, h) : hk_write_pivots(info, h);
}

const hk_layout hk_uhi_layout = {hk_read_uhi, write_histogram, LINKS, ATTRIBUTES};
