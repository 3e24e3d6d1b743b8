/* What a file holds, in any format. */
#ifndef HK_LISTING_H
#define HK_LISTING_H

#include "src/error.h"

typedef enum hk_view {
    /* As histkit loads it: a ROOT list or TEfficiency is a directory of histograms. */
    HK_AS_VALUES,
    /* For a merge in the format's own form: a list or TEfficiency is one HK_HISTOGRAM. */
    HK_AS_STORED
} hk_view;

typedef enum hk_item_kind {
    HK_HISTOGRAM,
    HK_NUMBER,
    HK_DIRECTORY,
    HK_NOTE,        /* can be copied within its format, but not added: a TNamed, a canvas */
    HK_TREE,        /* ROOT's events */
    HK_UNSUPPORTED, /* only HK_AS_VALUES: a histogram of a class that cannot be read */
    HK_OTHER,       /* whatever else cannot be merged */
    HK_SCHEMA       /* only HK_AS_STORED: ROOT's descriptions of classes, under the name "" */
} hk_item_kind;

static inline bool hk_is_value(hk_item_kind kind) {
    return kind == HK_HISTOGRAM || kind == HK_NUMBER;
}

typedef struct hk_item {
    const char *name;
    const char *type; /* for messages, such as "TGraph" or "dataset"; may be NULL */
    hk_item_kind kind;
    bool holds_more; /* than its value, so that overwriting it would lose something */
    uint64_t bytes;  /* about its size when unpacked, to share out work; 0 if unknown */
    uint64_t place;  /* lets the format find it again, while the file is open */
} hk_item;

/* Starts zeroed. */
typedef struct hk_listing {
    hk_item *items;
    size_t n, capacity;
    char *texts; /* the names and types, which move as items are added */
    size_t text_bytes, text_capacity;
    int compression;     /* the file's setting, if its format has one */
    bool has_old_cycles; /* earlier versions of an item other than a note, which are not listed */
    /* Asks also for what other programs added to an HDF5 histogram or number, at any depth. That is
     * slower, since each of its objects must be read. */
    bool wants_additions;
    /* Optional. If it says yes, the format need not read the object to learn its kind. */
    bool (*is_known_histogram)(void *context, const char *name);
    void *context;
} hk_listing;

bool hk_lies_below(const char *name, const char *directory);

/* Copies the item, with its name and type. */
hist_status hk_list_item(hk_listing *listing, hk_item item);
/* Repoints the items' names and types, after `texts` were copied from the address `from`. */
void hk_move_texts(hk_listing *listing, uintptr_t from);
/* Leaves it zeroed. */
void hk_free_listing(hk_listing *listing);

#endif
