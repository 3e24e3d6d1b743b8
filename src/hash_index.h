/* A hash table of the items in an array that only grows at its end: labels, or the keys of blocks.
 *
 * Items go in by rising number, so removing the last one needs no tombstone. That is how a failed
 * call takes back what it added. */
#ifndef HK_HASH_INDEX_H
#define HK_HASH_INDEX_H

#include <stdlib.h>
#include <string.h>

#include "src/error.h"

typedef struct hk_hash_index {
    uint32_t *slots; /* an item's number plus 1, or 0; never more than half are in use */
    size_t size;     /* a power of two, or 0 */
} hk_hash_index;

typedef uint64_t hk_hasher(const void *owner, size_t item);
typedef bool hk_matcher(const void *owner, size_t item, const void *wanted);

static inline uint64_t hk_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* NULL counts as "". */
static inline uint64_t hk_hash_text(const char *text) {
    uint64_t hash = 0;
    for (const char *c = text; c && *c; c++)
        hash = hk_mix(hash, (unsigned char)*c);
    return hash;
}

/* The item's number, or -1. */
static inline ptrdiff_t hk_index_find(const hk_hash_index *index, uint64_t hash,
                                      hk_matcher *matches, const void *owner, const void *wanted) {
    for (size_t at = hash; index->size && index->slots[at &= index->size - 1]; at++)
        if (matches(owner, index->slots[at] - 1, wanted))
            return index->slots[at] - 1;
    return -1;
}

static inline void hk_index_replace(hk_hash_index *index, uint64_t hash, size_t old, size_t new) {
    size_t at = hash;
    while (index->slots[at &= index->size - 1] != old)
        at++;
    index->slots[at] = (uint32_t) new;
}

/* hk_index_reserve must have made room. */
static inline void hk_index_add(hk_hash_index *index, uint64_t hash, size_t item) {
    hk_index_replace(index, hash, 0, item + 1);
}

static inline void hk_index_remove_last(hk_hash_index *index, uint64_t hash, size_t item) {
    hk_index_replace(index, hash, item + 1, 0);
}

/* Makes room for `wanted` items in all. The index holds n so far. */
static inline hist_status hk_index_reserve(hk_hash_index *index, size_t wanted, hk_hasher *hash_of,
                                           const void *owner, size_t n) {
    if (2 * wanted <= index->size)
        return HIST_OK;
    hk_hash_index larger = {.size = 8};
    while (larger.size < 2 * wanted)
        larger.size *= 2;
    larger.slots = hk_alloc(larger.size, sizeof *larger.slots);
    if (!larger.slots)
        return HIST_ERROR_MEMORY;
    for (size_t item = 0; item < n; item++)
        hk_index_add(&larger, hash_of(owner, item), item);
    free(index->slots);
    *index = larger;
    return HIST_OK;
}

#endif
