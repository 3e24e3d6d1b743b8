#include "io/layouts/attrs.h"

#include <stdio.h>

enum { NAME_BYTES = 256 /* of an attribute's name, with its NUL */ };

hist_status hk_write_attr(hid_t object, const char *prefix, const hist_attr *attr) {
    char name[2 * NAME_BYTES];
    snprintf(name, sizeof name, "%s%s", prefix, attr->name);
    switch (attr->type) {
    case HIST_STRING:
        return hk_write_text(object, name, attr->text);
    case HIST_F64:
        return hk_write_attribute(object, name, H5T_NATIVE_DOUBLE, 0, NULL, &attr->real);
    case HIST_I64:
        return hk_write_count(object, name, (uint64_t)attr->integer);
    default:
        return hk_write_flag(object, name, attr->integer);
    }
}

typedef struct reading {
    hk_object object;
    const char *prefix;
    bool (*wanted)(const char *name);
    hist_t *h;
} reading;

static hist_status take_text(const hk_array *array, const char *name, hist_t *h) {
    HK_FREED char **strings = NULL;
    HK_TRY(hk_read_strings(array, &strings));
    return hk_set_attr(h, &(hist_attr){.name = name, .type = HIST_STRING, .text = strings[0]});
}

/* Skips a value that a histogram's attribute cannot hold. */
static hist_status take_value(const hk_array *array, const char *name, hist_t *h) {
    H5T_class_t kind = array->kind;
    if (array->rank != 0 || array->n != 1 || array->item_bytes > HK_HEADER_BYTES)
        return HIST_OK;
    if (kind == H5T_STRING)
        return take_text(array, name, h);
    bool boolean = kind == H5T_BITFIELD || (kind == H5T_ENUM && H5Tget_nmembers(array->type) == 2);
    if (!boolean && kind != H5T_FLOAT && kind != H5T_INTEGER)
        return HIST_OK;
    long double number;
    HK_TRY(hk_read_scalar(array, &number));
    if (kind == H5T_FLOAT)
        return hk_set_attr(h, &(hist_attr){name, HIST_F64, .real = (double)number});
    if (number > INT64_MAX)
        return HIST_OK;
    return hk_set_attr(
        h, &(hist_attr){name, boolean ? HIST_BOOL : HIST_I64, .integer = (int64_t)number});
}

static hist_status on_attribute(void *context, const char *stored) {
    const reading *r = context;
    size_t skipped = strlen(r->prefix);
    if (strncmp(stored, r->prefix, skipped) != 0 || hk_count_attrs(r->h->attrs) == HIST_MAX_ATTRS)
        return HIST_OK;
    const char *name = stored + skipped;
    if (!*name || strlen(name) >= NAME_BYTES || (r->wanted && !r->wanted(name)))
        return HIST_OK;
    HK_ARRAY(array);
    HK_TRY(hk_open_attribute(r->object, stored, &array));
    return take_value(&array, name, r->h);
}

hist_status hk_read_attrs(hk_object object, const char *prefix, bool (*wanted)(const char *name),
                          hist_t *h) {
    return hk_for_each_attribute(object, "the attributes", on_attribute,
                                 &(reading){object, prefix, wanted, h});
}

hist_status hk_fits_as_attr(hk_object object, const char *name, bool *fits) {
    hist_t holder = {0}; /* of attributes alone */
    hist_status status = on_attribute(&(reading){object, "", NULL, &holder}, name);
    *fits = holder.attrs;
    hist_attrs_free(holder.attrs);
    return status;
}
