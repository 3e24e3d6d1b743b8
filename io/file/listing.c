#include "io/file/listing.h"

#include <stdlib.h>
#include <string.h>

bool hk_lies_below(const char *name, const char *directory) {
    size_t length = strlen(directory);
    return strncmp(name, directory, length) == 0 && name[length] == '/';
}

void hk_move_texts(hk_listing *listing, uintptr_t from) {
    for (size_t i = 0; i < listing->n; i++) {
        hk_item *item = &listing->items[i];
        item->name = listing->texts + ((uintptr_t)item->name - from);
        item->type = listing->texts + ((uintptr_t)item->type - from);
    }
}

static hist_status make_room(hk_listing *listing, size_t text_bytes) {
    if (listing->n == listing->capacity) {
        HK_TRY(hk_resize(&listing->items, 2 * listing->n + 16, sizeof(hk_item)));
        listing->capacity = 2 * listing->n + 16;
    }
    size_t needed = listing->text_bytes + text_bytes;
    if (needed <= listing->text_capacity)
        return HIST_OK;
    uintptr_t from = (uintptr_t)listing->texts;
    HK_TRY(hk_resize(&listing->texts, 2 * needed, 1));
    listing->text_capacity = 2 * needed;
    hk_move_texts(listing, from);
    return HIST_OK;
}

hist_status hk_list_item(hk_listing *listing, hk_item item) {
    const char *type = item.type ? item.type : "";
    size_t name_bytes = strlen(item.name) + 1, type_bytes = strlen(type) + 1;
    HK_TRY(make_room(listing, name_bytes + type_bytes));
    char *texts = listing->texts + listing->text_bytes;
    item.name = memcpy(texts, item.name, name_bytes);
    item.type = memcpy(texts + name_bytes, type, type_bytes);
    listing->text_bytes += name_bytes + type_bytes;
    listing->items[listing->n++] = item;
    return HIST_OK;
}

void hk_free_listing(hk_listing *listing) {
    free(listing->items);
    free(listing->texts);
    *listing = (hk_listing){0};
}
