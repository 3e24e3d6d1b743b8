/* Opening groups, datasets and attributes to read: by libhdf5, or from a parsed header. */
#include <sys/param.h>

#include "io/hdf5/header.h"

void hk_close_object(hk_object *object) {
    hk_h5_close(&object->id);
    hk_free_header(object->header);
}

bool hk_is_group(hk_object object) {
    return object.header ? object.header->is_group : H5Iget_type(object.id) == H5I_GROUP;
}

static hist_status check_group(hk_object object, const char *name) {
    return hk_is_group(object) ? HIST_OK : hk_fail(HIST_ERROR_FORMAT, "%s is not a group", name);
}

hist_status hk_open_group(hk_object parent, const char *name, hk_object *group) {
    if (parent.header) {
        HK_TRY(hk_read_child(parent.header, name, &group->header));
    } else {
        group->id = H5Oopen(parent.id, name, hk_h5.access);
        HK_TRY(hk_read_ok(group->id, name));
    }
    return check_group(*group, name);
}

hist_status hk_open_optional_group(hk_object parent, const char *name, hk_object *group) {
    bool has;
    HK_TRY(hk_has_link(parent, name, &has));
    return has ? hk_open_group(parent, name, group) : HIST_OK;
}

hist_status hk_follow_reference(hk_object from, hobj_ref_t reference, hk_object *group) {
    if (from.header) {
        HK_TRY(hk_read_header(from.header->disk, reference, &group->header));
    } else {
        group->id = H5Rdereference2(from.id, H5P_DEFAULT, H5R_OBJECT, &reference);
        HK_TRY(hk_read_ok(group->id, "the reference"));
    }
    return check_group(*group, "what is referred to");
}

hist_status hk_count_links(hk_object group, size_t *n) {
    H5G_info_t about = {0};
    herr_t result = group.header ? 0 : H5Gget_info(group.id, &about);
    *n = group.header ? group.header->n_links : about.nlinks;
    return hk_read_ok(result, "a group");
}

hist_status hk_has_link(hk_object group, const char *name, bool *has) {
    htri_t found = group.id ? H5Lexists(group.id, name, H5P_DEFAULT)
                            : group.header && hk_find_link(group.header, name);
    *has = found > 0;
    return hk_read_ok(found, name);
}

hist_status hk_has_attribute(hk_object object, const char *name, bool *has) {
    htri_t found = object.id ? H5Aexists(object.id, name)
                             : object.header && hk_find_attribute(object.header, name);
    *has = found > 0;
    return hk_read_ok(found, name);
}

/* Carries a handler and its status through one of libhdf5's iterations. */
typedef struct visit {
    hk_link_handler *on_link;
    hk_attribute_handler *on_attribute;
    void *context;
    hist_status status;
} visit;

static herr_t visit_link(HK_UNUSED hid_t group, const char *name, const H5L_info_t *about,
                         void *data) {
    visit *v = data;
    haddr_t address = about->type == H5L_TYPE_HARD ? about->u.address : HADDR_UNDEF;
    v->status = v->on_link(v->context, name, address);
    return v->status != HIST_OK;
}

hist_status hk_for_each_link(hk_object group, const char *what, hk_link_handler *handle,
                             void *context) {
    for (size_t i = 0; group.header && i < group.header->n_links; i++) {
        hk_header_entry link = group.header->links[i];
        char name[HK_NAME_BYTES + 1]; /* the header has no NUL after it */
        *(char *)mempcpy(name, link.name.at, MIN(link.name.left, HK_NAME_BYTES)) = '\0';
        HK_TRY(handle(context, name, hk_take_number(&link.data, 8)));
    }
    visit v = {.on_link = handle, .context = context};
    herr_t result =
        group.id ? H5Literate(group.id, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, visit_link, &v) : 0;
    return v.status ? v.status : hk_read_ok(result, what);
}

static herr_t visit_attribute(HK_UNUSED hid_t object, const char *name,
                              HK_UNUSED const H5A_info_t *about, void *data) {
    visit *v = data;
    v->status = v->on_attribute(v->context, name);
    return v->status != HIST_OK;
}

hist_status hk_for_each_attribute(hk_object object, const char *what, hk_attribute_handler *handle,
                                  void *context) {
    for (size_t i = 0; object.header && i < object.header->n_attributes; i++)
        HK_TRY(handle(context, (const char *)object.header->attributes[i].name.at));
    if (!object.id)
        return HIST_OK;
    visit v = {.on_attribute = handle, .context = context};
    herr_t result =
        H5Aiterate2(object.id, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, visit_attribute, &v);
    return v.status ? v.status : hk_read_ok(result, what);
}

void hk_close_array(hk_array *array) {
    if (array->id)
        hk_h5_close(&array->type);
    hk_h5_close(&array->id);
    hk_free_header(array->header);
}

static hist_status describe(hk_array *array) {
    HK_ID space = array->attribute ? H5Aget_space(array->id) : H5Dget_space(array->id);
    HK_TRY(hk_read_ok(space, array->name));
    array->rank = H5Sget_simple_extent_dims(space, array->shape, NULL);
    HK_TRY(hk_read_ok(array->rank, array->name));
    array->n = array->rank > 0 || H5Sget_simple_extent_type(space) == H5S_SCALAR;
    for (int i = 0; i < array->rank; i++)
        if (__builtin_mul_overflow(array->n, array->shape[i], &array->n))
            array->n = SIZE_MAX;
    array->type = array->attribute ? H5Aget_type(array->id) : H5Dget_type(array->id);
    HK_TRY(hk_read_ok(array->type, array->name));
    array->kind = H5Tget_class(array->type);
    array->item_bytes = H5Tget_size(array->type);
    return HIST_OK;
}

static hist_status check_filters(hid_t creation, const char *name) {
    for (int i = H5Pget_nfilters(creation); i-- > 0;) {
        char filter[40] = "";
        H5Z_filter_t id =
            H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, sizeof filter, filter, NULL);
        if (id < H5Z_FILTER_DEFLATE || id > H5Z_FILTER_SCALEOFFSET)
            return hk_fail(HIST_ERROR_FORMAT,
                           "%s needs the filter plug-in %d (%s), and plug-ins are not loaded: "
                           "compress it with gzip",
                           name, id, filter);
    }
    return HIST_OK;
}

static hist_status check_storage(hid_t creation, const char *name) {
    HK_TRY(hk_read_ok(creation, name));
    if (H5Pget_layout(creation) == H5D_VIRTUAL)
        return hk_fail(HIST_ERROR_FORMAT, "%s is a virtual dataset, and those are not read", name);
    if (H5Pget_external_count(creation) != 0)
        return hk_fail(HIST_ERROR_FORMAT, "%s has external storage, which is not read", name);
    return check_filters(creation, name);
}

/* libhdf5 1.10 would take missing data from the program's heap, or from elsewhere in the file. */
static hist_status check_length(const hk_array *array, H5D_layout_t layout) {
    if (layout == H5D_CHUNKED)
        return HIST_OK;
    size_t item_bytes = H5Tis_variable_str(array->type) > 0 ? HK_HEAP_ID_BYTES : array->item_bytes;
    hsize_t stored = H5Dget_storage_size(array->id);
    bool unwritten = stored == 0 && layout == H5D_CONTIGUOUS; /* it reads as its fill value */
    if (unwritten || (item_bytes && array->n <= stored / item_bytes))
        return HIST_OK;
    return hk_fail(HIST_ERROR_FORMAT, "%s holds less data than its shape needs", array->name);
}

hist_status hk_open_dataset(hk_object group, const char *name, hk_array *array) {
    array->name = name;
    if (group.header) {
        HK_TRY(hk_read_child(group.header, name, &array->header));
        return hk_decode_array(&array->header->dataset, array);
    }
    HK_TRY(hk_check_headroom());
    array->id = H5Dopen2(group.id, name, hk_h5.access);
    HK_TRY(hk_read_ok(array->id, name));
    /* First, since even asking for a virtual dataset's shape opens its sources. */
    HK_ID creation = H5Dget_create_plist(array->id);
    HK_TRY(check_storage(creation, name));
    HK_TRY(describe(array));
    return check_length(array, H5Pget_layout(creation));
}

hist_status hk_open_attribute(hk_object object, const char *name, hk_array *array) {
    array->name = name;
    array->attribute = true;
    if (object.header) {
        const hk_header_entry *entry = hk_find_attribute(object.header, name);
        return entry ? hk_decode_array(entry, array) : hk_decline();
    }
    array->id = H5Aopen(object.id, name, H5P_DEFAULT);
    HK_TRY(hk_read_ok(array->id, name));
    return describe(array);
}
