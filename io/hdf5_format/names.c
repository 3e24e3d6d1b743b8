/* Following a name through the groups of a file. */
#include <stdlib.h>
#include <string.h>

#include "io/hdf5_format/tree.h"

typedef struct step {
    char name[HK_NAME_BYTES + 1];
} step;

/* Copies out the first part of *rest, and moves past it and its slash. */
static void take_step(const char **rest, step *next) {
    size_t length = strcspn(*rest, "/");
    memcpy(next->name, *rest, length);
    next->name[length] = '\0';
    *rest += length + ((*rest)[length] == '/');
}

hist_status hk_identify(hid_t object, hk_item *item) {
    H5O_info_t about;
    HK_TRY(hk_read_ok(H5Oget_info2(object, &about, H5O_INFO_BASIC), "an object"));
    hk_layout layout;
    bool is_number;
    HK_TRY(hk_detect_layout((hk_object){.id = object}, &layout));
    HK_TRY(hk_is_number(object, &is_number));
    item->place = about.addr;
    item->kind = layout                         ? HK_HISTOGRAM
                 : is_number                    ? HK_NUMBER
                 : about.type == H5O_TYPE_GROUP ? HK_DIRECTORY
                                                : HK_OTHER;
    item->type = layout                           ? "histogram"
                 : is_number                      ? "number"
                 : about.type == H5O_TYPE_GROUP   ? "group"
                 : about.type == H5O_TYPE_DATASET ? "dataset"
                                                  : "datatype";
    return HIST_OK;
}

/* Where a name leads: to the object itself, or to the last one on the way to it. */
typedef struct place {
    hid_t object;
    hk_item item;
    const char *rest; /* of the name; "" if the object is the one named */
} place;

static hist_status descend(hid_t file, const char *name, place *at) {
    at->rest = name;
    at->object = H5Oopen(file, "/", H5P_DEFAULT);
    HK_TRY(hk_read_ok(at->object, "the root group"));
    for (;;) {
        HK_TRY(hk_identify(at->object, &at->item));
        if (!*at->rest || at->item.kind != HK_DIRECTORY)
            return HIST_OK;
        step next;
        const char *rest = at->rest;
        take_step(&rest, &next);
        bool has;
        HK_TRY(hk_has_link((hk_object){.id = at->object}, next.name, &has));
        if (!has)
            return HIST_OK;
        HK_ID parent = at->object;
        at->object = H5Oopen(parent, next.name, hk_lists.access);
        HK_TRY(hk_read_ok(at->object, next.name));
        at->rest = rest;
    }
}

hist_status hk_find(hid_t file, const char *name, hid_t *object, hk_item *item) {
    place at = {.item.name = name};
    hist_status status = descend(file, name, &at);
    *object = at.object;
    *item = at.item;
    HK_TRY(status);
    bool is_root = at.rest == name && item->kind == HK_HISTOGRAM && strcmp(name, HK_ROOT_NAME) == 0;
    return !*at.rest || is_root ? HIST_OK
                                : hk_fail(HIST_ERROR_NO_NAME, "there is no such histogram");
}

static bool is_parent_of(const hk_parent *parent, const char *name) {
    size_t length = (size_t)(basename(name) - name);
    return parent->id > 0 && strncmp(parent->path, name, length) == 0 && !parent->path[length];
}

hist_status hk_check_place(hid_t file, const hk_parent *parent, const char *name, bool overwrite,
                           bool *taken) {
    if (is_parent_of(parent, name)) {
        HK_TRY(hk_has_link((hk_object){.id = parent->id}, basename(name), taken));
        if (!*taken)
            return HIST_OK;
    }
    place at = {0};
    hist_status status = descend(file, name, &at);
    HK_ID object = at.object;
    HK_TRY(status);
    *taken = !*at.rest;
    if (*taken && !hk_is_value(at.item.kind))
        return hk_fail(HIST_ERROR_EXISTS, "the name is taken, and not by a histogram");
    if (*taken)
        return overwrite ? HIST_OK
                         : hk_fail(HIST_ERROR_EXISTS, "the %s already exists", at.item.type);
    if (at.item.kind != HK_DIRECTORY)
        return hk_fail(HIST_ERROR_EXISTS, "/%.*s is a %s, so nothing can go inside it",
                       (int)(at.rest - name), name, at.item.type);
    return HIST_OK;
}

/* UHI's storage type lies in a global heap. libhdf5 frees no heap, and adds only to those that it
 * has read. A new one would split the space that the old histogram leaves, at every overwrite. */
static hist_status reuse_heap(hid_t file, const char *name) {
    HK_OBJECT(group);
    HK_OBJECT(storage);
    bool has;
    HK_TRY(hk_open_group((hk_object){.id = file}, name, &group));
    HK_TRY(hk_has_link(group, "storage", &has));
    if (!has)
        return HIST_OK;
    HK_TRY(hk_open_group(group, "storage", &storage));
    char *type = NULL;
    hist_status status = hk_read_text(storage, "type", &type);
    free(type);
    return status;
}

static hist_status remove_histogram(hid_t file, const char *name) {
    /* A number or a damaged histogram may be replaced too. */
    if (reuse_heap(file, name) == HIST_ERROR_MEMORY)
        return HIST_ERROR_MEMORY;
    return hk_write_ok(H5Ldelete(file, name, hk_lists.access), "over the old histogram");
}

hist_status hk_make_place(hid_t file, hk_parent *parent, const char *name, bool taken) {
    /* First, so that the new histogram reuses the space of the old. */
    if (taken)
        HK_TRY(remove_histogram(file, name));
    if (!taken && is_parent_of(parent, name))
        return HIST_OK;
    hk_h5_close(&parent->id);
    *(char *)mempcpy(parent->path, name, (size_t)(basename(name) - name)) = '\0';
    place at = {0};
    hist_status status = descend(file, name, &at);
    parent->id = at.object;
    while (!status && strchr(at.rest, '/')) {
        step next;
        take_step(&at.rest, &next);
        HK_ID above = parent->id;
        status = hk_create_group(above, next.name, &parent->id);
    }
    return status;
}
