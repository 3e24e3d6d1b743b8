/* Following a name through the groups of a file. */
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

void hk_close_node(const hk_node *node) {
    hk_h5_close(&node->id);
}

hist_status hk_identify(hk_node *node) {
    H5O_info_t about;
    HK_TRY(hk_read_ok(H5Oget_info2(node->id, &about, H5O_INFO_BASIC), "an object"));
    bool is_number;
    HK_TRY(hk_detect_layout((hk_object){.id = node->id}, &node->layout));
    HK_TRY(hk_is_number(node->id, &is_number));
    node->item = node->layout ? (hk_item){.kind = HK_HISTOGRAM, .type = "histogram"}
                 : is_number  ? (hk_item){.kind = HK_NUMBER, .type = "number"}
                 : about.type == H5O_TYPE_GROUP   ? (hk_item){.kind = HK_DIRECTORY, .type = "group"}
                 : about.type == H5O_TYPE_DATASET ? (hk_item){.kind = HK_OTHER, .type = "dataset"}
                                                  : (hk_item){.kind = HK_OTHER, .type = "datatype"};
    node->item.place = about.addr;
    return HIST_OK;
}

/* Follows the name *rest as far as it leads through directories, and leaves in *rest the part that
 * it could not follow: "" if `at` is the object named. */
static hist_status descend(hid_t file, const char **rest, hk_node *at) {
    at->id = H5Oopen(file, "/", H5P_DEFAULT);
    HK_TRY(hk_read_ok(at->id, "the root group"));
    for (;;) {
        HK_TRY(hk_identify(at));
        if (!**rest || at->item.kind != HK_DIRECTORY)
            return HIST_OK;
        step next;
        const char *after = *rest;
        take_step(&after, &next);
        bool has;
        HK_TRY(hk_has_link((hk_object){.id = at->id}, next.name, &has));
        if (!has)
            return HIST_OK;
        HK_ID parent = at->id;
        at->id = H5Oopen(parent, next.name, hk_h5.access);
        HK_TRY(hk_read_ok(at->id, next.name));
        *rest = after;
    }
}

hist_status hk_find(hid_t file, const char *name, hk_node *node) {
    const char *rest = name;
    HK_TRY(descend(file, &rest, node));
    node->item.name = name;
    bool is_root = rest == name && node->layout && strcmp(name, HK_ROOT_NAME) == 0;
    return !*rest || is_root ? HIST_OK : hk_fail(HIST_ERROR_NO_NAME, "there is no such histogram");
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
    HK_NODE(at);
    const char *rest = name;
    HK_TRY(descend(file, &rest, &at));
    *taken = !*rest;
    if (*taken && !hk_is_value(at.item.kind))
        return hk_fail(HIST_ERROR_EXISTS, "the name is taken, and not by a histogram");
    if (*taken)
        return overwrite ? HIST_OK
                         : hk_fail(HIST_ERROR_EXISTS, "the %s already exists", at.item.type);
    if (at.item.kind != HK_DIRECTORY)
        return hk_fail(HIST_ERROR_EXISTS, "/%.*s is a %s, so nothing can go inside it",
                       (int)(rest - name), name, at.item.type);
    return HIST_OK;
}

/* UHI's storage type lies in a global heap, and libhdf5 adds only to heaps that it has read. Unless
 * the old type is read first, every overwrite leaves one more heap in the file. */
static hist_status read_old_heap(hid_t file, const char *name) {
    HK_OBJECT(group);
    HK_OBJECT(storage);
    HK_TRY(hk_open_group((hk_object){.id = file}, name, &group));
    HK_TRY(hk_open_optional_group(group, "storage", &storage));
    HK_FREED char *type = NULL;
    return hk_read_text(storage, "type", &type);
}

static hist_status remove_value(hid_t file, const char *name) {
    /* Other failures are ignored, since a number or a damaged histogram may be replaced too. */
    if (read_old_heap(file, name) == HIST_ERROR_MEMORY)
        return HIST_ERROR_MEMORY;
    return hk_write_ok(H5Ldelete(file, name, hk_h5.access), "over the old histogram");
}

hist_status hk_make_place(hid_t file, hk_parent *parent, const char *name, bool taken) {
    /* First, so that the new histogram reuses the space of the old. */
    if (taken)
        HK_TRY(remove_value(file, name));
    if (!taken && is_parent_of(parent, name))
        return HIST_OK;
    hk_h5_close(&parent->id);
    *(char *)mempcpy(parent->path, name, (size_t)(basename(name) - name)) = '\0';
    hk_node at = {0};
    const char *rest = name;
    hist_status status = descend(file, &rest, &at);
    parent->id = at.id;
    while (!status && strchr(rest, '/')) {
        step next;
        take_step(&rest, &next);
        HK_ID above = parent->id;
        status = hk_create_group(above, next.name, &parent->id);
    }
    return status;
}
