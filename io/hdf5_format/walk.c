/* Listing everything in a file. Only hard links are followed, and no group is entered twice. */
#include <search.h>
#include <stdio.h>

#include "io/failure.h"
#include "io/hdf5/header.h"
#include "io/hdf5_format/tree.h"

typedef struct walk {
    hk_listing *listing;
    size_t n_values, n_others;
    hid_t file;
    hk_disk *disk; /* for the shortcut of header.h, or NULL */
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

/* Lists something that belongs to the group at the current path. Only messages use its name. */
static hist_status note_within(walk *w, const char *separator, const char *name, const char *type) {
    char path[2 * HK_NAME_BYTES];
    snprintf(path, sizeof path, "%s%s%s", w->path, separator, name);
    w->n_others++;
    return hk_list_item(w->listing, (hk_item){.name = path, .kind = HK_OTHER, .type = type});
}

static hist_status note_attribute(void *context, const char *name) {
    walk *w = context;
    return note_within(w, *w->path ? "@" : "/@", name, "attribute");
}

/* ---- Histograms and numbers ---- */

/* A histogram or a number at the current path, or an object inside that histogram. */
typedef struct part {
    walk *w;
    const hk_layout *layout; /* NULL for a number */
    hk_object histogram;
    const char *path; /* from the histogram's group; "" for the group itself */
} part;

/* Room for any of a layout's paths. A name that is cut off here matches none of them. */
enum { PART_PATH_BYTES = 512 };

static hist_status note_additions(part *p, hk_object object);

static hist_status look_inside(const part *parent, const char *path, haddr_t address) {
    part child = *parent;
    child.path = path;
    HK_OBJECT(parsed);
    if (child.w->disk && !hk_read_header(child.w->disk, address, &parsed.header))
        return note_additions(&child, parsed);
    HK_TRY(hk_check_headroom());
    HK_ID id = H5Oopen_by_addr(child.w->file, address);
    HK_TRY(hk_read_ok(id, path));
    return note_additions(&child, (hk_object){.id = id});
}

static hist_status note_foreign_link(void *context, const char *name, haddr_t address) {
    const part *p = context;
    char inner[PART_PATH_BYTES];
    if (*p->path)
        snprintf(inner, sizeof inner, "%s/%s", p->path, name);
    const char *path = *p->path ? inner : name;
    if (!hk_is_among(p->layout->links, path))
        return note_within(p->w, *p->w->path ? "/" : "", path, "object");
    /* UHI's writer_info is about the program that wrote the file, so each writer replaces it. */
    if (!p->w->listing->looks_deep || address == HADDR_UNDEF || strcmp(name, "writer_info") == 0)
        return HIST_OK;
    return look_inside(p, path, address);
}

static hist_status note_foreign_attribute(void *context, const char *name) {
    const part *p = context;
    bool is_own =
        p->layout ? hk_is_among(p->layout->attributes, name) : strcmp(name, HK_NUMBER_MARK) == 0;
    return is_own ? HIST_OK : note_attribute(p->w, name);
}

/* UHI's metadata is kept only if it loads as one of the histogram's attributes. */
static hist_status has_attr(hk_object histogram, const char *name, bool *has) {
    hist_t *h;
    HK_TRY(hk_read_histogram(histogram, &h));
    for (size_t i = 0; i < hk_count_attrs(h->attrs); i++)
        *has |= strcmp(h->attrs[i].name, name) == 0;
    hist_free(h);
    return HIST_OK;
}

static hist_status note_inner_attribute(void *context, const char *name) {
    static const char *const MARKS[] = {"histkit_*", NULL}; /* such as checksums */
    const part *p = context;
    char path[PART_PATH_BYTES];
    snprintf(path, sizeof path, "%s@%s", p->path, name);
    bool kept = hk_is_among(MARKS, name) || hk_is_among(p->layout->attributes, path);
    if (!kept && strcmp(p->path, "metadata") == 0 &&
        has_attr(p->histogram, name, &kept) == HIST_ERROR_MEMORY)
        return HIST_ERROR_MEMORY;
    return kept ? HIST_OK : note_within(p->w, *p->w->path ? "/" : "", path, "attribute");
}

/* Lists what another program has added, since a merge would lose that. Damage is reported when the
 * histogram is read, so that the others can still be listed. */
static hist_status note_additions(part *p, hk_object object) {
    const char *what = p->w->path;
    if (hk_is_group(object) &&
        hk_for_each_link(object, what, note_foreign_link, p) == HIST_ERROR_MEMORY)
        return HIST_ERROR_MEMORY;
    hist_status status = hk_for_each_attribute(
        object, what, *p->path ? note_inner_attribute : note_foreign_attribute, p);
    return status == HIST_ERROR_MEMORY ? status : HIST_OK;
}

/* A histogram, or a number if `layout` is NULL. */
static hist_status note_value(walk *w, hk_object object, const hk_layout *layout, hk_item item) {
    size_t at = w->listing->n;
    HK_TRY(note(w, item));
    if (layout || w->listing->looks_deep)
        HK_TRY(note_additions(&(part){w, layout, object, ""}, object));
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
    *noted = w->disk && !hk_read_header(w->disk, address, &group.header) &&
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
    walk w = {
        .listing = listing, .file = file->id, .disk = file->reads_headers ? file->disk : NULL};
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
