#include "io/file/listing.h"

#include <stdlib.h>
#include <string.h>

bool hk_lies_below(const char *name, const char *directory) {
    size_t length = strlen(directory);
    return strncmp(name, directory, length) == 0 && name[length] == '/';
}

hist_status hk_list_item(hk_listing *listing, hk_item item) {
    if (listing->n == listing->capacity) {
        HK_TRY(hk_resize(&listing->items, 2 * listing->n + 16, sizeof item));
        listing->capacity = 2 * listing->n + 16;
    }
    const char *type = item.type ? item.type : "";
    size_t name_bytes = strlen(item.name) + 1, type_bytes = strlen(type) + 1;
    char *texts = hk_alloc(name_bytes + type_bytes, 1);
    if (!texts)
        return HIST_ERROR_MEMORY;
    item.name = memcpy(texts, item.name, name_bytes);
    item.type = memcpy(texts + name_bytes, type, type_bytes);
    listing->items[listing->n++] = item;
    return HIST_OK;
}

void hk_truncate_listing(hk_listing *listing, size_t n) {
    while (listing->n > n)
        free((char *)listing->items[--listing->n].name);
}

void hk_free_listing(hk_listing *listing) {
    hk_truncate_listing(listing, 0);
    free(listing->items);
    *listing = (hk_listing){0};
}
