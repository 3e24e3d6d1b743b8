/* Reading UHI's layout, whoever wrote it. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/layout.h"

/* Leaves *child at 0 if it is absent, or if its parent is. */
static hist_status open_optional(hid_t parent, const char *name, hid_t *child) {
    bool has = false;
    if (parent)
        HK_TRY(hk_has_link(parent, name, &has));
    return has ? hk_open_group(parent, name, child) : HIST_OK;
}

static hist_status open_info(hid_t group, const char *writer, hid_t *info) {
    HK_ID all = 0;
    HK_TRY(open_optional(group, "writer_info", &all));
    return open_optional(all, writer, info);
}

static hist_status read_info_flag(hid_t group, const char *writer, const char *name, bool *flag) {
    HK_ID info = 0;
    HK_TRY(open_info(group, writer, &info));
    return info ? hk_read_flag(info, name, flag) : HIST_OK;
}

static hist_status read_metadata(hid_t group, const char *name, char **text) {
    HK_ID metadata = 0;
    HK_TRY(open_optional(group, "metadata", &metadata));
    return metadata ? hk_read_text(metadata, name, text) : HIST_OK;
}

/* ---- Axes ---- */

/* An axis, and the flow bins that the file's arrays have along it. */
typedef struct stored_axis {
    hist_axis_t *axis;
    bool underflow, overflow;
} stored_axis;

static hist_status read_regular(hid_t group, hist_axis_t **axis) {
    long double lower = NAN, upper = NAN;
    uint64_t bins = 0;
    HK_TRY(hk_read_number(group, "lower", &lower));
    HK_TRY(hk_read_number(group, "upper", &upper));
    HK_TRY(hk_read_count(group, "bins", &bins));
    *axis = hist_axis_regular(bins, (double)lower, (double)upper);
    return *axis ? HIST_OK : hist_last_status();
}

static hist_status read_continuous(hid_t group, bool regular, stored_axis *out) {
    bool circular = false;
    HK_TRY(hk_read_flag(group, "circular", &circular));
    if (circular)
        return hk_fail(HIST_ERROR_FORMAT, "histkit has no circular axes");
    HK_TRY(hk_read_flag(group, "underflow", &out->underflow));
    HK_TRY(hk_read_flag(group, "overflow", &out->overflow));
    if (regular)
        return read_regular(group, &out->axis);
    HK_ARRAY(edges);
    HK_TRY(hk_open_dataset(group, "edges", &edges));
    return hk_read_edges(&edges, &out->axis);
}

static hist_status read_discrete(hid_t group, hist_axis_kind kind, stored_axis *out) {
    bool growth = false;
    HK_TRY(read_info_flag(group, "boost-histogram", "growth", &growth));
    HK_TRY(read_info_flag(group, "histkit", "growth", &growth));
    HK_TRY(hk_read_flag(group, "flow", &out->overflow));
    HK_ARRAY(categories);
    HK_TRY(hk_open_dataset(group, "categories", &categories));
    return hk_read_categories(&categories, kind, growth, &out->axis);
}

static hist_status read_axis_of_type(hid_t group, const char *type, stored_axis *out) {
    if (strcmp(type, "regular") == 0 || strcmp(type, "variable") == 0)
        return read_continuous(group, *type == 'r', out);
    if (strcmp(type, "category_str") == 0)
        return read_discrete(group, HIST_AXIS_STRINGS, out);
    if (strcmp(type, "category_int") == 0)
        return read_discrete(group, HIST_AXIS_INTEGERS, out);
    if (strcmp(type, "boolean") != 0)
        return hk_fail(HIST_ERROR_FORMAT, "the axis type \"%.40s\" is not known", type);
    out->axis = hist_axis_integers((const int64_t[]){0, 1}, 2, 0);
    return out->axis ? HIST_OK : hist_last_status();
}

static hist_status read_axis(hid_t histogram, const hobj_ref_t *reference, stored_axis *out) {
    HK_ID group = H5Rdereference2(histogram, H5P_DEFAULT, H5R_OBJECT, reference);
    HK_TRY(hk_read_ok(group, "the reference to it"));
    char *type = NULL;
    hist_status status = hk_read_text(group, "type", &type);
    if (!status)
        status = read_axis_of_type(group, type ? type : "", out);
    free(type);
    HK_TRY(status);
    HK_TRY(read_metadata(group, "name", &out->axis->name));
    return read_metadata(group, "label", &out->axis->label);
}

/* Makes the empty histogram, and the block that the storage covers. */
static hist_status read_axes(hid_t group, bool clamp, hist_t **h, hk_block *block) {
    HK_ARRAY(list);
    HK_TRY(hk_open_dataset(group, "axes", &list));
    HK_TRY(hk_check_list(&list, HIST_MAX_AXES));
    hobj_ref_t references[HIST_MAX_AXES];
    HK_TRY(hk_read_array(&list, H5T_STD_REF_OBJ, references));
    hist_axis_t *axes[HIST_MAX_AXES] = {0};
    hist_status status = HIST_OK;
    for (size_t a = 0, n_cells; !status && a < list.n; a++) {
        stored_axis stored = {0};
        status = read_axis(group, &references[a], &stored);
        axes[a] = stored.axis;
        if (status) {
            hk_record(status, "axis %zu: %s", a, hist_last_error());
            break;
        }
        block->first[a] = hk_axis_flow(stored.axis) - stored.underflow;
        block->count[a] = stored.axis->nbins + stored.underflow + stored.overflow;
        status = hk_count_cells(axes, a + 1, &n_cells);
    }
    return hk_assemble(status, axes, list.n, clamp, h);
}

/* ---- Storage ---- */

/* Adds the listed values into `dense`. */
static hist_status scatter(const hk_array *index, const hk_array *values, const hsize_t *shape,
                           double *dense) {
    size_t n = values->n, ndim = index->shape[0];
    int64_t *at = hk_alloc(index->n, sizeof *at);
    double *listed = at ? hk_alloc(n, sizeof *listed) : NULL;
    hist_status status = listed ? hk_read_array(index, H5T_NATIVE_INT64, at) : HIST_ERROR_MEMORY;
    if (!status)
        status = hk_read_doubles(values, listed);
    for (size_t i = 0; !status && i < n; i++) {
        size_t to = 0;
        for (size_t a = 0; a < ndim; a++) {
            if ((uint64_t)at[a * n + i] >= shape[a])
                status = hk_fail(HIST_ERROR_FORMAT, "index has %" PRId64 ", outside axis %zu",
                                 at[a * n + i], a);
            to = to * shape[a] + (size_t)at[a * n + i];
        }
        if (!status)
            dense[to] += listed[i];
    }
    free(at);
    free(listed);
    return status;
}

static hist_status read_sparse(hid_t storage, const hk_array *values, hist_t *h,
                               const hk_block *block, hk_member member) {
    hsize_t shape[HIST_MAX_AXES];
    size_t n = hk_block_shape(h, block, shape);
    HK_ARRAY(index);
    HK_TRY(hk_open_dataset(storage, "index", &index));
    HK_TRY(hk_check_list(values, n));
    HK_TRY(hk_check_shape(&index, 2, (hsize_t[]){h->ndim, values->n}));
    double *dense = hk_alloc(n, sizeof *dense);
    hist_status status = dense ? scatter(&index, values, shape, dense) : HIST_ERROR_MEMORY;
    if (!status)
        status = hk_store_block(h, block, member, dense);
    free(dense);
    return status;
}

static hist_status read_member(hid_t storage, hist_t *h, const hk_block *block, hk_member member) {
    bool sparse;
    HK_TRY(hk_has_link(storage, "index", &sparse));
    HK_ARRAY(array);
    HK_TRY(hk_open_dataset(storage, member == HK_COUNTS ? "values" : "variances", &array));
    return sparse ? read_sparse(storage, &array, h, block, member)
                  : hk_read_block(&array, h, block, member);
}

static hist_status read_storage_type(hid_t storage, hsize_t n_datasets, bool *weighted) {
    /* Weighted storage is told by its two datasets. Its type is a variable-length string, which
     * has no checksum, and libhdf5 can crash on a damaged one. */
    HK_TRY(hk_has_link(storage, "variances", weighted));
    if (*weighted && n_datasets == 2)
        return HIST_OK;
    char *type = NULL;
    hist_status status = hk_read_text(storage, "type", &type);
    const char *name = type ? type : "";
    *weighted = strcmp(name, "weighted") == 0;
    if (!status && !*weighted && strcmp(name, "int") != 0 && strcmp(name, "double") != 0)
        status = hk_fail(HIST_ERROR_FORMAT,
                         "histkit has no \"%.40s\" storage, only int, double and weighted", name);
    free(type);
    return status;
}

static hist_status read_storage(hid_t group, hist_t *h, const hk_block *block) {
    HK_ID storage = 0;
    HK_TRY(hk_open_group(group, "storage", &storage));
    H5G_info_t about;
    HK_TRY(hk_read_ok(H5Gget_info(storage, &about), "storage"));
    bool weighted;
    HK_TRY(read_storage_type(storage, about.nlinks, &weighted));
    if (about.nlinks == 0)
        return HIST_OK;
    HK_TRY(read_member(storage, h, block, HK_COUNTS));
    if (weighted)
        return read_member(storage, h, block, HK_SUMW2);
    for (size_t i = 0; i < h->n_cells; i++)
        h->cells[i].sumw2 = fabs(h->cells[i].count);
    return HIST_OK;
}

hist_status hk_read_uhi(hid_t group, hist_t **h) {
    uint64_t schema = 0;
    HK_TRY(hk_read_count(group, "uhi_schema", &schema));
    if (schema != 1)
        return hk_fail(HIST_ERROR_FORMAT, "uhi_schema %" PRIu64 " is not known, only 1", schema);
    HK_ID info = 0;
    HK_TRY(open_info(group, "histkit", &info));
    bool clamp = false;
    if (info)
        HK_TRY(hk_read_flag(info, "clamp", &clamp));
    hk_block block = {0};
    HK_TRY(read_axes(group, clamp, h, &block));
    HK_TRY(read_storage(group, *h, &block));
    HK_TRY(read_metadata(group, "title", &(*h)->title));
    return info ? hk_read_entries(info, true, *h) : HIST_OK;
}
