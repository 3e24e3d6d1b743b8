/* The new contents go to a hidden file beside the old one, which is synced and then renamed.
 *
 * Writers take turns by locking a second hidden file. The file itself would not do: it may not
 * exist yet, and libhdf5 locks it for every reader. Some cluster file systems have no locks, so a
 * writer also checks, just before the rename, that the file is still the one that it read. */
#include "io/file/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40, /* as Linux allows in a path */
    ACL_BYTES = 4096
};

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

/* The path of `name` in the folder of `path`. */
static char *beside(const char *path, const char *name) {
    size_t folder = *name == '/' ? 0 : (size_t)(basename(path) - path);
    size_t size = folder + strlen(name) + 1;
    char *joined = hk_alloc(size, 1);
    if (joined)
        snprintf(joined, size, "%.*s%s", (int)folder, path, name);
    return joined;
}

/* Absolute, in case the program changes folder. Unlike realpath it follows a dangling link. */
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

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int open_lock(const char *path) {
    int flags = O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int fd = open(path, O_RDWR | flags, 0666);
    /* It may be another user's. */
    return fd < 0 && errno == EACCES ? open(path, O_RDONLY | flags, 0666) : fd;
}

static hist_status take_turn(hk_claim *claim, bool *busy) {
    for (const char *path = claim->hidden->lock;;) {
        int fd = open_lock(path);
        if (fd < 0)
            return hk_system_error("cannot write in its folder");
        /* Any other failure means that the file system has no locks. */
        if (flock(fd, LOCK_EX | (busy ? LOCK_NB : 0)) != 0 &&
            (errno == EINTR || errno == EWOULDBLOCK)) {
            close(fd);
            if (!busy)
                return hk_fail(HIST_ERROR_IO, "interrupted while waiting for another writer");
            *busy = true;
            return HIST_OK;
        }
        /* The writer before us removes the lock file, and a lock on that one means nothing. */
        struct stat held, named;
        if (fstat(fd, &held) == 0 && stat(path, &named) == 0 && same_file(&held, &named)) {
            claim->hidden->has_lock = true;
            claim->lock = fd;
            return HIST_OK;
        }
        close(fd);
    }
}

hist_status hk_claim_file(hk_claim *claim, const char *path, bool *busy) {
    *claim = (hk_claim){.lock = -1, .old = -1, .new = -1};
    HK_TRY(resolve(path, &claim->path));
    HK_TRY(hk_name_hidden(claim->path, &claim->hidden));
    HK_TRY(take_turn(claim, busy));
    if (claim->lock < 0)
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

static hist_status copy_contents(const hk_claim *claim) {
    for (off_t done = 0, size = claim->about_old.st_size; done < size;) {
        ssize_t copied = sendfile(claim->new, claim->old, &done, (size_t)(size - done));
        if (copied == 0)
            return hk_fail(HIST_ERROR_IO, "it shrank while it was read");
        if (copied < 0 && errno != EINTR)
            return hk_system_error("cannot write it");
    }
    return HIST_OK;
}

/* As far as this user and this file system allow. */
static void copy_permissions(const hk_claim *claim, int fd) {
    const struct stat *old = &claim->about_old;
    if (fchown(fd, old->st_uid, old->st_gid) != 0)
        (void)!fchown(fd, (uid_t)-1, old->st_gid);
    char acl[ACL_BYTES];
    ssize_t size = fgetxattr(claim->old, "system.posix_acl_access", acl, sizeof acl);
    if (size > 0)
        fsetxattr(fd, "system.posix_acl_access", acl, (size_t)size, 0);
    fchmod(fd, old->st_mode & ALLPERMS);
}

hist_status hk_start_replacement(hk_claim *claim, bool copy_old) {
    claim->hidden->has_temporary = true;
    claim->new = open(claim->hidden->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                      claim->old < 0 ? 0666 : 0600);
    if (claim->new < 0)
        return hk_system_error("cannot write in its folder");
    if (claim->old < 0)
        return HIST_OK;
    copy_permissions(claim, claim->new);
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
    const struct stat *old = &claim->about_old;
    struct stat now;
    bool exists = stat(claim->path, &now) == 0;
    if (!exists || (claim->old >= 0 && same_file(&now, old) && now.st_size == old->st_size &&
                    memcmp(&now.st_mtim, &old->st_mtim, sizeof now.st_mtim) == 0))
        return HIST_OK;
    return hk_fail(HIST_ERROR_IO, "another program changed it meanwhile, so nothing was written");
}

/* Makes the rename outlast a power cut. It has happened by now, so this cannot fail the call. */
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
    HK_TRY(check_unchanged(claim));
    if (rename(claim->hidden->temporary, claim->path) != 0)
        return hk_system_error("cannot replace it");
    claim->hidden->has_temporary = false;
    sync_folder(claim->path);
    return HIST_OK;
}

/* Closing alone would leave the lock with any child that was forked meanwhile. */
static void let_go(int fd, bool unlock) {
    if (fd < 0)
        return;
    if (unlock)
        flock(fd, LOCK_UN);
    close(fd);
}

void hk_release(hk_claim *claim) {
    if (claim->hidden) {
        bool ours = claim->hidden->owner == getpid();
        let_go(claim->new, false);
        let_go(claim->old, ours);
        hk_drop_hidden(claim->hidden);
        let_go(claim->lock, ours);
    }
    free(claim->path);
    *claim = (hk_claim){0};
}
