#include "io/merge/catalog.h"

#include <stdlib.h>
#include <string.h>

/* The place in the table that has the name, or would. The hash is FNV-1a. */
static size_t *place_of(const hk_catalog *catalog, const char *name) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const char *c = name; *c; c++)
        hash = (hash ^ (uint8_t)*c) * 0x100000001b3;
    for (hash ^= hash >> 32;; hash++) {
        size_t *place = &catalog->table[hash & (catalog->table_size - 1)];
        if (!*place || strcmp(catalog->entries[*place - 1].name, name) == 0)
            return place;
    }
}

hk_entry *hk_find_entry(const hk_catalog *catalog, const char *name, const hk_entry *previous) {
    size_t next = previous ? (size_t)(previous - catalog->entries) + 1 : 0;
    if (next < catalog->n && strcmp(catalog->entries[next].name, name) == 0)
        return &catalog->entries[next];
    size_t found = catalog->n ? *place_of(catalog, name) : 0;
    return found ? &catalog->entries[found - 1] : NULL;
}

static hist_status grow(hk_catalog *catalog) {
    size_t size = catalog->table_size ? 2 * catalog->table_size : 64;
    HK_TRY(hk_resize(&catalog->entries, size / 2, sizeof *catalog->entries));
    size_t *table = hk_alloc(size, sizeof *table);
    if (!table)
        return HIST_ERROR_MEMORY;
    free(catalog->table);
    catalog->table = table;
    catalog->table_size = size;
    for (size_t i = 0; i < catalog->n; i++)
        *place_of(catalog, catalog->entries[i].name) = i + 1;
    return HIST_OK;
}

hist_status hk_add_entry(hk_catalog *catalog, const hk_item *item, size_t input) {
    if (catalog->n == catalog->table_size / 2)
        HK_TRY(grow(catalog));
    char *name = hk_strdup(item->name);
    if (!name)
        return HIST_ERROR_MEMORY;
    catalog->entries[catalog->n] =
        (hk_entry){name, item->kind, .first_input = input, .bytes = item->bytes};
    size_t *place = place_of(catalog, name);
    *place = ++catalog->n;
    return HIST_OK;
}

void hk_free_catalog(hk_catalog *catalog) {
    for (size_t i = 0; i < catalog->n; i++)
        free(catalog->entries[i].name);
    free(catalog->entries);
    free(catalog->table);
    *catalog = (hk_catalog){0};
}
