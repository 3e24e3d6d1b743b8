/* Replacing a file all at once, one writer at a time. Nothing here knows HDF5. */
#ifndef HK_REPLACE_H
#define HK_REPLACE_H

#include <sys/stat.h>

#include "io/failure.h"

/* Opens a file to read, and refuses folders, pipes and devices. */
hist_status hk_open_regular(const char *path, int *fd, struct stat *about);

/* The right to replace one file. */
typedef struct hk_claim {
    char *path; /* with symbolic links followed */
    char *lock_path;
    int lock;
    int old; /* the file as it was, or -1 if there was none */
    struct stat about_old;
} hk_claim;

/* Waits for other writers. Release the claim even if this fails. */
hist_status hk_claim_file(hk_claim *claim, const char *path);
/* Reads all about_old.st_size bytes of the old file. */
hist_status hk_read_old(const hk_claim *claim, char *data);
hist_status hk_replace(const hk_claim *claim, const char *data, size_t size);
/* Accepts a zeroed claim, and leaves one. */
void hk_release(hk_claim *claim);

#endif
