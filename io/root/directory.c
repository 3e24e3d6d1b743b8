/* Directories in memory. */
#include <xxhash.h>

#include "io/root/container.h"

hk_tdirectory *hk_root_new_directory(hk_tentry *owner) {
    int depth = owner ? owner->parent->depth + 1 : 0;
    if (depth > HK_DEEPEST_DIRECTORY) {
        hk_record(HIST_ERROR_FORMAT, "its directories are nested past the limit of %d",
                  HK_DEEPEST_DIRECTORY);
        return NULL;
    }
    hk_tdirectory *directory = hk_alloc(1, sizeof *directory);
    if (directory)
        *directory = (hk_tdirectory){.owner = owner, .depth = depth};
    return directory;
}

void hk_root_clear_entry(hk_tentry *entry) {
    while (entry->n_keys)
        hk_root_free_key(&entry->keys[--entry->n_keys]);
    hk_root_free_directory(entry->inside);
    entry->inside = NULL;
}

static void free_entry(hk_tentry *entry) {
    hk_root_clear_entry(entry);
    free(entry->keys);
    free(entry->name);
    free(entry);
}

void hk_root_free_directory(hk_tdirectory *directory) {
    if (!directory)
        return;
    for (size_t i = 0; i < directory->n; i++)
        free_entry(directory->entries[i]);
    free(directory->entries);
    free(directory->index.slots);
    free(directory);
}

bool hk_root_is_directory(const hk_tkey *key) {
    return strcmp(key->class_name, "TDirectory") == 0 ||
           strcmp(key->class_name, "TDirectoryFile") == 0;
}

static char *path_part(const char *name) {
    if (!strchr(name, '/'))
        return hk_strdup(*name ? name : "%");
    char *part = hk_alloc(3 * strlen(name) + 1, 1);
    for (char *at = part; part && *name; name++)
        at = *name == '/' ? mempcpy(at, "%2F", 3) : mempcpy(at, name, 1);
    return part;
}

static uint64_t hash_of(const void *directory, size_t i) {
    const char *name = ((const hk_tdirectory *)directory)->entries[i]->name;
    return XXH3_64bits(name, strlen(name));
}

static bool has_name(const void *directory, size_t i, const void *name) {
    return hk_span_is(*(const hk_span *)name, ((const hk_tdirectory *)directory)->entries[i]->name);
}

hk_tentry *hk_root_find_entry(const hk_tdirectory *directory, const char *name, size_t length) {
    ptrdiff_t i = hk_index_find(&directory->index, XXH3_64bits(name, length), has_name, directory,
                                &(hk_span){(const uint8_t *)name, length});
    return i < 0 ? NULL : directory->entries[i];
}

hk_tentry *hk_root_find_name(const hk_tdirectory *directory, const char *name) {
    if (*name && !strchr(name, '/'))
        return hk_root_find_entry(directory, name, strlen(name));
    char *part = path_part(name);
    hk_tentry *entry = part ? hk_root_find_entry(directory, part, strlen(part)) : NULL;
    free(part);
    return entry;
}

/* Takes over the name. */
static hist_status add_entry(hk_tdirectory *directory, char *name, hk_tentry **added) {
    size_t n = directory->n;
    *added = hk_alloc(1, sizeof **added);
    if (!*added || hk_root_make_room(&directory->entries, n, sizeof *added) ||
        hk_index_reserve(&directory->index, n + 1, hash_of, directory, n)) {
        free(*added);
        free(name);
        return HIST_ERROR_MEMORY;
    }
    **added = (hk_tentry){.name = name, .parent = directory};
    directory->entries[directory->n++] = *added;
    hk_index_add(&directory->index, hash_of(directory, n), n);
    return HIST_OK;
}

static hist_status add_key(hk_tdirectory *directory, const hk_tkey *key, hk_tentry **entry) {
    char *name = path_part(key->name);
    if (!name)
        return HIST_ERROR_MEMORY;
    *entry = hk_root_find_entry(directory, name, strlen(name));
    if (*entry)
        free(name);
    else
        HK_TRY(add_entry(directory, name, entry));
    if ((*entry)->n_keys && strcmp((*entry)->keys->name, key->name) != 0)
        return hk_fail(HIST_ERROR_FORMAT, "the names \"%s\" and \"%s\" give the same path",
                       (*entry)->keys->name, key->name);
    HK_TRY(hk_root_make_room(&(*entry)->keys, (*entry)->n_keys, sizeof *key));
    (*entry)->keys[(*entry)->n_keys++] = *key;
    return HIST_OK;
}

hist_status hk_root_add_key(hk_tdirectory *directory, hk_tkey *key, hk_tentry **entry) {
    hist_status status = add_key(directory, key, entry);
    if (status)
        hk_root_free_key(key);
    return status;
}

static int latest_first(const void *left, const void *right) {
    const hk_tkey *a = left, *b = right;
    return a->cycle != b->cycle ? b->cycle - a->cycle : (a->seek < b->seek) - (a->seek > b->seek);
}

void hk_root_sort_cycles(hk_tentry *entry) {
    if (entry->n_keys > 1)
        qsort(entry->keys, entry->n_keys, sizeof *entry->keys, latest_first);
}
