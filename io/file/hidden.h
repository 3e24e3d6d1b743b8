/* The hidden files that a writer keeps beside its output. They are listed where a signal handler
 * can find them, so that a program that is told to stop leaves none. */
#ifndef HK_HIDDEN_H
#define HK_HIDDEN_H

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "io/failure.h"

typedef struct hk_hidden {
    struct hk_hidden *next;
    _Atomic pid_t owner; /* 0 while it is free for another writer */
    /* Whether each file is ours to remove. Whoever clears the flag removes it. */
    atomic_bool has_lock, has_token, has_temporary;
    char lock[PATH_MAX], token[PATH_MAX], temporary[PATH_MAX]; /* see turn.h */
} hk_hidden;

/* Names the files for an absolute path. It creates none. */
hist_status hk_name_hidden(const char *path, hk_hidden **hidden);
void hk_drop_token(hk_hidden *hidden);
/* Removes those that are ours, and frees the names. */
void hk_drop_hidden(hk_hidden *hidden);

#endif
