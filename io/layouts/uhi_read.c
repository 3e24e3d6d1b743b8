/* Reading UHI's layout, whoever wrote it. */
#include "io/layouts/uhi.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/layouts/attrs.h"
#include "io/layouts/description.h"
#include "io/layouts/remainders.h"
#include "io/layouts/uhi_entries.h"
#include "io/layouts/uhi_storage.h"

/* Leaves *child unopened if it is absent, or if its parent is. */
static hist_status open_optional(hk_object parent, const char *name, hk_object *child) {
    bool has = false;
    if (hk_is_open(parent))
        HK_TRY(hk_has_link(parent, name, &has));
    return has ? hk_open_group(parent, name, child) : HIST_OK;
}

static hist_status open_info(hk_object group, const char *writer, hk_object *info) {
    HK_OBJECT(all);
    HK_TRY(open_optional(group, "writer_info", &all));
    return open_optional(all, writer, info);
}

static hist_status read_info_flag(hk_object group, const char *writer, const char *name,
                                  bool *flag) {
    HK_OBJECT(info);
    HK_TRY(open_info(group, writer, &info));
    return hk_is_open(info) ? hk_read_flag(info, name, flag) : HIST_OK;
}

static hist_status read_metadata(hk_object group, const char *name, char **text) {
    HK_OBJECT(metadata);
    HK_TRY(open_optional(group, "metadata", &metadata));
    return hk_is_open(metadata) ? hk_read_text(metadata, name, text) : HIST_OK;
}

/* ---- Axes ---- */

/* What the reading of an axis depends on. */
typedef struct source {
    hk_object histogram;
    unsigned flags; /* of the histogram */
    bool ours;      /* histkit wrote it */
} source;

/* An axis, and the flow bins that the file's arrays have along it. */
typedef struct stored_axis {
    hist_axis_t *axis;
    bool underflow, overflow;
    const source *from;
} stored_axis;

/* One attribute can ask for gigabytes of edges, so first see that there are so many values. */
static hist_status check_claim(hk_object histogram, uint64_t bins) {
    HK_OBJECT(storage);
    HK_TRY(hk_open_group(histogram, "storage", &storage));
    bool listed, sparse;
    HK_TRY(hk_has_link(storage, "values", &listed));
    HK_TRY(hk_has_link(storage, "index", &sparse));
    if (!listed || sparse || bins > HIST_MAX_BINS)
        return HIST_OK;
    HK_ARRAY(values);
    HK_TRY(hk_open_dataset(storage, "values", &values));
    for (int d = 0; d < values.rank; d++)
        if (values.shape[d] >= bins)
            return HIST_OK;
    return hk_fail(HIST_ERROR_FORMAT, "its %" PRIu64 " bins do not fit the shape of values", bins);
}

static hist_status is_integer(hk_object group, bool *integer) {
    HK_OBJECT(metadata);
    HK_TRY(open_optional(group, "metadata", &metadata));
    if (hk_is_open(metadata))
        HK_TRY(hk_read_flag(metadata, HK_INTEGER_MARK, integer));
    if (*integer)
        return HIST_OK;
    HK_OBJECT(info);
    HK_TRY(open_info(group, "boost-histogram", &info));
    char *type = NULL;
    hist_status status = hk_is_open(info) ? hk_read_text(info, "orig_type", &type) : HIST_OK;
    *integer = type && strcmp(type, "Integer") == 0;
    free(type);
    return status;
}

static hist_status read_regular(hk_object group, stored_axis *out) {
    long double lower = NAN, upper = NAN;
    uint64_t bins = 0;
    HK_TRY(hk_read_number(group, "lower", &lower));
    HK_TRY(hk_read_number(group, "upper", &upper));
    HK_TRY(hk_read_count(group, "bins", &bins));
    HK_TRY(check_claim(out->from->histogram, bins));
    bool integer = false;
    HK_TRY(is_integer(group, &integer));
    integer &= lower == floorl(lower) && upper - lower == bins && fmaxl(-lower, upper) <= 0x1p53;
    out->axis = integer ? hist_axis_integer_range((int64_t)lower, (int64_t)upper)
                        : hist_axis_regular(bins, (double)lower, (double)upper);
    return out->axis ? HIST_OK : hist_last_status();
}

static hist_status read_continuous(hk_object group, bool regular, stored_axis *out) {
    bool circular = false;
    HK_TRY(hk_read_flag(group, "circular", &circular));
    if (circular)
        return hk_fail(HIST_ERROR_FORMAT, "histkit has no circular axes");
    HK_TRY(hk_read_flag(group, "underflow", &out->underflow));
    HK_TRY(hk_read_flag(group, "overflow", &out->overflow));
    if (regular)
        return read_regular(group, out);
    HK_ARRAY(edges);
    HK_TRY(hk_open_dataset(group, "edges", &edges));
    return hk_read_edges(&edges, &out->axis);
}

static hist_status read_discrete(hk_object group, hist_axis_kind kind, stored_axis *out) {
    bool growth = false;
    HK_TRY(read_info_flag(group, "boost-histogram", "growth", &growth));
    HK_TRY(read_info_flag(group, "histkit", "growth", &growth));
    HK_TRY(hk_read_flag(group, "flow", &out->overflow));
    HK_ARRAY(categories);
    HK_TRY(hk_open_dataset(group, "categories", &categories));
    return hk_read_categories(&categories, kind, growth, &out->axis);
}

static hist_status read_axis_of_type(hk_object group, const char *type, stored_axis *out) {
    if (strcmp(type, "regular") == 0 || strcmp(type, "variable") == 0)
        return read_continuous(group, *type == 'r', out);
    if (strcmp(type, "category_str") == 0)
        return read_discrete(group, HIST_AXIS_STRINGS, out);
    if (strcmp(type, "category_int") == 0)
        return read_discrete(group, HIST_AXIS_INTEGERS, out);
    if (strcmp(type, "boolean") != 0)
        return hk_fail(HIST_ERROR_FORMAT, "the axis type \"%.40s\" is not known", type);
    out->axis = hist_axis_boolean();
    return out->axis ? HIST_OK : hist_last_status();
}

static hist_status read_axis(hobj_ref_t reference, stored_axis *out) {
    HK_OBJECT(group);
    HK_TRY(hk_follow_reference(out->from->histogram, reference, &group));
    char *type = NULL;
    hist_status status = hk_read_text(group, "type", &type);
    if (!status)
        status = read_axis_of_type(group, type ? type : "", out);
    free(type);
    HK_TRY(status);
    if (!hk_has_categories(out->axis))
        HK_TRY(hist_axis_set_flow(out->axis, out->underflow, out->overflow));
    HK_TRY(read_metadata(group, "name", &out->axis->name));
    return read_metadata(group, "label", &out->axis->label);
}

/* hist calls an axis with no label "Axis 0", and so on. */
static void drop_default_label(hist_axis_t *axis, size_t number) {
    char label[32];
    snprintf(label, sizeof label, "Axis %zu", number);
    if (axis->label && strcmp(axis->label, label) == 0) {
        free(axis->label);
        axis->label = NULL;
    }
}

/* Makes the empty histogram, and finds what the storage covers. */
static hist_status read_axes(const source *from, hist_t **h, hk_cover *cover) {
    HK_ARRAY(list);
    HK_TRY(hk_open_dataset(from->histogram, "axes", &list));
    HK_TRY(hk_check_list(&list, HIST_MAX_AXES));
    hobj_ref_t references[HIST_MAX_AXES];
    HK_TRY(hk_read_array(&list, H5T_STD_REF_OBJ, references));
    hist_axis_t *axes[HIST_MAX_AXES] = {0};
    hist_status status = HIST_OK;
    for (size_t a = 0; !status && a < list.n; a++) {
        stored_axis stored = {.from = from};
        status = read_axis(references[a], &stored);
        axes[a] = stored.axis;
        if (status) {
            hk_record(status, "axis %zu: %s", a, hist_last_error());
            break;
        }
        if (!from->ours)
            drop_default_label(stored.axis, a);
        cover->box.stop[a] = hk_underflow(stored.axis) + stored.axis->nbins + stored.overflow;
        status = hk_check_size(axes, a + 1);
    }
    return hk_assemble(status, axes, list.n, from->flags, h);
}

/* ---- The histogram ---- */

static hist_status read_attrs(hk_object group, hk_object info, hist_t *h) {
    bool has_attrs = !hk_is_open(info); /* others' metadata is always searched */
    if (hk_is_open(info))
        HK_TRY(hk_has_attribute(info, "n_attrs", &has_attrs));
    if (!has_attrs)
        return HIST_OK;
    HK_OBJECT(metadata);
    HK_TRY(open_optional(group, "metadata", &metadata));
    if (hk_is_open(metadata))
        HK_TRY(hk_read_attrs(metadata, "", hk_is_free_metadata, h));
    return hk_is_open(info) ? hk_read_attrs(info, "attr_", NULL, h) : HIST_OK;
}

/* A program that rewrites a file keeps our attributes but not our datasets, so these decide. */
static hist_status read_unrounded(hk_object info, hist_t *h) {
    bool has;
    HK_TRY(hk_has_link(info, hk_is_profile(h) ? "pivots" : "weights_remainders", &has));
    if (!has)
        return HIST_OK;
    return hk_is_profile(h) ? hk_read_pivots(info, h) : hk_read_remainders(info, h);
}

static hist_status read_bins(source from, hist_t **h) {
    HK_OBJECT(storage);
    HK_TRY(hk_open_group(from.histogram, "storage", &storage));
    const hk_uhi_storage *type;
    HK_TRY(hk_find_uhi_storage(storage, &type));
    from.flags |= type->flags;
    hk_cover cover = {0};
    HK_TRY(read_axes(&from, h, &cover));
    return hk_read_uhi_storage(storage, type, *h, &cover);
}

/* hist's word for a title. Beside another title, it becomes an attribute. */
static hist_status read_label(hk_object group, hist_t *h) {
    if (!h->title)
        return read_metadata(group, "label", &h->title);
    char *label = NULL;
    hist_status status = read_metadata(group, "label", &label);
    if (label && strcmp(label, h->title) != 0 && hk_count_attrs(h->attrs) < HIST_MAX_ATTRS)
        status = hk_set_attr(h, &(hist_attr){.name = "label", .type = HIST_STRING, .text = label});
    free(label);
    return status;
}

hist_status hk_read_uhi(hk_object group, hist_t **h) {
    uint64_t schema = 0, format = 0;
    HK_TRY(hk_read_count(group, "uhi_schema", &schema));
    if (schema != 1)
        return hk_fail(HIST_ERROR_FORMAT, "uhi_schema %" PRIu64 " is not known, only 1", schema);
    HK_OBJECT(info);
    HK_TRY(open_info(group, "histkit", &info));
    bool clamp = false;
    if (hk_is_open(info)) {
        HK_TRY(hk_read_format(info, &format));
        HK_TRY(hk_read_flag(info, "clamp", &clamp));
    }
    HK_TRY(read_bins((source){group, clamp ? HIST_CLAMP : 0, hk_is_open(info)}, h));
    if (format >= HK_FORMAT_11)
        HK_TRY(read_unrounded(info, *h));
    for (size_t a = 0; format >= HK_FORMAT_12 && a < (*h)->ndim; a++)
        HK_TRY(hk_read_bin_labels(info, hk_numbered("bin_labels", a).text, (*h)->axes[a]));
    HK_TRY(read_metadata(group, "title", &(*h)->title));
    HK_TRY(read_attrs(group, info, *h));
    if (hk_is_open(info))
        return hk_read_uhi_entries(info, format, *h);
    HK_TRY(hk_set_entries(*h, HIST_UNKNOWN, HIST_UNKNOWN));
    return read_label(group, *h);
}
