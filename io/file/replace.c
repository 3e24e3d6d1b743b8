/* The new contents go to a hidden file beside the old one, which is synced and then renamed.
 *
 * Writers take turns by locking a second hidden file. The file itself would not do: it may not
 * exist yet, and libhdf5 locks it for every reader. Some cluster file systems have no locks, so a
 * writer also checks, just before the rename, that the file is still the one that it read. */
#include "io/file/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40,   /* as Linux allows in a path */
    STEM_BYTES = 200, /* of the file's name in a hidden name, which must fit NAME_MAX */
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

static char *hidden_beside(const char *path, const char *suffix) {
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, ".%.*s.%s", STEM_BYTES, basename(path), suffix);
    return beside(path, name);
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

static hist_status take_turn(hk_claim *claim) {
    for (;;) {
        int flags = O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
        int fd = open(claim->lock_path, O_RDWR | flags, 0666);
        if (fd < 0 && errno == EACCES) /* another user's */
            fd = open(claim->lock_path, O_RDONLY | flags, 0666);
        if (fd < 0)
            return hk_system_error("cannot write in its folder");
        if (flock(fd, LOCK_EX) != 0 && errno == EINTR) {
            close(fd);
            return hk_fail(HIST_ERROR_IO, "interrupted while waiting for another writer");
        }
        /* The writer before us removes the lock file, and a lock on that one means nothing. */
        struct stat held, named;
        if (fstat(fd, &held) == 0 && stat(claim->lock_path, &named) == 0 &&
            same_file(&held, &named)) {
            claim->lock = fd;
            return HIST_OK;
        }
        close(fd);
    }
}

hist_status hk_claim_file(hk_claim *claim, const char *path) {
    *claim = (hk_claim){.lock = -1, .old = -1};
    HK_TRY(resolve(path, &claim->path));
    claim->lock_path = hidden_beside(claim->path, "lock");
    if (!claim->lock_path)
        return HIST_ERROR_MEMORY;
    HK_TRY(take_turn(claim));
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

hist_status hk_read_old(const hk_claim *claim, char *data) {
    for (off_t done = 0, size = claim->about_old.st_size; done < size;) {
        ssize_t got = pread(claim->old, data + done, (size_t)(size - done), done);
        if (got == 0)
            return hk_fail(HIST_ERROR_IO, "it shrank while it was read");
        if (got < 0 && errno != EINTR)
            return hk_system_error("cannot read it");
        done += got > 0 ? got : 0;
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

static hist_status write_and_close(int fd, const char *data, size_t size) {
    hist_status status = HIST_OK;
    for (size_t done = 0; !status && done < size;) {
        ssize_t put = write(fd, data + done, size - done);
        if (put < 0 && errno != EINTR)
            status = hk_system_error("cannot write it");
        done += put > 0 ? (size_t)put : 0;
    }
    if (!status && fsync(fd) != 0)
        status = hk_system_error("cannot write it");
    if (close(fd) != 0 && !status)
        status = hk_system_error("cannot write it");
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
static void sync_folder(char *path_in_it) {
    *basename(path_in_it) = '\0';
    int folder = open(path_in_it, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

static hist_status replace_through(const hk_claim *claim, char *temporary, const char *data,
                                   size_t size) {
    int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, claim->old < 0 ? 0666 : 0600);
    if (fd < 0)
        return hk_system_error("cannot write in its folder");
    if (claim->old >= 0)
        copy_permissions(claim, fd);
    hist_status status = write_and_close(fd, data, size);
    if (!status)
        status = check_unchanged(claim);
    if (!status && rename(temporary, claim->path) != 0)
        status = hk_system_error("cannot replace it");
    if (status)
        unlink(temporary);
    else
        sync_folder(temporary);
    return status;
}

hist_status hk_replace(const hk_claim *claim, const char *data, size_t size) {
    /* Not mkstemp, whose file would ignore the umask. */
    uint64_t unique;
    if (getentropy(&unique, sizeof unique) != 0)
        return hk_system_error("cannot name a temporary file");
    char suffix[32];
    snprintf(suffix, sizeof suffix, "%016" PRIx64 ".tmp", unique);
    char *temporary = hidden_beside(claim->path, suffix);
    if (!temporary)
        return HIST_ERROR_MEMORY;
    hist_status status = replace_through(claim, temporary, data, size);
    free(temporary);
    return status;
}

/* Closing alone would leave the lock with any child that was forked meanwhile. */
static void unlock_and_close(int fd) {
    flock(fd, LOCK_UN);
    close(fd);
}

void hk_release(hk_claim *claim) {
    if (claim->path && claim->old >= 0)
        unlock_and_close(claim->old);
    if (claim->lock_path && claim->lock >= 0) {
        unlink(claim->lock_path);
        unlock_and_close(claim->lock);
    }
    free(claim->path);
    free(claim->lock_path);
    *claim = (hk_claim){0};
}
