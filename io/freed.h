/* Memory that is freed on every way out of a scope. */
#ifndef HK_FREED_H
#define HK_FREED_H

#include <stdlib.h>
#include <string.h>

static inline void hk_free_variable(const void *variable) {
    void *memory;
    memcpy(&memory, variable, sizeof memory);
    free(memory);
}

/* Goes before the declaration of a pointer, which must have an initial value. */
#define HK_FREED __attribute__((cleanup(hk_free_variable)))

#endif
