/* HDF5 forgets a file's free space when it closes the file, so overwriting makes files grow. This
 * copies a file's histograms and numbers, as they are stored, into a new file without that space.
 * It declines a file that a copy might change (one with other contents, an object with two names or
 * a reference), and a file that libhdf5 cannot copy. */
#include <stdio.h>

#include "io/hdf5_format/tree.h"

static hist_status check_no_references(const hk_array *array) {
    return hk_decline_unless(H5Tdetect_class(array->type, H5T_REFERENCE) == 0);
}

/* libhdf5 crashes as it copies an attribute of variable length that is not in its object's header,
 * as happens once there are many. Compounds and arrays may hide one. */
static hist_status check_survives_copy(hid_t object, const hk_array *attribute) {
    H5T_class_t kind = attribute->kind;
    if (kind != H5T_VLEN && kind != H5T_COMPOUND && kind != H5T_ARRAY &&
        H5Tis_variable_str(attribute->type) == 0)
        return HIST_OK;
    H5O_info_t about;
    HK_TRY(hk_read_ok(H5Oget_info2(object, &about, H5O_INFO_META_SIZE), attribute->name));
    return hk_decline_unless(about.meta_size.attr.heap_size == 0);
}

static hist_status check_attribute(void *context, const char *name) {
    const hk_object *object = context;
    HK_ARRAY(attribute);
    HK_TRY(hk_open_attribute(*object, name, &attribute));
    HK_TRY(check_survives_copy(object->id, &attribute));
    return check_no_references(&attribute);
}

static hist_status check_member(hid_t group, const char *name, const H5O_info_t *about, bool uhi) {
    HK_TRY(hk_decline_unless(about->rc == 1 && about->type != H5O_TYPE_NAMED_DATATYPE));
    HK_OBJECT(object);
    object.id = H5Oopen(group, name, hk_h5.access);
    HK_TRY(hk_read_ok(object.id, name));
    HK_TRY(hk_for_each_attribute(object, name, check_attribute, &object));
    if (about->type == H5O_TYPE_GROUP || (uhi && strcmp(name, "axes") == 0))
        return HIST_OK;
    HK_ARRAY(dataset);
    HK_TRY(hk_open_dataset((hk_object){.id = group}, name, &dataset));
    return check_no_references(&dataset);
}

typedef struct survey {
    bool uhi;
    hist_status status;
} survey;

static herr_t on_member(hid_t group, const char *name, const H5O_info_t *about, void *data) {
    survey *s = data;
    s->status = check_member(group, name, about, s->uhi);
    return s->status != HIST_OK;
}

/* libhdf5 clears the references in a copy, so those in UHI's list of axes are made again. */
static hist_status refer_to_axes(hid_t old, hid_t copy) {
    HK_ARRAY(list);
    hobj_ref_t references[HIST_MAX_AXES], expected;
    HK_TRY(hk_open_dataset((hk_object){.id = old}, "axes", &list));
    HK_TRY(hk_check_list(&list, HIST_MAX_AXES));
    HK_TRY(hk_read_array(&list, H5T_STD_REF_OBJ, references));
    for (size_t a = 0; a < list.n; a++) {
        char name[48];
        snprintf(name, sizeof name, "ref_axes/axis_%zu", a);
        HK_TRY(hk_read_ok(H5Rcreate(&expected, old, name, H5R_OBJECT, -1), name));
        HK_TRY(hk_decline_unless(references[a] == expected));
        HK_TRY(hk_write_ok(H5Rcreate(&references[a], copy, name, H5R_OBJECT, -1), name));
    }
    HK_ID dataset = H5Dopen2(copy, "axes", hk_h5.access);
    HK_TRY(hk_write_ok(dataset, "axes"));
    return hk_write_ok(
        H5Dwrite(dataset, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, references), "axes");
}

static hist_status copy_value(hid_t from, hid_t to, hk_parent *parent, const char *name) {
    HK_TRY(hk_check_headroom());
    HK_NODE(old);
    HK_TRY(hk_find(from, name, &old));
    survey s = {.uhi = old.layout == &hk_uhi_layout};
    herr_t result = H5Ovisit2(old.id, H5_INDEX_NAME, H5_ITER_NATIVE, on_member, &s, H5O_INFO_BASIC);
    HK_TRY(s.status ? s.status : hk_read_ok(result, name));
    HK_TRY(hk_make_place(to, parent, name, false));
    HK_TRY(hk_write_ok(H5Ocopy(from, name, parent->id, basename(name), H5P_DEFAULT, hk_h5.link),
                       name));
    HK_ID copy = H5Oopen(parent->id, basename(name), H5P_DEFAULT);
    HK_TRY(hk_write_ok(copy, name));
    if (s.uhi)
        HK_TRY(refer_to_axes(old.id, copy));
    return hk_check_recent_writes();
}

/* Whether the item is inside the histogram's group, or an attribute of it. An attribute is listed
 * as NAME@ATTRIBUTE, which could also be the name of a neighbour. */
static bool belongs_to(const hk_item *item, const char *histogram) {
    size_t n = strlen(histogram);
    bool is_attribute = item->kind == HK_OTHER && strcmp(item->type, "attribute") == 0;
    return hk_lies_below(item->name, histogram) ||
           (is_attribute && strncmp(item->name, histogram, n) == 0 && item->name[n] == '@');
}

/* A histogram is copied with all that is in its group. A directory is made only when something
 * is copied into it, so an empty one would be lost. */
static bool holds_only_values(const hk_listing *contents) {
    const char *latest = "";
    for (const hk_item *item = contents->items, *end = item + contents->n; item < end; item++) {
        bool leads_on = item + 1 < end && hk_lies_below(item[1].name, item->name);
        if (hk_is_value(item->kind))
            latest = item->name;
        else if (!leads_on && !(*latest && belongs_to(item, latest)))
            return false;
    }
    return true;
}

static hist_status copy_all(hid_t from, hid_t to, const hk_listing *contents) {
    hk_parent parent = {0};
    hist_status status = HIST_OK;
    for (size_t i = 0; !status && i < contents->n; i++)
        if (hk_is_value(contents->items[i].kind))
            status = copy_value(from, to, &parent, contents->items[i].name);
    hk_h5_close(&parent.id);
    return status;
}

hist_status hk_copy_compactly(int from, int to) {
    HK_H5_FILE(old);
    HK_TRY(hk_open_descriptor(from, false, &old));
    __attribute__((cleanup(hk_free_listing))) hk_listing contents = {0};
    HK_TRY(hk_walk(&old, "", &contents));
    HK_TRY(hk_decline_unless(holds_only_values(&contents)));
    HK_H5_FILE(copy);
    HK_TRY(hk_open_descriptor(to, true, &copy));
    HK_TRY(copy_all(old.id, copy.id, &contents));
    return hk_finish_writing(&copy);
}
