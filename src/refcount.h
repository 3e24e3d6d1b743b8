/* Memory with a reference count, which copies of an axis or a histogram share. Any thread may
 * retain or release it, and both accept NULL. */
#ifndef HK_REFCOUNT_H
#define HK_REFCOUNT_H

#include <stdatomic.h>
#include <stdlib.h>

#include "src/error.h"

/* The count lies just before the memory. */
static inline atomic_size_t *hk_references(const void *memory) {
    return (atomic_size_t *)memory - 1;
}

/* Zeroed, with one reference. NULL on failure. */
static inline void *hk_alloc_counted(size_t bytes) {
    atomic_size_t *count = hk_alloc(1, sizeof *count + bytes);
    if (count)
        atomic_init(count, 1);
    return count ? count + 1 : NULL;
}

static inline void *hk_retain(const void *memory) {
    if (memory)
        ++*hk_references(memory);
    return (void *)memory;
}

/* Returns whether that was the last reference, and the memory is freed. */
static inline bool hk_release(const void *memory) {
    bool last = memory && --*hk_references(memory) == 0;
    if (last)
        free(hk_references(memory));
    return last;
}

#endif
