/* One writer of a file at a time, on any file system and from any host.
 *
 * The usual lock is flock on the hidden file .NAME.lock, which the system frees when its holder
 * dies. Locking the file itself would not do: it may not exist yet, and libhdf5 locks it for every
 * reader.
 *
 * On a cluster flock may fail, or bind only one host. So there is a second lock, "the link": the
 * symbolic link .NAME.lock.owner, which only one writer can create, and which points at "PID@HOST".
 * A writer whose flock failed holds the link throughout. Any other holds it only while it checks
 * that the file is unchanged and replaces it. */
#ifndef HK_FILE_LOCK_H
#define HK_FILE_LOCK_H

#include "io/file/hidden.h"

/* Waits for other writers if `busy` is NULL; otherwise sets *busy if there is one. Even on failure
 * *lock may be a descriptor, which the caller closes after it has dropped the hidden files. */
hist_status hk_take_write_lock(hk_hidden *hidden, int *lock, bool *busy);
/* For the holder of the write lock. Fails if a writer that flock did not hold back has the link. */
hist_status hk_take_link(hk_hidden *hidden);

#endif
