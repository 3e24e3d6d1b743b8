/* Listing everything in a file. Only hard links are followed, and no group is entered twice. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "io/failure.h"
#include "io/file/tree.h"
#include "io/hdf5/header.h"

typedef struct walk {
    hk_contents *contents;
    const hk_receiver *receiver;
    size_t n_histograms;
    hk_disk *disk; /* for the shortcut of header.h, or NULL */
    void *entered; /* a search tree of the groups' addresses */
    char path[HK_NAME_BYTES + 1];
    size_t depth;
} walk;

void hk_free_contents(hk_contents *contents) {
    hk_free_list(&contents->histograms);
    hk_free_list(&contents->others);
}

static int compare_addresses(const void *a, const void *b) {
    return memcmp(a, b, sizeof(haddr_t));
}

/* Sets *first unless the group was entered before. */
static hist_status mark(walk *w, hid_t group, bool *first) {
    H5O_info_t about;
    HK_TRY(hk_read_ok(H5Oget_info2(group, &about, H5O_INFO_BASIC), "a group"));
    *first = !tfind(&about.addr, &w->entered, compare_addresses);
    if (!*first)
        return HIST_OK;
    haddr_t *address = hk_alloc(1, sizeof *address);
    if (address)
        *address = about.addr;
    if (address && tsearch(address, &w->entered, compare_addresses))
        return HIST_OK;
    free(address);
    return hk_fail(HIST_ERROR_MEMORY, "out of memory for the list of groups");
}

static hist_status hand_over(walk *w, const char *name, hist_t *h) {
    w->n_histograms++;
    if (!w->receiver)
        return hk_append(&w->contents->histograms, name, NULL);
    if (w->receiver->keeps_lock)
        return w->receiver->receive(w->receiver->context, name, h);
    hk_h5_leave();
    hist_status status = w->receiver->receive(w->receiver->context, name, h);
    hk_h5_enter();
    return status;
}

static hist_status add_histogram(walk *w, hid_t group, hk_layout layout, const char *name) {
    hist_t *h = w->receiver ? hk_read_histogram((hk_object){.id = group}, layout) : NULL;
    if (w->receiver && !h)
        return hk_at(name, hist_last_status());
    return hand_over(w, name, h);
}

static hist_status extend_path(walk *w, const char *separator, const char *name) {
    size_t length = strlen(w->path);
    if (length + strlen(separator) + strlen(name) > HK_NAME_BYTES)
        return hk_fail(HIST_ERROR_FORMAT, "the name %.60s... is past the limit of %d bytes",
                       length ? w->path : name, HK_NAME_BYTES);
    memcpy(stpcpy(w->path + length, separator), name, strlen(name) + 1);
    return HIST_OK;
}

static hist_status note_attribute(void *context, const char *name) {
    walk *w = context;
    size_t length = strlen(w->path);
    HK_TRY(extend_path(w, length ? "@" : "/@", name));
    hist_status status = hk_append(&w->contents->others, w->path, NULL);
    w->path[length] = '\0';
    return status;
}

static hist_status open_link(walk *w, hid_t parent, const char *name);

/* Leaves *h NULL if there is no histogram, or the shortcut declines it. */
static hist_status read_from_header(hk_disk *disk, haddr_t address, hist_t **h) {
    HK_OBJECT(object);
    hk_layout layout = HK_NO_HISTOGRAM;
    hist_status status = hk_read_header(disk, address, &object.header);
    if (!status)
        status = hk_detect_layout(object, &layout);
    *h = layout ? hk_read_histogram(object, layout) : NULL;
    if (layout && !*h)
        status = hist_last_status();
    if (hk_headers_were_intact())
        return status == HIST_ERROR_MEMORY ? status : HIST_OK;
    hist_free(*h);
    *h = NULL;
    return HIST_OK;
}

static hist_status follow(walk *w, hid_t parent, const char *name, haddr_t address) {
    hist_t *h = NULL;
    if (w->disk)
        HK_TRY(read_from_header(w->disk, address, &h));
    return h ? hand_over(w, w->path, h) : open_link(w, parent, name);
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

static hist_status take_link(walk *w, hid_t group, link next) {
    size_t length = strlen(w->path);
    HK_TRY(extend_path(w, length ? "/" : "", next.name));
    hist_status status = next.address == HADDR_UNDEF
                             ? hk_append(&w->contents->others, w->path, NULL)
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
    bool root = !*w->path, first = false;
    HK_TRY(hk_check_headroom());
    HK_ID object = H5Oopen(parent, name, H5P_DEFAULT);
    HK_TRY(hk_read_ok(object, root ? "the root group" : w->path));
    hk_layout layout;
    HK_TRY(hk_at(root ? "/" : w->path, hk_detect_layout((hk_object){.id = object}, &layout)));
    if (layout)
        return add_histogram(w, object, layout, root ? HK_ROOT_NAME : w->path);

    size_t histograms = w->n_histograms, others = w->contents->others.n;
    if (H5Iget_type(object) == H5I_GROUP)
        HK_TRY(mark(w, object, &first));
    if (first)
        HK_TRY(enter(w, object));
    if (root || w->n_histograms > histograms)
        return HIST_OK;
    /* One name stands for all that is under it. */
    hk_truncate(&w->contents->others, others);
    return hk_append(&w->contents->others, w->path, NULL);
}

hist_status hk_walk(const hk_h5_file *file, const hk_receiver *receiver, hk_contents *contents) {
    walk w = {.contents = contents, .receiver = receiver};
    if (receiver && hk_has_plain_headers(file))
        w.disk = file->disk;
    hist_status status = open_link(&w, file->id, "/");
    tdestroy(w.entered, free);
    return status;
}
