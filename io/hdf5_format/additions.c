/* Listing what other programs have added to a histogram or a number, which a merge would lose. */
#include <stdio.h>

#include "io/hdf5/header.h"
#include "io/hdf5_format/tree.h"
#include "io/layouts/attrs.h"
#include "io/layouts/uhi.h"

/* A histogram or a number, or an object inside that histogram. */
typedef struct part {
    const hk_h5_file *file;
    hk_listing *listing;
    const char *owner;       /* the path of the histogram or number */
    const hk_layout *layout; /* NULL for a number */
    const char *path;        /* from the owner; "" for the owner itself */
    hk_object object;
    size_t n_attrs; /* of its attributes, those that load as the histogram's */
} part;

/* Room for any of a layout's paths. A name that is cut off here matches none of them. */
enum { PART_PATH_BYTES = 512 };

/* Gives the name as the layouts list it: a path from the owner. */
static const char *from_owner(const part *p, char separator, const char *name, char *room) {
    if (!*p->path)
        return name;
    snprintf(room, PART_PATH_BYTES, "%s%c%s", p->path, separator, name);
    return room;
}

/* Only messages use the name that this makes. */
static hist_status note(const part *p, const char *separator, const char *name, const char *type) {
    char path[2 * HK_NAME_BYTES];
    snprintf(path, sizeof path, "%s%s%s%s%s", p->owner, *p->owner && *p->path ? "/" : "", p->path,
             separator, name);
    return hk_list_item(p->listing, (hk_item){.name = path, .kind = HK_OTHER, .type = type});
}

/* ---- Attributes ---- */

/* UHI's metadata is kept only if it loads as one of the histogram's attributes. */
static hist_status loads_as_attr(part *p, const char *name, bool *loads) {
    if (strcmp(p->path, "metadata") != 0 || !hk_is_free_metadata(name) ||
        p->n_attrs == HIST_MAX_ATTRS)
        return HIST_OK;
    HK_TRY(hk_fits_as_attr(p->object, name, loads));
    p->n_attrs += *loads;
    return HIST_OK;
}

static hist_status on_attribute(void *context, const char *name) {
    static const char *const MARKS[] = {"histkit_*", NULL}; /* such as checksums */
    part *p = context;
    if (hk_is_among(MARKS, name))
        return HIST_OK;
    char room[PART_PATH_BYTES];
    bool kept = p->layout && hk_is_among(p->layout->attributes, from_owner(p, '@', name, room));
    if (!kept)
        HK_TRY(loads_as_attr(p, name, &kept));
    return kept ? HIST_OK : note(p, *p->owner || *p->path ? "@" : "/@", name, "attribute");
}

/* ---- Links ---- */

static hist_status search(part *p);

static hist_status search_child(const part *parent, const char *path, haddr_t address) {
    part child = *parent;
    child.path = path;
    HK_OBJECT(parsed);
    if (child.file->reads_headers && !hk_read_header(child.file->disk, address, &parsed.header)) {
        child.object = parsed;
        return search(&child);
    }
    HK_TRY(hk_check_headroom());
    HK_ID id = H5Oopen_by_addr(child.file->id, address);
    HK_TRY(hk_read_ok(id, path));
    child.object = (hk_object){.id = id};
    return search(&child);
}

static hist_status on_link(void *context, const char *name, haddr_t address) {
    const part *p = context;
    char room[PART_PATH_BYTES];
    const char *path = from_owner(p, '/', name, room);
    if (!hk_is_among(p->layout->links, path))
        return note(p, *p->owner || *p->path ? "/" : "", name, "object");
    /* UHI's writer_info is about the program that wrote the file, so each writer replaces it. */
    if (address == HADDR_UNDEF || strcmp(name, "writer_info") == 0)
        return HIST_OK;
    return search_child(p, path, address);
}

/* Damage is reported when the histogram is read, so that the others can still be listed. */
static hist_status search(part *p) {
    if (hk_is_group(p->object) &&
        hk_for_each_link(p->object, p->owner, on_link, p) == HIST_ERROR_MEMORY)
        return HIST_ERROR_MEMORY;
    hist_status status = hk_for_each_attribute(p->object, p->owner, on_attribute, p);
    return status == HIST_ERROR_MEMORY ? status : HIST_OK;
}

hist_status hk_list_additions(const hk_h5_file *file, hk_object value, const hk_layout *layout,
                              const char *path, hk_listing *listing) {
    return search(&(part){file, listing, path, layout, "", .object = value});
}
