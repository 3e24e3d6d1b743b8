/* Reading UHI's layout, whoever wrote it. */
#include "io/layouts/uhi.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "io/layouts/attrs.h"
#include "io/layouts/remainders.h"
#include "io/layouts/uhi_entries.h"
#include "io/layouts/uhi_storage.h"

/* Leaves *info unopened if that program left nothing in the group. */
static hist_status open_info(hk_object group, const char *writer, hk_object *info) {
    HK_OBJECT(all);
    HK_TRY(hk_open_optional_group(group, "writer_info", &all));
    return hk_open_optional_group(all, writer, info);
}

/* ---- Axes ---- */

/* One attribute can ask for gigabytes of edges, so first see that the values have that many bins.
 */
static hist_status check_bins_exist(hk_object histogram, uint64_t bins) {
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

/* The groups that describe one axis. Its metadata may be missing. */
typedef struct stored_axis {
    hk_object histogram, group, metadata;
} stored_axis;

static hist_status is_integer(const stored_axis *stored, bool *integer) {
    HK_TRY(hk_read_flag(stored->metadata, HK_INTEGER_MARK, integer));
    if (*integer)
        return HIST_OK;
    HK_OBJECT(info);
    HK_TRY(open_info(stored->group, "boost-histogram", &info));
    HK_FREED char *type = NULL;
    HK_TRY(hk_read_text(info, "orig_type", &type));
    *integer = type && strcmp(type, "Integer") == 0;
    return HIST_OK;
}

static hist_status read_regular(const stored_axis *stored, hist_axis_t **axis) {
    long double lower = NAN, upper = NAN;
    uint64_t bins = 0;
    HK_TRY(hk_read_number(stored->group, "lower", &lower));
    HK_TRY(hk_read_number(stored->group, "upper", &upper));
    HK_TRY(hk_read_count(stored->group, "bins", &bins));
    HK_TRY(check_bins_exist(stored->histogram, bins));
    bool integer = false;
    HK_TRY(is_integer(stored, &integer));
    integer &= lower == floorl(lower) && upper - lower == bins && fmaxl(-lower, upper) <= 0x1p53;
    *axis = integer ? hist_axis_integer_range((int64_t)lower, (int64_t)upper)
                    : hist_axis_regular(bins, (double)lower, (double)upper);
    return *axis ? HIST_OK : hist_last_status();
}

static hist_status read_with_edges(const stored_axis *stored, bool regular, hist_axis_t **axis) {
    bool circular = false, underflow = false, overflow = false;
    HK_TRY(hk_read_flag(stored->group, "circular", &circular));
    if (circular)
        return hk_fail(HIST_ERROR_FORMAT, "histkit has no circular axes");
    HK_TRY(hk_read_flag(stored->group, "underflow", &underflow));
    HK_TRY(hk_read_flag(stored->group, "overflow", &overflow));
    if (regular) {
        HK_TRY(read_regular(stored, axis));
    } else {
        HK_ARRAY(edges);
        HK_TRY(hk_open_dataset(stored->group, "edges", &edges));
        HK_TRY(hk_read_edges(&edges, axis));
    }
    return hist_axis_set_flow(*axis, underflow, overflow);
}

static hist_status read_growth(hk_object group, const char *writer, bool *growth) {
    HK_OBJECT(info);
    HK_TRY(open_info(group, writer, &info));
    return hk_read_flag(info, "growth", growth);
}

static hist_status read_with_categories(hk_object group, hist_axis_kind kind, hist_axis_t **axis,
                                        bool *category_flow) {
    bool growth = false;
    HK_TRY(read_growth(group, "boost-histogram", &growth));
    HK_TRY(read_growth(group, "histkit", &growth));
    HK_TRY(hk_read_flag(group, "flow", category_flow));
    HK_ARRAY(categories);
    HK_TRY(hk_open_dataset(group, "categories", &categories));
    return hk_read_categories(&categories, kind, growth, axis);
}

static hist_status read_axis_of_type(const stored_axis *stored, const char *type,
                                     hist_axis_t **axis, bool *category_flow) {
    if (strcmp(type, "regular") == 0 || strcmp(type, "variable") == 0)
        return read_with_edges(stored, *type == 'r', axis);
    if (strcmp(type, "category_str") == 0)
        return read_with_categories(stored->group, HIST_AXIS_STRINGS, axis, category_flow);
    if (strcmp(type, "category_int") == 0)
        return read_with_categories(stored->group, HIST_AXIS_INTEGERS, axis, category_flow);
    if (strcmp(type, "boolean") != 0)
        return hk_fail(HIST_ERROR_FORMAT, "the axis type \"%.40s\" is not known", type);
    *axis = hist_axis_boolean();
    return *axis ? HIST_OK : HIST_ERROR_MEMORY;
}

/* *extent is the length of the file's arrays along the axis, which may count a flow bin for
 * categories. */
static hist_status read_axis(hk_object histogram, hobj_ref_t reference, hist_axis_t **axis,
                             size_t *extent) {
    HK_OBJECT(group);
    HK_OBJECT(metadata);
    HK_TRY(hk_follow_reference(histogram, reference, &group));
    HK_TRY(hk_open_optional_group(group, "metadata", &metadata));
    HK_FREED char *type = NULL;
    HK_TRY(hk_read_text(group, "type", &type));
    bool category_flow = false;
    HK_TRY(read_axis_of_type(&(stored_axis){histogram, group, metadata}, type ? type : "", axis,
                             &category_flow));
    *extent = hk_axis_extent(*axis) + category_flow;
    HK_TRY(hk_read_text(metadata, "name", &(*axis)->name));
    return hk_read_text(metadata, "label", &(*axis)->label);
}

/* Makes the empty histogram, and finds what the storage covers. */
static hist_status read_axes(hk_object group, unsigned flags, hist_t **h, hk_cover *cover) {
    HK_ARRAY(list);
    HK_TRY(hk_open_dataset(group, "axes", &list));
    HK_TRY(hk_check_list(&list, HIST_MAX_AXES));
    hobj_ref_t references[HIST_MAX_AXES] = {0};
    HK_TRY(hk_read_array(&list, H5T_STD_REF_OBJ, references));
    hist_axis_t *axes[HIST_MAX_AXES] = {0};
    hist_status status = HIST_OK;
    for (size_t a = 0; !status && a < list.n; a++) {
        status = read_axis(group, references[a], &axes[a], &cover->box.stop[a]);
        status = status ? hk_fail(status, "axis %zu: %s", a, hist_last_error())
                        : hk_check_size(axes, a + 1);
    }
    return hk_assemble(status, axes, list.n, flags, h);
}

/* ---- The histogram ---- */

static hist_status read_bins(hk_object group, unsigned flags, hist_t **h) {
    HK_OBJECT(storage);
    HK_TRY(hk_open_group(group, "storage", &storage));
    const hk_uhi_storage *type;
    HK_TRY(hk_find_uhi_storage(storage, &type));
    hk_cover cover = {0};
    HK_TRY(read_axes(group, flags | type->flags, h, &cover));
    return hk_read_uhi_storage(storage, type, *h, &cover);
}

/* A program that rewrites a file keeps our attributes but drops our datasets, so the format alone
 * does not say that these are there. */
static hist_status read_unrounded(hk_object info, hist_t *h) {
    bool has;
    HK_TRY(hk_has_link(info, hk_is_profile(h) ? "pivots" : "weights_remainders", &has));
    if (!has)
        return HIST_OK;
    return hk_is_profile(h) ? hk_read_pivots(info, h) : hk_read_remainders(info, h);
}

/* The rest of a histogram that histkit wrote. `info` is its group in writer_info. */
static hist_status finish_ours(hk_object metadata, hk_object info, uint64_t format, hist_t *h) {
    if (format >= HK_FORMAT_11)
        HK_TRY(read_unrounded(info, h));
    if (format >= HK_FORMAT_12)
        HK_TRY(hk_read_bin_labels(info, h));
    HK_TRY(hk_read_attrs(metadata, "", hk_is_free_metadata, h));
    HK_TRY(hk_read_attrs(info, "attr_", NULL, h));
    return hk_read_uhi_entries(info, format, h);
}

/* hist calls an axis with no label "Axis 0", and so on. */
static hist_status drop_default_label(hist_axis_t *axis, size_t number) {
    char label[32];
    snprintf(label, sizeof label, "Axis %zu", number);
    return axis->label && strcmp(axis->label, label) == 0 ? hk_set_text(&axis->label, "") : HIST_OK;
}

/* The rest of a histogram that another program wrote. */
static hist_status finish_foreign(hk_object metadata, hist_t *h) {
    for (size_t a = 0; a < h->ndim; a++)
        HK_TRY(drop_default_label(h->axes[a], a));
    HK_TRY(hk_set_entries(h, HIST_UNKNOWN, HIST_UNKNOWN));
    HK_TRY(hk_read_attrs(metadata, "", hk_is_free_metadata, h));
    /* "label" is hist's word for a title. Beside another title, it becomes an attribute. */
    if (!h->title)
        return hk_read_text(metadata, "label", &h->title);
    HK_FREED char *label = NULL;
    HK_TRY(hk_read_text(metadata, "label", &label));
    if (!label || strcmp(label, h->title) == 0 || hk_count_attrs(h->attrs) == HIST_MAX_ATTRS)
        return HIST_OK;
    return hk_set_attr(h, &(hist_attr){.name = "label", .type = HIST_STRING, .text = label});
}

hist_status hk_read_uhi(hk_object group, hist_t **h) {
    uint64_t schema = 0, format;
    HK_TRY(hk_read_count(group, "uhi_schema", &schema));
    if (schema != 1)
        return hk_fail(HIST_ERROR_FORMAT, "uhi_schema %" PRIu64 " is not known, only 1", schema);
    HK_OBJECT(info);
    HK_TRY(open_info(group, "histkit", &info));
    HK_TRY(hk_read_format(info, &format));
    bool clamp = false;
    HK_TRY(hk_read_flag(info, "clamp", &clamp));
    HK_TRY(read_bins(group, clamp ? HIST_CLAMP : 0, h));
    HK_OBJECT(metadata);
    HK_TRY(hk_open_optional_group(group, "metadata", &metadata));
    HK_TRY(hk_read_text(metadata, "title", &(*h)->title));
    bool ours = info.id || info.header;
    return ours ? finish_ours(metadata, info, format, *h) : finish_foreign(metadata, *h);
}
