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

void hk_root_free_directory(hk_tdirectory *directory) {
    if (!directory)
        return;
    for (size_t i = 0; i < directory->n; i++) {
        hk_root_clear_entry(directory->entries[i]);
        free(directory->entries[i]->keys);
        free(directory->entries[i]);
    }
    free(directory->entries);
    free(directory->index.slots);
    free(directory);
}

bool hk_root_is_directory(const hk_tkey *key) {
    return strcmp(key->class_name, "TDirectory") == 0 ||
           strcmp(key->class_name, "TDirectoryFile") == 0;
}

static bool is_path_part(const char *name) {
    return *name && !strchr(name, '/');
}

static char *path_part(const char *name) {
    if (!*name)
        return hk_strdup("%");
    char *part = hk_alloc(3 * strlen(name) + 1, 1);
    for (char *at = part; part && *name; name++)
        at = *name == '/' ? mempcpy(at, "%2F", 3) : mempcpy(at, name, 1);
    return part;
}

static uint64_t hash_of(const void *directory, size_t i) {
    return ((const hk_tdirectory *)directory)->entries[i]->hash;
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
    if (is_path_part(name))
        return hk_root_find_entry(directory, name, strlen(name));
    char *part = path_part(name);
    hk_tentry *entry = part ? hk_root_find_entry(directory, part, strlen(part)) : NULL;
    free(part);
    return entry;
}

hist_status hk_root_reserve(hk_tdirectory *directory, size_t n) {
    return hk_index_reserve(&directory->index, n, hash_of, directory, directory->n);
}

static hist_status find_or_add(hk_tdirectory *directory, const char *name, hk_tentry **added) {
    size_t n = directory->n, length = strlen(name);
    *added = hk_root_find_entry(directory, name, length);
    if (*added)
        return HIST_OK;
    HK_TRY(hk_root_make_room(&directory->entries, n, sizeof *added));
    HK_TRY(hk_root_reserve(directory, n + 1));
    hk_tentry *entry = *added = hk_alloc(1, sizeof *entry + length + 1);
    if (!entry)
        return HIST_ERROR_MEMORY;
    entry->parent = directory;
    entry->hash = XXH3_64bits(name, length);
    memcpy(entry->name, name, length + 1);
    directory->entries[directory->n++] = entry;
    hk_index_add(&directory->index, entry->hash, n);
    return HIST_OK;
}

static hist_status add_cycle(hk_tentry *entry, const hk_tkey *key) {
    if (entry->n_keys && strcmp(entry->keys->name, key->name) != 0)
        return hk_fail(HIST_ERROR_FORMAT, "the names \"%s\" and \"%s\" give the same path",
                       entry->keys->name, key->name);
    HK_TRY(hk_root_make_room(&entry->keys, entry->n_keys, sizeof *key));
    entry->keys[entry->n_keys++] = *key;
    return HIST_OK;
}

hist_status hk_root_add_key(hk_tdirectory *directory, hk_tkey *key, hk_tentry **entry) {
    char *escaped = is_path_part(key->name) ? NULL : path_part(key->name);
    const char *name = is_path_part(key->name) ? key->name : escaped;
    hist_status status = name ? find_or_add(directory, name, entry) : HIST_ERROR_MEMORY;
    status = status ? status : add_cycle(*entry, key);
    free(escaped);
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
