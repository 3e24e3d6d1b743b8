/* Replacing a file all at once, one writer at a time. Nothing here knows HDF5. */
#ifndef HK_REPLACE_H
#define HK_REPLACE_H

#include <sys/stat.h>

#include "io/failure.h"
#include "io/file/hidden.h"

/* Opens a file to read, and refuses folders, pipes and devices. */
hist_status hk_open_regular(const char *path, int *fd, struct stat *about);

/* The right to replace one file. */
typedef struct hk_claim {
    char *path; /* with symbolic links followed */
    hk_hidden *hidden;
    int lock;
    int old; /* the file as it was, or -1 if there was none */
    int new; /* the temporary file, or -1 */
    struct stat about_old;
} hk_claim;

/* Release the claim even if this fails. It waits for other writers if `busy` is NULL; otherwise it
 * sets *busy if there is one, and claims nothing. */
hist_status hk_claim_file(hk_claim *claim, const char *path, bool *busy);
/* Creates the temporary file: empty, or as a copy of the old one. */
hist_status hk_start_replacement(hk_claim *claim, bool copy_old);
/* Has `build` make a second temporary file from the first, which it replaces if that succeeds. */
hist_status hk_rebuild(hk_claim *claim, hist_status (*build)(int from, int to));
/* Syncs the temporary file, and puts it in the old one's place. */
hist_status hk_replace(hk_claim *claim);
/* Removes the hidden files. Accepts a zeroed claim, and leaves one. */
void hk_release(hk_claim *claim);

#endif
