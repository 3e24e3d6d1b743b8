#include "io/merge/catalog.h"

static uint64_t hash_of_entry(const void *entries, size_t i) {
    return hk_hash_text(((const hk_entry *)entries)[i].name);
}

static bool has_name(const void *entries, size_t i, const void *name) {
    return strcmp(((const hk_entry *)entries)[i].name, name) == 0;
}

hk_entry *hk_find_entry(const hk_catalog *catalog, const char *name, const hk_entry *previous) {
    size_t next = previous ? (size_t)(previous - catalog->entries) + 1 : 0;
    if (next < catalog->n && has_name(catalog->entries, next, name))
        return &catalog->entries[next];
    ptrdiff_t found =
        hk_index_find(&catalog->index, hk_hash_text(name), has_name, catalog->entries, name);
    return found < 0 ? NULL : &catalog->entries[found];
}

hist_status hk_add_entry(hk_catalog *catalog, const hk_item *item, size_t input) {
    if (catalog->n == catalog->capacity) {
        size_t capacity = catalog->n ? 2 * catalog->n : 32;
        HK_TRY(hk_resize(&catalog->entries, capacity, sizeof *catalog->entries));
        HK_TRY(hk_index_reserve(&catalog->index, capacity, hash_of_entry, catalog->entries,
                                catalog->n));
        catalog->capacity = capacity;
    }
    char *name = hk_strdup(item->name);
    if (!name)
        return HIST_ERROR_MEMORY;
    catalog->entries[catalog->n] = (hk_entry){name, item->kind, .holds_more = item->holds_more,
                                              .first_input = input, .bytes = item->bytes};
    hk_index_add(&catalog->index, hk_hash_text(name), catalog->n++);
    return HIST_OK;
}

void hk_free_catalog(hk_catalog *catalog) {
    for (size_t i = 0; i < catalog->n; i++)
        free(catalog->entries[i].name);
    free(catalog->entries);
    free(catalog->index.slots);
    *catalog = (hk_catalog){0};
}
