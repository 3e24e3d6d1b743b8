/* The names in a merge's inputs, in the order in which they first come. */
#ifndef HK_CATALOG_H
#define HK_CATALOG_H

#include "io/file/listing.h"
#include "src/hash_index.h"

typedef struct hk_entry {
    char *name;
    hk_item_kind kind;
    uint32_t job, place; /* which job sums it, and its place among that job's sums */
    bool in_several;     /* inputs */
    bool holds_more;     /* as hk_item's, in the first input */
    size_t first_input;
    uint64_t bytes; /* in all inputs */
} hk_entry;

/* Starts zeroed. */
typedef struct hk_catalog {
    hk_entry *entries;
    size_t n, capacity;
    hk_hash_index index; /* by name */
} hk_catalog;

/* NULL if there is none. Inputs mostly list the same names in the same order, so it first tries
 * the entry after `previous`, which may be NULL. */
hk_entry *hk_find_entry(const hk_catalog *catalog, const char *name, const hk_entry *previous);
/* Appends an entry, which may move the others in memory. */
hist_status hk_add_entry(hk_catalog *catalog, const hk_item *item, size_t input);
/* Leaves it zeroed. */
void hk_free_catalog(hk_catalog *catalog);

#endif
