#include "io/file/path.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

hist_status hk_open_regular(const char *path, int *fd, struct stat *about) {
    *fd = -1;
    if (stat(path, about) != 0)
        return hk_system_error("cannot open it");
    if (!S_ISREG(about->st_mode))
        return hk_fail(HIST_ERROR_IO, "it is %s",
                       S_ISDIR(about->st_mode) ? "a folder, not a file" : "not a regular file");
    *fd = open(path, O_RDONLY | O_CLOEXEC);
    if (*fd < 0)
        return hk_system_error("cannot open it");
    fstat(*fd, about);
    return HIST_OK;
}

/* ROOT and uproot take URLs and "file.root:name" as paths, so their users will try both. */
hist_status hk_explain_missing(const char *path) {
    hist_status status = hk_system_error("cannot open it");
    if (strstr(path, "://"))
        return hk_fail(status, "only local files are read: copy it here first, as with xrdcp or "
                               "curl, or use a mounted path");
    const char *colon = strrchr(path, ':');
    char before[PATH_MAX];
    snprintf(before, sizeof before, "%.*s", colon ? (int)(colon - path) : 0, path);
    if (colon && access(before, F_OK) == 0)
        return hk_fail(status, "no such file: give the path %s and the name %s separately", before,
                       colon + 1);
    return status;
}

bool hk_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool hk_is_unchanged(const struct stat *then, const struct stat *now) {
    return hk_same_file(then, now) && then->st_size == now->st_size &&
           memcmp(&then->st_mtim, &now->st_mtim, sizeof now->st_mtim) == 0;
}
