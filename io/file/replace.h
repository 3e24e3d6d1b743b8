/* Replacing a file all at once, one writer at a time, whatever its format. */
#ifndef HK_REPLACE_H
#define HK_REPLACE_H

#include "io/file/hidden.h"
#include "io/file/path.h"

/* The right to replace one file: its write lock, and its old and new contents. */
typedef struct hk_claim {
    char *path; /* with symbolic links followed */
    hk_hidden *hidden;
    int lock; /* the descriptor that holds the flock, or -1 */
    int old;  /* the file as it was, or -1 if there was none */
    int new;  /* the temporary file, or -1 */
    struct stat about_old;
} hk_claim;

/* Waits for other writers if `busy` is NULL; otherwise sets *busy if there is one, and claims
 * nothing. Call hk_release whatever the result. */
hist_status hk_claim_file(hk_claim *claim, const char *path, bool *busy);
/* Creates the temporary file: empty, or as a copy of the old one. */
hist_status hk_start_replacement(hk_claim *claim, bool copy_old);
/* Has `build` make a second temporary file from the first. On success it replaces the first. */
hist_status hk_rebuild(hk_claim *claim, hist_status (*build)(int from, int to));
/* Syncs the temporary file, and puts it in the old one's place. */
hist_status hk_replace(hk_claim *claim);
/* Unlocks, and removes the hidden files. Accepts a zeroed claim, and leaves one. */
void hk_release(hk_claim *claim);

#endif
