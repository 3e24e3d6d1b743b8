#include "failing_malloc.h"

#include <errno.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

typedef int comparison(const void *, const void *);

void *__real_malloc(size_t size);
void *__real_calloc(size_t n, size_t size);
void *__real_realloc(void *block, size_t size);
void *__real_tsearch(const void *key, void **root, comparison *compare);
void __real_free(void *block);

/* Shared with forked children, which read the inputs of a merge. Below 0, nothing fails. */
static atomic_long *countdown;

/* A list and not a count, because the library also frees what the C library allocated. */
static void *live[4096];
static size_t n_live;

void fail_allocation(long n) {
    if (!countdown)
        countdown = mmap(NULL, sizeof *countdown, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *countdown = n;
}

bool stop_failing(void) {
    return atomic_exchange(countdown, -1) < 0;
}

size_t live_blocks(void) {
    return n_live;
}

static bool fails(void) {
    if (!countdown || atomic_fetch_sub(countdown, 1) != 0)
        return false;
    errno = ENOMEM;
    return true;
}

static void *remembered(void *block) {
    if (n_live == sizeof live / sizeof *live)
        abort();
    if (block)
        live[n_live++] = block;
    return block;
}

static void forget(const void *block) {
    for (size_t i = block ? n_live : 0; i-- > 0;)
        if (live[i] == block) {
            live[i] = live[--n_live];
            return;
        }
}

void *__wrap_malloc(size_t size) {
    return fails() ? NULL : remembered(__real_malloc(size));
}

void *__wrap_calloc(size_t n, size_t size) {
    return fails() ? NULL : remembered(__real_calloc(n, size));
}

void *__wrap_realloc(void *block, size_t size) {
    if (fails())
        return NULL;
    forget(block);
    return remembered(__real_realloc(block, size));
}

/* It allocates only for a new key. */
void *__wrap_tsearch(const void *key, void **root, comparison *compare) {
    return !tfind(key, root, compare) && fails() ? NULL : __real_tsearch(key, root, compare);
}

void __wrap_free(void *block) {
    forget(block);
    __real_free(block);
}
