#include "io/layouts/attrs.h"

#include <stdio.h>

enum { NAME_BYTES = 256 };

static hist_status write_empty_text(hid_t object, const char *name) {
    HK_ID type = H5Tcopy(H5T_C_S1);
    return hk_write_attribute(object, name, type, 0, NULL, "");
}

hist_status hk_write_attr(hid_t object, const char *prefix, const hist_attr *attr) {
    char name[2 * NAME_BYTES];
    snprintf(name, sizeof name, "%s%s", prefix, attr->name);
    switch (attr->type) {
    case HIST_STRING:
        return *attr->text ? hk_write_text(object, name, attr->text)
                           : write_empty_text(object, name);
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

/* Sets *type, or leaves it if an attribute has no place for the value. */
static hist_status find_type(hk_object object, const char *name, uint32_t *type) {
    HK_ARRAY(array);
    HK_TRY(hk_open_attribute(object, name, &array));
    bool two_valued =
        array.kind == H5T_BITFIELD || (array.kind == H5T_ENUM && H5Tget_nmembers(array.type) == 2);
    if (array.rank == 0 && array.n == 1 && array.item_bytes <= HK_HEADER_BYTES)
        *type = array.kind == H5T_STRING    ? HIST_STRING
                : array.kind == H5T_FLOAT   ? HIST_F64
                : array.kind == H5T_INTEGER ? HIST_I64
                : two_valued                ? HIST_BOOL
                                            : *type;
    return HIST_OK;
}

static hist_status read_attr(const reading *r, const char *stored, const char *name) {
    hist_attr attr = {.name = name, .type = UINT32_MAX};
    HK_TRY(find_type(r->object, stored, &attr.type));
    if (attr.type == UINT32_MAX)
        return HIST_OK;
    char *text = NULL;
    long double number = 0;
    hist_status status = attr.type == HIST_STRING ? hk_read_text(r->object, stored, &text)
                                                  : hk_read_number(r->object, stored, &number);
    attr.text = text ? text : "";
    attr.real = (double)number;
    attr.integer = attr.type != HIST_F64 && number <= INT64_MAX ? (int64_t)number : 0;
    if (!status && (attr.type == HIST_F64 || number <= INT64_MAX))
        status = hk_set_attr(r->h, &attr);
    free(text);
    return status;
}

static hist_status on_attribute(void *context, const char *stored) {
    const reading *r = context;
    size_t skipped = strlen(r->prefix);
    if (strncmp(stored, r->prefix, skipped) != 0 || hk_count_attrs(r->h->attrs) == HIST_MAX_ATTRS)
        return HIST_OK;
    const char *name = stored + skipped;
    if (*name && strlen(name) < NAME_BYTES && (!r->wanted || r->wanted(name)))
        return read_attr(r, stored, name);
    return HIST_OK;
}

hist_status hk_read_attrs(hk_object object, const char *prefix, bool (*wanted)(const char *name),
                          hist_t *h) {
    return hk_for_each_attribute(object, "the attributes", on_attribute,
                                 &(reading){object, prefix, wanted, h});
}
