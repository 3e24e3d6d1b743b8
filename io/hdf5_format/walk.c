/* Listing everything in a file. Only hard links are followed, and no group is entered twice. */
#include <search.h>
#include <stdio.h>

#include "io/failure.h"
#include "io/hdf5/header.h"
#include "io/hdf5_format/tree.h"

typedef struct walk {
    hk_listing *listing;
    size_t n_values, n_others;
    const hk_h5_file *file;
    void *entered; /* a search tree of the groups' addresses */
    char path[HK_NAME_BYTES + 1];
    size_t depth;
} walk;

static int compare_addresses(const void *a, const void *b) {
    return memcmp(a, b, sizeof(haddr_t));
}

/* Sets *first unless the group was entered before. */
static hist_status mark_entered(walk *w, haddr_t group, bool *first) {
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

/* Lists the item under the current path. */
static hist_status note(walk *w, hk_item item) {
    w->n_values += hk_is_value(item.kind);
    w->n_others += item.kind == HK_OTHER;
    item.name = *w->path ? w->path : HK_ROOT_NAME;
    return hk_list_item(w->listing, item);
}

/* Lists an attribute of the directory at the current path. Only messages use its name. */
static hist_status note_attribute(void *context, const char *name) {
    walk *w = context;
    char path[2 * HK_NAME_BYTES];
    snprintf(path, sizeof path, "%s@%s", *w->path ? w->path : "/", name);
    w->n_others++;
    return hk_list_item(w->listing, (hk_item){.name = path, .kind = HK_OTHER, .type = "attribute"});
}

/* ---- Histograms and numbers ---- */

/* A histogram, or a number if `layout` is NULL. */
static hist_status note_value(walk *w, hk_object object, const hk_layout *layout, hk_item item) {
    size_t at = w->listing->n;
    HK_TRY(note(w, item));
    if (w->listing->wants_additions)
        HK_TRY(hk_list_additions(w->file, object, layout, w->path, w->listing));
    w->listing->items[at].holds_more = w->listing->n > at + 1;
    return HIST_OK;
}

/* Sets *noted if the object is a histogram that can be listed without libhdf5. */
static hist_status note_quickly(walk *w, haddr_t address, bool *noted) {
    const hk_listing *l = w->listing;
    *noted = l->is_known_histogram && l->is_known_histogram(l->context, w->path);
    if (*noted)
        return note(w, (hk_item){.kind = HK_HISTOGRAM, .place = address});
    HK_OBJECT(group);
    const hk_layout *layout = NULL;
    *noted = w->file->reads_headers && !hk_read_header(w->file->disk, address, &group.header) &&
             !hk_detect_layout(group, &layout) && layout;
    hk_item item = {.kind = HK_HISTOGRAM, .type = "histogram", .place = address};
    return *noted ? note_value(w, group, layout, item) : HIST_OK;
}

/* ---- Directories ---- */

static hist_status enter(walk *w, hid_t group);

static hist_status note_directory(walk *w, const hk_node *group) {
    bool first;
    HK_TRY(mark_entered(w, group->item.place, &first));
    if (!first)
        return note(w, (hk_item){.kind = HK_OTHER, .type = "link"});
    size_t start = w->listing->n, values = w->n_values, others = w->n_others;
    HK_TRY(note(w, group->item));
    HK_TRY(enter(w, group->id));
    if (w->n_values > values || w->n_others == others)
        return HIST_OK;
    /* It holds only what cannot be merged, so its name stands for all of that. */
    w->listing->n = start;
    return note(w, (hk_item){.kind = HK_OTHER, .type = "group"});
}

static hist_status note_link(walk *w, hid_t parent, const char *name, haddr_t address) {
    if (address == HADDR_UNDEF)
        return note(w, (hk_item){.kind = HK_OTHER, .type = "link"});
    bool noted;
    HK_TRY(note_quickly(w, address, &noted));
    if (noted)
        return HIST_OK;
    HK_TRY(hk_check_headroom());
    HK_NODE(node);
    node.id = H5Oopen(parent, name, H5P_DEFAULT);
    HK_TRY(hk_read_ok(node.id, w->path));
    HK_TRY(hk_at(w->path, hk_identify(&node)));
    if (hk_is_value(node.item.kind))
        return note_value(w, (hk_object){.id = node.id}, node.layout, node.item);
    return node.item.kind == HK_DIRECTORY ? note_directory(w, &node) : note(w, node.item);
}

static hist_status extend_path(walk *w, const char *name) {
    size_t length = strlen(w->path);
    if (length + (length > 0) + strlen(name) > HK_NAME_BYTES)
        return hk_fail(HIST_ERROR_FORMAT, "the name %.60s... is past the limit of %d bytes",
                       length ? w->path : name, HK_NAME_BYTES);
    stpcpy(stpcpy(w->path + length, length ? "/" : ""), name);
    return HIST_OK;
}

static hist_status collect_link(void *links, const char *name, haddr_t address) {
    return hk_list_item(links, (hk_item){.name = name, .place = address});
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const hk_item *)a)->name, ((const hk_item *)b)->name);
}

static hist_status enter(walk *w, hid_t group) {
    if (w->depth == HK_MAX_DEPTH)
        return hk_fail(HIST_ERROR_FORMAT, "groups are nested past the limit of %d", HK_MAX_DEPTH);
    const char *what = *w->path ? w->path : "the root group";
    __attribute__((cleanup(hk_free_listing))) hk_listing links = {0};
    HK_TRY(hk_for_each_link((hk_object){.id = group}, what, collect_link, &links));
    /* Sorted here: libhdf5 before 2.0 crashes if it meets a wrong checksum while it sorts. */
    if (links.n)
        qsort(links.items, links.n, sizeof *links.items, compare_names);
    size_t length = strlen(w->path);
    w->depth++;
    for (size_t i = 0; i < links.n; i++) {
        HK_TRY(extend_path(w, links.items[i].name));
        HK_TRY(note_link(w, group, links.items[i].name, links.items[i].place));
        w->path[length] = '\0';
    }
    w->depth--;
    return hk_for_each_attribute((hk_object){.id = group}, what, note_attribute, w);
}

hist_status hk_walk(const hk_h5_file *file, const char *directory, hk_listing *listing) {
    walk w = {.listing = listing, .file = file};
    HK_TRY(extend_path(&w, directory));
    HK_NODE(top);
    HK_TRY(hk_find(file->id, directory, &top));
    if (top.layout && !*directory)
        return note_value(&w, (hk_object){.id = top.id}, top.layout, top.item);
    if (top.item.kind != HK_DIRECTORY)
        return HIST_OK;
    hist_status status = mark_entered(&w, top.item.place, &(bool){0});
    if (!status)
        status = enter(&w, top.id);
    tdestroy(w.entered, free);
    return status;
}
