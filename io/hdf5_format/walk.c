/* Listing everything in a file. Only hard links are followed, and no group is entered twice. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "io/failure.h"
#include "io/hdf5/header.h"
#include "io/hdf5_format/tree.h"

typedef struct walk {
    hk_listing *listing;
    size_t n_values, n_others;
    hk_disk *disk; /* for the shortcut of header.h, or NULL */
    void *entered; /* a search tree of the groups' addresses */
    char path[HK_NAME_BYTES + 1];
    size_t depth;
} walk;

static int compare_addresses(const void *a, const void *b) {
    return memcmp(a, b, sizeof(haddr_t));
}

/* Sets *first unless the group was entered before. */
static hist_status mark(walk *w, haddr_t group, bool *first) {
    *first = !tfind(&group, &w->entered, compare_addresses);
    if (!*first)
        return HIST_OK;
    haddr_t *address = hk_alloc(1, sizeof *address);
    if (address)
        *address = group;
    if (address && tsearch(address, &w->entered, compare_addresses))
        return HIST_OK;
    free(address);
    return hk_fail(HIST_ERROR_MEMORY, "out of memory for the list of groups");
}

static hist_status note(walk *w, hk_item item) {
    w->n_values += hk_is_value(item.kind);
    w->n_others += item.kind == HK_OTHER;
    item.name = *w->path ? w->path : HK_ROOT_NAME;
    return hk_list_item(w->listing, item);
}

static hist_status note_other(walk *w, const char *type) {
    return note(w, (hk_item){.kind = HK_OTHER, .type = type});
}

static hist_status extend_path(walk *w, const char *separator, const char *name) {
    size_t length = strlen(w->path);
    if (length + strlen(separator) + strlen(name) > HK_NAME_BYTES)
        return hk_fail(HIST_ERROR_FORMAT, "the name %.60s... is past the limit of %d bytes",
                       length ? w->path : name, HK_NAME_BYTES);
    memcpy(stpcpy(w->path + length, separator), name, strlen(name) + 1);
    return HIST_OK;
}

static hist_status note_within(walk *w, const char *separator, const char *name, const char *type) {
    size_t length = strlen(w->path);
    HK_TRY(extend_path(w, separator, name));
    hist_status status = note_other(w, type);
    w->path[length] = '\0';
    return status;
}

static hist_status note_attribute(void *context, const char *name) {
    walk *w = context;
    return note_within(w, *w->path ? "@" : "/@", name, "attribute");
}

/* What either layout has in a histogram's group. A name that ends in _ is a prefix. */
static const char *const OWN_LINKS[] = {"weights",
                                        "sumw2",
                                        "flow",
                                        "edges_",
                                        "categories_",
                                        "bin_labels_",
                                        "block_",
                                        "profile_",
                                        "weights_remainders",
                                        "sumw2_remainders",
                                        "axes",
                                        "ref_axes",
                                        "storage",
                                        "metadata",
                                        "writer_info",
                                        NULL};
static const char *const OWN_ATTRIBUTES[] = {"overflow",
                                             "nentries",
                                             "nfills",
                                             "flow",
                                             "histkit_",
                                             "_h5hist_version",
                                             "_producer",
                                             "unknown_",
                                             "title",
                                             "name_",
                                             "label_",
                                             "growth_",
                                             "integer_",
                                             "boolean_",
                                             "no_underflow_",
                                             "no_overflow_",
                                             "n_attrs",
                                             "attr_",
                                             "exact",
                                             "profile",
                                             "uhi_schema",
                                             "weights_first_digit",
                                             "sumw2_first_digit",
                                             NULL};

static bool is_among(const char *const *names, const char *name, size_t length) {
    for (; *names; names++) {
        size_t n = length && **names == *name ? strlen(*names) : 0;
        if (n && ((*names)[n - 1] == '_' ? n <= length : n == length) && !memcmp(*names, name, n))
            return true;
    }
    return false;
}

static hist_status note_foreign_attribute(void *context, const char *name) {
    return is_among(OWN_ATTRIBUTES, name, strlen(name)) ? HIST_OK : note_attribute(context, name);
}

static hist_status open_link(walk *w, hid_t parent, const char *name);

static bool is_plain_histogram(hk_disk *disk, haddr_t address) {
    HK_OBJECT(object);
    hk_layout layout = HK_NO_HISTOGRAM;
    if (!hk_read_header(disk, address, &object.header))
        hk_detect_layout(object, &layout);
    for (size_t i = 0; layout && i < hk_header_n_links(object.header); i++) {
        hk_bytes name = hk_header_link_name(object.header, i);
        if (!is_among(OWN_LINKS, (const char *)name.at, name.left))
            return false;
    }
    for (size_t i = 0; layout && hk_header_attribute_name(object.header, i); i++) {
        const char *name = hk_header_attribute_name(object.header, i);
        if (!is_among(OWN_ATTRIBUTES, name, strlen(name)))
            return false;
    }
    return layout;
}

static hist_status follow(walk *w, hid_t parent, const char *name, haddr_t address) {
    const hk_listing *l = w->listing;
    if ((l->is_known_histogram && l->is_known_histogram(l->context, w->path)) ||
        (w->disk && is_plain_histogram(w->disk, address)))
        return note(w, (hk_item){.kind = HK_HISTOGRAM, .place = address});
    return open_link(w, parent, name);
}

typedef struct link {
    char *name;
    haddr_t address; /* HADDR_UNDEF unless it is a hard link */
} link;

typedef struct links {
    link *items;
    size_t n, capacity;
    bool out_of_memory;
} links;

static herr_t on_link(HK_UNUSED hid_t group, const char *name, const H5L_info_t *about,
                      void *data) {
    links *found = data;
    if (found->n == found->capacity) {
        found->capacity = 2 * found->capacity + 16;
        link *items = realloc(found->items, found->capacity * sizeof *items);
        found->out_of_memory = !items;
        if (!items)
            return 1;
        found->items = items;
    }
    link next = {hk_strdup(name), about->type == H5L_TYPE_HARD ? about->u.address : HADDR_UNDEF};
    found->items[found->n++] = next;
    found->out_of_memory = !next.name;
    return found->out_of_memory;
}

static int compare_links(const void *a, const void *b) {
    return strcmp(((const link *)a)->name, ((const link *)b)->name);
}

/* Sorted here: libhdf5 before 2.0 crashes if it meets a wrong checksum while it sorts. */
static hist_status list_links(hid_t group, const char *what, links *found) {
    HK_TRY(
        hk_read_ok(H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, on_link, found), what));
    if (found->out_of_memory)
        return hk_fail(HIST_ERROR_MEMORY, "out of memory for the names in %s", what);
    if (found->n)
        qsort(found->items, found->n, sizeof *found->items, compare_links);
    return HIST_OK;
}

/* Also what someone has put into its group, which a merge would lose. */
static hist_status note_histogram(walk *w, hid_t group, hk_item item) {
    HK_TRY(note(w, item));
    links found = {0};
    /* Damage is reported when it is read, so that the others can still be listed. */
    hist_status status =
        list_links(group, w->path, &found) == HIST_ERROR_MEMORY ? HIST_ERROR_MEMORY : HIST_OK;
    for (size_t i = 0; i < found.n; i++) {
        char *name = found.items[i].name;
        if (!status && !is_among(OWN_LINKS, name, strlen(name)))
            status = note_within(w, *w->path ? "/" : "", name, "object");
        free(name);
    }
    free(found.items);
    HK_TRY(status);
    status = hk_for_each_attribute((hk_object){.id = group}, w->path, note_foreign_attribute, w);
    return status == HIST_ERROR_MEMORY ? status : HIST_OK;
}

static hist_status take_link(walk *w, hid_t group, link next) {
    size_t length = strlen(w->path);
    HK_TRY(extend_path(w, length ? "/" : "", next.name));
    hist_status status = next.address == HADDR_UNDEF ? note_other(w, "link")
                                                     : follow(w, group, next.name, next.address);
    w->path[length] = '\0';
    return status;
}

static hist_status enter(walk *w, hid_t group) {
    if (w->depth == HK_MAX_DEPTH)
        return hk_fail(HIST_ERROR_FORMAT, "groups are nested past the limit of %d", HK_MAX_DEPTH);
    const char *what = *w->path ? w->path : "the root group";
    links found = {0};
    hist_status status = list_links(group, what, &found);
    w->depth++;
    for (size_t i = 0; i < found.n; i++) {
        if (!status)
            status = take_link(w, group, found.items[i]);
        free(found.items[i].name);
    }
    w->depth--;
    free(found.items);
    HK_TRY(status);
    return hk_for_each_attribute((hk_object){.id = group}, what, note_attribute, w);
}

static hist_status open_link(walk *w, hid_t parent, const char *name) {
    HK_TRY(hk_check_headroom());
    HK_ID object = H5Oopen(parent, name, H5P_DEFAULT);
    HK_TRY(hk_read_ok(object, w->path));
    hk_item item = {0};
    HK_TRY(hk_at(w->path, hk_identify(object, &item)));
    if (item.kind != HK_DIRECTORY)
        return item.kind == HK_HISTOGRAM ? note_histogram(w, object, item) : note(w, item);
    bool first;
    HK_TRY(mark(w, item.place, &first));
    if (!first)
        return note_other(w, "link");

    size_t start = w->listing->n, values = w->n_values, others = w->n_others;
    HK_TRY(note(w, item));
    HK_TRY(enter(w, object));
    if (w->n_values > values || w->n_others == others)
        return HIST_OK;
    /* One name stands for all that is under it. */
    w->listing->n = start;
    return note_other(w, "group");
}

hist_status hk_walk(const hk_h5_file *file, const char *directory, hk_listing *listing) {
    walk w = {.listing = listing, .disk = hk_has_plain_headers(file) ? file->disk : NULL};
    HK_ID top = 0;
    hk_item item;
    HK_TRY(extend_path(&w, "", directory));
    HK_TRY(hk_find(file->id, directory, &top, &item));
    if (item.kind != HK_DIRECTORY)
        return *directory ? HIST_OK : note_histogram(&w, top, item);
    hist_status status = mark(&w, item.place, &(bool){0});
    if (!status)
        status = enter(&w, top);
    tdestroy(w.entered, free);
    return status;
}
