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
    if (entry->keys != &entry->only_key)
        free(entry->keys);
    free(entry);
}

void hk_root_free_directory(hk_tdirectory *directory) {
    if (!directory)
        return;
    for (size_t i = 0; i < directory->n; i++)
        free_entry(directory->entries[i]);
    free(directory->entries);
    free(directory->hashes);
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

typedef struct hashed_name {
    hk_span text;
    uint32_t hash;
} hashed_name;

static hashed_name hashed(const char *name, size_t length) {
    return (hashed_name){{(const uint8_t *)name, length}, (uint32_t)XXH3_64bits(name, length)};
}

static uint64_t hash_of(const void *directory, size_t i) {
    return ((const hk_tdirectory *)directory)->hashes[i];
}

static bool has_name(const void *directory, size_t i, const void *wanted) {
    const hashed_name *name = wanted;
    return hash_of(directory, i) == name->hash &&
           hk_span_is(name->text, ((const hk_tdirectory *)directory)->entries[i]->name);
}

static hk_tentry *find(const hk_tdirectory *directory, hashed_name name) {
    ptrdiff_t i = hk_index_find(&directory->index, name.hash, has_name, directory, &name);
    return i < 0 ? NULL : directory->entries[i];
}

hk_tentry *hk_root_find_entry(const hk_tdirectory *directory, const char *name, size_t length) {
    return find(directory, hashed(name, length));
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
    size_t n = directory->n, size = strlen(name) + 1;
    hashed_name wanted = hashed(name, size - 1);
    *added = find(directory, wanted);
    if (*added)
        return HIST_OK;
    HK_TRY(hk_root_make_room(&directory->hashes, n, sizeof wanted.hash));
    HK_TRY(hk_root_make_room(&directory->entries, n, sizeof *added));
    HK_TRY(hk_root_reserve(directory, n + 1));
    hk_tentry *entry = *added = hk_alloc(1, sizeof *entry + size);
    if (!entry)
        return HIST_ERROR_MEMORY;
    entry->keys = &entry->only_key;
    entry->parent = directory;
    memcpy(entry->name, name, size);
    directory->entries[directory->n++] = entry;
    directory->hashes[n] = wanted.hash;
    hk_index_add(&directory->index, wanted.hash, n);
    return HIST_OK;
}

static hist_status add_cycle(hk_tentry *entry, const hk_tkey *key) {
    if (entry->n_keys && strcmp(entry->keys->name, key->name) != 0)
        return hk_fail(HIST_ERROR_FORMAT, "the names \"%s\" and \"%s\" give the same path",
                       entry->keys->name, key->name);
    if (entry->n_keys) {
        bool moves_out = entry->keys == &entry->only_key;
        hk_tkey *keys = moves_out ? NULL : entry->keys;
        HK_TRY(moves_out ? hk_resize(&keys, 2, sizeof *key)
                         : hk_root_make_room(&keys, entry->n_keys, sizeof *key));
        if (moves_out)
            *keys = entry->only_key;
        entry->keys = keys;
    }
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
