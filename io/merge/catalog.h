/* The names in a merge's inputs, in the order in which they first come. */
#ifndef HK_CATALOG_H
#define HK_CATALOG_H

#include "io/file/listing.h"

typedef struct hk_entry {
    char *name;
    hk_item_kind kind;
    uint32_t job, slot; /* who sums it, and its number among that job's entries */
    bool is_shared;     /* by several inputs */
    size_t first_input;
    uint64_t bytes; /* in all inputs */
} hk_entry;

/* Starts zeroed. */
typedef struct hk_catalog {
    hk_entry *entries;
    size_t n;
    size_t *table, table_size; /* by the hash of the name: 1 + the entry's number, or 0 */
} hk_catalog;

/* NULL if there is none. Inputs mostly list the same names in the same order, so it first tries
 * the entry after `previous`, which may be NULL. */
hk_entry *hk_find_entry(const hk_catalog *catalog, const char *name, const hk_entry *previous);
/* Adds one as the last, which may move the others. */
hist_status hk_add_entry(hk_catalog *catalog, const hk_item *item, size_t input);
/* Leaves it zeroed. */
void hk_free_catalog(hk_catalog *catalog);

#endif
