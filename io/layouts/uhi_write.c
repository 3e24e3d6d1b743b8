/* Writing UHI's layout, as the uhi package's io.hdf5 reads it. */
#include <stdio.h>

#include "io/layouts/layout.h"

static hist_status create_our_info(hid_t group, hid_t *info) {
    HK_ID all = 0;
    HK_TRY(hk_create_group(group, "writer_info", &all));
    return hk_create_group(all, "histkit", info);
}

static hist_status write_names(hid_t group, const hist_axis_t *axis) {
    if (!axis->name && !axis->label)
        return HIST_OK;
    HK_ID metadata = 0;
    HK_TRY(hk_create_group(group, "metadata", &metadata));
    HK_TRY(hk_write_text(metadata, "name", axis->name));
    return hk_write_text(metadata, "label", axis->label);
}

static hist_status write_axis(hid_t parent, const char *name, const hist_axis_t *axis) {
    HK_ID group = 0;
    HK_TRY(hk_create_group(parent, name, &group));
    HK_TRY(write_names(group, axis));
    if (!hk_has_categories(axis)) {
        /* Never "regular": each reader would compute the edges in its own way. */
        HK_TRY(hk_write_text(group, "type", "variable"));
        HK_TRY(hk_write_flag(group, "underflow", hk_underflow(axis)));
        HK_TRY(hk_write_flag(group, "overflow", hk_overflow(axis)));
        HK_TRY(hk_write_flag(group, "circular", false));
        return hk_write_edges(group, "edges", axis);
    }
    HK_TRY(hk_write_text(group, "type", hk_has_strings(axis) ? "category_str" : "category_int"));
    HK_TRY(hk_write_flag(group, "flow", false));
    HK_TRY(hk_write_categories(group, "categories", axis));
    HK_ID info = 0;
    HK_TRY(create_our_info(group, &info));
    return hk_write_flag(info, "growth", hk_grows(axis));
}

static hist_status write_axes(hid_t group, const hist_t *h) {
    HK_ID parent = 0;
    HK_TRY(hk_create_group(group, "ref_axes", &parent));
    hobj_ref_t references[HIST_MAX_AXES];
    for (size_t a = 0; a < h->ndim; a++) {
        char name[32];
        snprintf(name, sizeof name, "axis_%zu", a);
        HK_TRY(write_axis(parent, name, h->axes[a]));
        HK_TRY(hk_write_ok(H5Rcreate(&references[a], parent, name, H5R_OBJECT, -1), name));
    }
    return hk_write_dataset(group, "axes", H5T_STD_REF_OBJ, 1, &(hsize_t){h->ndim}, references);
}

static hist_status write_storage(hid_t group, const hist_t *h) {
    HK_ID storage = 0;
    HK_TRY(hk_create_group(group, "storage", &storage));
    /* Some releases of uhi take only a variable-length string here. */
    HK_ID type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    HK_TRY(hk_write_attribute(storage, "type", type, 0, NULL, &(const char *){"weighted"}));
    if (!hk_fits_dense(h))
        return hk_write_sparse(storage, h);
    hk_cover cover = {.box = hk_box_of(h, HIST_FLOW)};
    HK_TRY(hk_write_covered(storage, "values", h, &cover, HK_COUNTS));
    return hk_write_covered(storage, "variances", h, &cover, HK_SUMW2);
}

hist_status hk_write_uhi(hid_t group, const hist_t *h) {
    HK_TRY(hk_write_count(group, "uhi_schema", 1));
    HK_ID info = 0;
    HK_TRY(create_our_info(group, &info));
    HK_TRY(hk_write_text(info, "version", HIST_VERSION));
    HK_TRY(hk_write_count(info, "nentries", h->nentries));
    HK_TRY(hk_write_count(info, "nfills", h->nfills));
    HK_TRY(hk_write_flag(info, "clamp", h->flags & HIST_CLAMP));
    if (h->title) {
        HK_ID metadata = 0;
        HK_TRY(hk_create_group(group, "metadata", &metadata));
        HK_TRY(hk_write_text(metadata, "title", h->title));
    }
    HK_TRY(write_axes(group, h));
    return write_storage(group, h);
}
