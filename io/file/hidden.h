/* The hidden files that a writer keeps beside its output: the two locks of lock.h, and the new
 * contents. They are listed where a signal handler can find them, so that it can remove them. */
#ifndef HK_HIDDEN_H
#define HK_HIDDEN_H

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "io/failure.h"

typedef struct hk_hidden {
    struct hk_hidden *next;
    _Atomic pid_t owner; /* 0 while this entry is free for another writer */
    /* Whether each file is ours to remove. Whoever clears the flag removes it. */
    atomic_bool has_lock, has_link, has_temporary;
    char lock[PATH_MAX], link[PATH_MAX], temporary[PATH_MAX];
} hk_hidden;

/* Names the files for an absolute path. It creates none. */
hist_status hk_name_hidden(const char *path, hk_hidden **hidden);
void hk_drop_link(hk_hidden *hidden);
/* Removes the files that are ours, and frees the entry. */
void hk_drop_hidden(hk_hidden *hidden);

#endif
