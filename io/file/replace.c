/* The new contents go to a hidden file beside the old one, which is synced and then renamed. Other
 * programs ignore the write lock, so just before the rename the old file is checked for changes. */
#include "io/file/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "io/file/lock.h"

enum {
    MAX_LINKS = 40,   /* as Linux allows in a path */
    ACL_BYTES = 65536 /* the most that an extended attribute holds */
};

/* The path of `name` in the folder of `path`. */
static char *beside(const char *path, const char *name) {
    size_t folder = *name == '/' ? 0 : (size_t)(basename(path) - path);
    size_t size = folder + strlen(name) + 1;
    char *joined = hk_alloc(size, 1);
    if (joined)
        snprintf(joined, size, "%.*s%s", (int)folder, path, name);
    return joined;
}

/* Makes the path absolute, in case the program changes folder, and follows symbolic links. Unlike
 * realpath, it follows a dangling one too. */
static hist_status resolve(const char *path, char **resolved) {
    char text[PATH_MAX + 1] = "";
    if (*path != '/' && !getcwd(text, PATH_MAX))
        return hk_system_error("cannot find the current folder");
    text[strlen(text)] = '/';
    *resolved = beside(text, path);
    for (int links = 0; *resolved && links < MAX_LINKS; links++) {
        ssize_t length = readlink(*resolved, text, PATH_MAX);
        if (length < 0)
            break;
        text[length] = '\0';
        char *next = beside(*resolved, text);
        free(*resolved);
        *resolved = next;
    }
    return *resolved ? HIST_OK : HIST_ERROR_MEMORY;
}

hist_status hk_claim_file(hk_claim *claim, const char *path, bool *busy) {
    *claim = (hk_claim){.lock = -1, .old = -1, .new = -1};
    HK_TRY(resolve(path, &claim->path));
    HK_TRY(hk_name_hidden(claim->path, &claim->hidden));
    HK_TRY(hk_take_write_lock(claim->hidden, &claim->lock, busy));
    if (busy && *busy)
        return HIST_OK;
    if (access(claim->path, F_OK) != 0 && errno == ENOENT)
        return HIST_OK;
    HK_TRY(hk_open_regular(claim->path, &claim->old, &claim->about_old));
    if (access(claim->path, W_OK) != 0)
        return hk_system_error("cannot write it");
    /* libhdf5 holds an exclusive lock on a file that it has open for writing. */
    if (flock(claim->old, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return hk_fail(HIST_ERROR_IO, "it is open for writing elsewhere: close it there first");
    return HIST_OK;
}

static hist_status copy_range(const hk_claim *claim, off_t at, off_t end) {
    if (lseek(claim->new, at, SEEK_SET) < 0)
        return hk_system_error("cannot write it");
    while (at < end) {
        ssize_t copied = sendfile(claim->new, claim->old, &at, (size_t)(end - at));
        if (copied == 0)
            return hk_fail(HIST_ERROR_IO, "it shrank while it was read");
        if (copied < 0 && errno != EINTR)
            return hk_system_error("cannot write it");
    }
    return HIST_OK;
}

/* A sparse file stays sparse, where the file system reports its holes. */
static hist_status copy_contents(const hk_claim *claim) {
    off_t size = claim->about_old.st_size;
    for (off_t at = 0, end; at < size; at = end) {
        off_t data = lseek(claim->old, at, SEEK_DATA);
        if (data < 0 && errno == ENXIO)
            break;
        at = MAX(at, data);
        end = lseek(claim->old, at, SEEK_HOLE);
        end = end > at ? MIN(end, size) : size;
        HK_TRY(copy_range(claim, at, end));
    }
    return ftruncate(claim->new, size) == 0 ? HIST_OK : hk_system_error("cannot write it");
}

/* If the old file has no ACL, setting an empty one removes what the new file inherited from its
 * folder. */
static hist_status copy_acl(const hk_claim *claim) {
    static const char NAME[] = "system.posix_acl_access";
    char *acl = hk_alloc(ACL_BYTES, 1);
    if (!acl)
        return HIST_ERROR_MEMORY;
    ssize_t size = fgetxattr(claim->old, NAME, acl, ACL_BYTES);
    bool copied = fsetxattr(claim->new, NAME, acl, size > 0 ? (size_t)size : 0, 0) == 0;
    hist_status status = copied || size <= 0 ? HIST_OK : hk_system_error("cannot keep its ACL");
    free(acl);
    return status;
}

/* Keeps the owner, group and mode, as far as this user and this file system allow. If the group
 * cannot be kept, the new group gets no more than "others" had, so that nobody gains access. */
static hist_status copy_permissions(const hk_claim *claim) {
    const struct stat *old = &claim->about_old;
    mode_t mode = old->st_mode & ALLPERMS;
    if (fchown(claim->new, old->st_uid, old->st_gid) != 0 &&
        fchown(claim->new, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    HK_TRY(copy_acl(claim));
    fchmod(claim->new, mode);
    return HIST_OK;
}

hist_status hk_start_replacement(hk_claim *claim, bool copy_old) {
    claim->hidden->has_temporary = true;
    claim->new = open(claim->hidden->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                      claim->old < 0 ? 0666 : 0600);
    if (claim->new < 0)
        return hk_system_error("cannot write in its folder");
    if (claim->old < 0)
        return HIST_OK;
    HK_TRY(copy_permissions(claim));
    return copy_old ? copy_contents(claim) : HIST_OK;
}

hist_status hk_rebuild(hk_claim *claim, hist_status (*build)(int from, int to)) {
    hk_claim second = *claim;
    HK_TRY(hk_name_hidden(claim->path, &second.hidden));
    hist_status status = hk_start_replacement(&second, false);
    if (!status)
        status = build(claim->new, second.new);
    if (!status && rename(second.hidden->temporary, claim->hidden->temporary) != 0)
        status = hk_system_error("cannot replace it");
    if (second.new >= 0)
        close(status ? second.new : claim->new);
    if (!status)
        claim->new = second.new;
    hk_drop_hidden(second.hidden);
    return status;
}

static hist_status check_unchanged(const hk_claim *claim) {
    struct stat now;
    if (stat(claim->path, &now) != 0 ||
        (claim->old >= 0 && hk_is_unchanged(&claim->about_old, &now)))
        return HIST_OK;
    return hk_fail(HIST_ERROR_IO, "another program changed it meanwhile, so nothing was written");
}

/* Makes the rename outlast a power cut. The file is already replaced, so a failure is ignored. */
static void sync_folder(const char *path_in_it) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)(basename(path_in_it) - path_in_it), path_in_it);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

hist_status hk_replace(hk_claim *claim) {
    if (claim->hidden->owner != getpid())
        return hk_fail(HIST_ERROR_IO, "only the process that opened it can commit it");
    if (fsync(claim->new) != 0)
        return hk_system_error("cannot write it");
    int fd = claim->new;
    claim->new = -1;
    if (close(fd) != 0)
        return hk_system_error("cannot write it");
    HK_TRY(hk_take_link(claim->hidden));
    HK_TRY(check_unchanged(claim));
    if (rename(claim->hidden->temporary, claim->path) != 0)
        return hk_system_error("cannot replace it");
    claim->hidden->has_temporary = false;
    hk_drop_link(claim->hidden);
    sync_folder(claim->path);
    return HIST_OK;
}

/* Closing alone would leave the lock with any child that was forked meanwhile. */
static void close_descriptor(int fd, bool unlock) {
    if (fd < 0)
        return;
    if (unlock)
        flock(fd, LOCK_UN);
    close(fd);
}

void hk_release(hk_claim *claim) {
    if (claim->hidden) {
        bool ours = claim->hidden->owner == getpid();
        close_descriptor(claim->new, false);
        close_descriptor(claim->old, ours);
        hk_drop_hidden(claim->hidden);
        close_descriptor(claim->lock, ours);
    }
    free(claim->path);
    *claim = (hk_claim){0};
}
