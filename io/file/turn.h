/* Writers of one file take turns, on any file system and from any host.
 *
 * The usual lock is flock on a hidden file, which the system frees when its holder dies. The file
 * itself would not do: it may not exist yet, and libhdf5 locks it for every reader.
 *
 * On a cluster flock may fail, or bind only one host. So there is also the token: a symbolic link
 * that names its maker, and that only one writer can create. A writer without flock holds it for
 * its whole turn. Any other holds it just to check that the file is unchanged and to replace it. */
#ifndef HK_TURN_H
#define HK_TURN_H

#include <sys/stat.h>

#include "io/file/hidden.h"

static inline bool hk_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Sets *lock to a descriptor, to be closed after the hidden files are dropped, even on failure.
 * It waits for other writers if `busy` is NULL, and otherwise sets *busy if there is one. */
hist_status hk_take_turn(hk_hidden *hidden, int *lock, bool *busy);
/* Within a turn: fails if a writer whom flock did not hold back has the token. */
hist_status hk_take_token(hk_hidden *hidden);

#endif
