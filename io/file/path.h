/* Paths and files as the system sees them, whatever their format. */
#ifndef HK_PATH_H
#define HK_PATH_H

#include <sys/stat.h>

#include "io/failure.h"

/* Opens a file to read, and refuses folders, pipes and devices. */
hist_status hk_open_regular(const char *path, int *fd, struct stat *about);
/* Records why a path cannot be opened. Call it straight after stat has failed. */
hist_status hk_explain_missing(const char *path);

bool hk_same_file(const struct stat *a, const struct stat *b);
/* Whether it is the same file, with the same size and time of modification. */
bool hk_is_unchanged(const struct stat *then, const struct stat *now);

#endif
