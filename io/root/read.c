/* Listing, finding and reading. In the view HK_AS_VALUES, a list or a TEfficiency appears as a
 * directory of its members. */
#include <stdio.h>

#include "io/failure.h"
#include "io/root/compression.h"
#include "io/root/file.h"

enum { LONGEST_PATH = 4096 };

const char *hk_root_refusal(const char *class_name) {
    static const char *const REMEDIES[][2] = {
        {"TH2Poly", "its bins are polygons"},
        {"TProfile2Poly", "its bins are polygons"},
        {"THn", "project it onto at most three axes in ROOT first"},
        {"THStack", "it holds several histograms. Write or convert each by itself"},
        {"TH1K", "it holds entries, not bins"},
        {"RooDataHist", "make a TH1 of it in ROOT first, with createHistogram"}};
    for (size_t i = 0; i < sizeof REMEDIES / sizeof *REMEDIES; i++)
        if (strncmp(class_name, REMEDIES[i][0], strlen(REMEDIES[i][0])) == 0)
            return REMEDIES[i][1];
    return NULL;
}

/* ---- Members ---- */

static bool is_member(const hk_tentry *entry) {
    return entry->parent->owner && !hk_root_is_directory(entry->parent->owner->keys);
}

static bool has_members(const hk_tclass *class) {
    return class && (class->kind == HK_TLIST || class->kind == HK_TEFFICIENCY);
}

static hk_tobject *member_at(const hk_tobject *holder, size_t position) {
    const hk_tefficiency *efficiency = (const hk_tefficiency *)holder;
    if (holder->class->kind == HK_TLIST)
        return ((const hk_tlist *)holder)->links[position].object;
    return position ? &efficiency->total->object : &efficiency->passed->object;
}

/* Gives a list or one of its members. The file owns it, and keeps it until the next call. */
static hist_status borrow(hk_root_file *file, const hk_tentry *entry, const hk_tobject **object) {
    if (is_member(entry)) {
        HK_TRY(borrow(file, entry->parent->owner, object));
        *object = member_at(*object, entry->position);
        return HIST_OK;
    }
    if (file->list_entry != entry) {
        hk_root_free(file->list);
        file->list = NULL;
        file->list_entry = NULL;
        HK_TRY(hk_root_load_streamers(file));
        HK_TRY(hk_root_read_object(file, entry->keys, file->streamers, &file->list));
        file->list_entry = entry;
    }
    *object = file->list;
    return HIST_OK;
}

/* A name that is taken gets the member's position after it. */
static hist_status add_member(hk_tdirectory *members, const hk_tobject *object, const char *name,
                              size_t position) {
    char unique[LONGEST_PATH];
    snprintf(unique, sizeof unique, "%s", name);
    for (size_t suffix = position; hk_root_find_name(members, unique); suffix++)
        snprintf(unique, sizeof unique, "%.*s_%zu", LONGEST_PATH - 24, name, suffix);
    hk_tkey key;
    hk_tentry *entry;
    HK_TRY(hk_root_copy_key(&(hk_tkey){.cycle = 1, hk_root_class_name(object), unique, ""}, &key));
    HK_TRY(hk_root_add_key(members, &key, &entry));
    entry->position = position;
    entry->keys->plain_size = (uint32_t)hk_root_memory(object);
    return HIST_OK;
}

static hist_status add_members(hk_tdirectory *members, const hk_tobject *holder) {
    bool is_list = holder->class->kind == HK_TLIST;
    for (size_t i = 0, n = is_list ? ((const hk_tlist *)holder)->n : 2; i < n; i++) {
        const hk_tobject *member = member_at(holder, i);
        if (member)
            HK_TRY(add_member(members, member,
                              !is_list                                 ? (i ? "total" : "passed")
                              : member->class == HK_TCLASS(TObjString) ? member->class->name
                                                                       : hk_text(member->name),
                              i));
    }
    return HIST_OK;
}

/* Sets entry->inside for a directory, a list or a TEfficiency. */
static hist_status enter(hk_root_file *file, hk_tentry *entry) {
    if (hk_root_is_directory(entry->keys))
        return is_member(entry) ? HIST_OK : hk_root_enter(&file->container, entry);
    if (entry->inside || !has_members(hk_root_find_class(entry->keys->class_name)))
        return HIST_OK;
    const hk_tobject *holder;
    HK_TRY(borrow(file, entry, &holder));
    hk_tdirectory *members = hk_root_new_directory(entry);
    hist_status status = members ? add_members(members, holder) : hist_last_status();
    if (status)
        hk_root_free_directory(members);
    else
        entry->inside = members;
    return status;
}

/* ---- Listing ---- */

/* uhi writes a histogram as an RNTuple with a field of text named "uhi". The RNTuple's record says
 * where its header is, which lists the fields. */
static hist_status is_from_uhi(hk_tfile *file, const hk_tkey *key, bool *found) {
    static const char FIELD[] = "\3\0\0\0uhi\13\0\0\0std::string";
    hk_trecord record;
    HK_TRY(hk_root_read_record(file, key, &record));
    hk_cursor in = hk_cursor_over(record.plain);
    hk_next_bytes(&in, 6 + 8); /* the versions of its class and its format */
    hk_extent header = {.seek = hk_next_be(&in, 8)};
    header.size = hk_next_be(&in, 8);
    size_t size = hk_next_be(&in, 8);
    if (!size || size > HK_LARGEST_OBJECT)
        return HIST_OK;
    hk_span stored, plain;
    HK_TRY(hk_root_read_bytes(file, header, &stored));
    HK_TRY(hk_root_decompress(stored, size, &file->plain, &plain));
    *found = memmem(plain.bytes, plain.n, FIELD, sizeof FIELD - 1);
    return HIST_OK;
}

static bool is_rntuple(const hk_tkey *key) {
    return strcmp(key->class_name, "ROOT::RNTuple") == 0;
}

static hist_status describe(hk_root_file *file, const hk_tentry *entry, const hk_tkey *key,
                            hk_view view, hk_item *item) {
    *item = (hk_item){item->name, key->class_name, hk_root_kind_of(key->class_name),
                      .bytes = key->plain_size, .place = (uintptr_t)entry};
    if (item->kind == HK_DIRECTORY && is_member(entry))
        item->kind = HK_OTHER;
    if (view == HK_AS_STORED)
        return HIST_OK;
    if (has_members(hk_root_find_class(key->class_name)))
        item->kind = HK_DIRECTORY;
    if (hk_root_refusal(key->class_name))
        item->kind = HK_UNSUPPORTED;
    if (item->kind != HK_OTHER || is_member(entry))
        return HIST_OK;
    bool is_histogram = false;
    size_t depth;
    HK_TRY(is_rntuple(key) ? is_from_uhi(&file->container, key, &is_histogram)
                           : hk_root_load_streamers(file));
    if (is_histogram || hk_root_histogram_base(file->streamers, key->class_name, &depth))
        item->kind = HK_HISTOGRAM;
    return HIST_OK;
}

/* A name such as dE/dx is listed unescaped, unless that could be taken for another path. */
static const char *shown_name(const hk_tentry *entry, hk_view view) {
    const char *name = entry->keys->name, *slash = strchr(name, '/');
    bool plain = view == HK_AS_VALUES && slash && slash > name && !strstr(name, "//") &&
                 name[strlen(name) - 1] != '/' && !entry->inside &&
                 !hk_root_find_entry(entry->parent, name, (size_t)(slash - name));
    return plain ? name : entry->name;
}

static hist_status list_directory(hk_root_file *file, const hk_tdirectory *directory, hk_view view,
                                  char *path, size_t length, hk_listing *listing) {
    for (size_t i = 0; i < directory->n; i++) {
        hk_tentry *entry = directory->entries[i];
        if (strcmp(entry->keys->class_name, "TProcessID") == 0) /* ROOT's own bookkeeping */
            continue;
        size_t n = strlen(entry->name);
        if (length + n + 2 > LONGEST_PATH)
            return hk_fail(HIST_ERROR_FORMAT, "a path is past the limit of %d bytes", LONGEST_PATH);
        memcpy(path + length, entry->name, n + 1);
        hk_item item = {.name = path};
        HK_TRY(hk_at(path, describe(file, entry, entry->keys, view, &item)));
        if (item.kind == HK_DIRECTORY)
            HK_TRY(hk_at(path, enter(file, entry)));
        else
            memcpy(path + length, shown_name(entry, view), strlen(shown_name(entry, view)) + 1);
        item.holds_more = entry->n_keys > 1 && view == HK_AS_VALUES;
        listing->has_old_cycles |= entry->n_keys > 1 && item.kind != HK_NOTE;
        HK_TRY(hk_list_item(listing, item));
        path[length + n] = '/';
        if (item.kind == HK_DIRECTORY)
            HK_TRY(list_directory(file, entry->inside, view, path, length + n + 1, listing));
    }
    return HIST_OK;
}

/* ---- Finding ---- */

static hist_status no_such_name(void) {
    return hk_fail(HIST_ERROR_NO_NAME, "there is no such histogram");
}

static hist_status find_entry(hk_root_file *file, const char *path, hk_tentry **entry) {
    HK_TRY(hk_root_check_intact(&file->container));
    const hk_tdirectory *directory = file->container.top;
    for (const char *slash; directory && (slash = strchr(path, '/')); path = slash + 1) {
        hk_tentry *above = hk_root_find_entry(directory, path, (size_t)(slash - path));
        if (!above)
            break;
        HK_TRY(enter(file, above));
        directory = above->inside;
    }
    *entry = directory && *path ? hk_root_find_name(directory, path) : NULL;
    return *entry ? HIST_OK : no_such_name();
}

/* The name may end with a cycle, as in "h;1". */
static hist_status find_key(hk_root_file *file, const char *name, hk_tentry **entry,
                            const hk_tkey **key) {
    hist_status status = find_entry(file, name, entry);
    const char *mark = strrchr(name, ';');
    *key = status ? NULL : (*entry)->keys;
    if (status != HIST_ERROR_NO_NAME || !mark || mark - name >= LONGEST_PATH)
        return status;
    char path[LONGEST_PATH], *end;
    snprintf(path, sizeof path, "%.*s", (int)(mark - name), name);
    HK_TRY(find_entry(file, path, entry));
    long cycle = strtol(mark + 1, &end, 10);
    for (*key = (*entry)->keys; !*end && *key < (*entry)->keys + (*entry)->n_keys; ++*key)
        if ((*key)->cycle == cycle)
            return HIST_OK;
    return no_such_name();
}

hist_status hk_root_find(void *file, const char *name, hk_item *item) {
    hk_tentry *entry;
    const hk_tkey *key;
    HK_TRY(find_key(file, name, &entry, &key));
    item->name = name;
    return describe(file, entry, key, HK_AS_VALUES, item);
}

hist_status hk_root_list(void *handle, const char *directory, hk_view view, hk_listing *listing) {
    hk_root_file *file = handle;
    char path[LONGEST_PATH];
    HK_TRY(hk_root_check_intact(&file->container));
    listing->compression = file->container.compression;
    if (!*directory) {
        if (view == HK_AS_STORED)
            HK_TRY(hk_list_item(listing, (hk_item){.name = "", .kind = HK_SCHEMA}));
        return list_directory(file, file->container.top, view, path, 0, listing);
    }
    hk_tentry *entry;
    HK_TRY(find_entry(file, directory, &entry));
    HK_TRY(enter(file, entry));
    size_t length = (size_t)snprintf(path, sizeof path, "%s/", directory);
    return entry->inside ? list_directory(file, entry->inside, view, path, length, listing)
                         : HIST_OK;
}

/* ---- Reading ---- */

/* Converting destroys an object, so a member is first copied, by encoding and decoding it. Its fits
 * are dropped, since they may refer to other members. */
static hist_status copy_member(hk_root_file *file, const hk_tentry *entry, hk_tobject **object) {
    const hk_tobject *member;
    HK_TRY(borrow(file, entry, &member));
    if (member->class->kind == HK_THISTOGRAM)
        hk_root_clear_list(&((hk_th1 *)member)->functions);
    hk_buffer bytes = {0};
    hist_status status = hk_root_encode(member, 0, &bytes, NULL);
    status = status ? status : hk_root_decode(&(hk_tpayload){.plain = hk_span_of(&bytes)}, object);
    free(bytes.bytes);
    return status;
}

static hist_status convert_histogram(hk_root_file *file, hk_th1 *h, const hk_tkey *key,
                                     hk_value *value) {
    if (h->object.bits & HK_IS_AVERAGE)
        value->no_sum = "it is marked kIsAverage, so its bins must not be added";
    hk_buffer streamers = {0};
    hist_status status = h->functions.n ? hk_root_copy_streamers(file, &streamers) : HIST_OK;
    value->h = status ? NULL : hk_th1_to_hist(h, key->name, hk_span_of(&streamers));
    free(streamers.bytes);
    if (value->h || hist_last_status() == HIST_ERROR_MEMORY)
        return value->h ? HIST_OK : HIST_ERROR_MEMORY;
    return hk_fail(HIST_ERROR_FORMAT, "%s", hist_last_error());
}

static hist_status convert(hk_root_file *file, hk_tobject *object, const hk_tkey *key,
                           hk_value *value) {
    if (object->class->kind != HK_TPARAMETER)
        return convert_histogram(file, (hk_th1 *)object, key, value);
    value->number = ((const hk_tparameter *)object)->value;
    if (object->bits & HK_NOT_ADDED || object->class->element == HK_T_BOOL)
        value->no_sum = "this TParameter does not merge by adding: merge it into a ROOT file";
    return HIST_OK;
}

static hist_status refuse(const hk_item *item, const hk_tkey *key) {
    const char *why = hk_root_refusal(key->class_name);
    if (why)
        return hk_fail(HIST_ERROR_FORMAT, "cannot convert a %s: %s", key->class_name, why);
    if (item->kind == HK_HISTOGRAM)
        return hk_fail(HIST_ERROR_FORMAT, "it is a histogram in uhi's RNTuple form: read it with "
                                          "uhi.io.root.read, and give that to histkit.Hist");
    if (strcmp(key->class_name, "TEfficiency") == 0)
        return hk_fail(HIST_ERROR_NO_NAME, "it is a TEfficiency: load %s/passed and %s/total",
                       item->name, item->name);
    return hk_fail(HIST_ERROR_NO_NAME, "it is a %s, not a histogram", key->class_name);
}

hist_status hk_root_read(void *handle, const hk_item *item, hk_value *value) {
    hk_root_file *file = handle;
    hk_tentry *entry = hk_root_entry_of(item);
    const hk_tkey *key = entry->keys;
    *value = (hk_value){0};
    if (entry->n_keys > 1 && strchr(item->name, ';'))
        HK_TRY(find_key(file, item->name, &entry, &key));
    if ((item->kind != HK_HISTOGRAM && item->kind != HK_NUMBER) || is_rntuple(key))
        return refuse(item, key);
    hk_tobject *object;
    HK_TRY(is_member(entry) ? copy_member(file, entry, &object)
                            : hk_root_read_object(file, key, file->streamers, &object));
    hist_status status = convert(file, object, key, value);
    hk_root_free(object);
    return status;
}
