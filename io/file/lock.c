#include "io/file/lock.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "io/file/path.h"

enum {
    STALE_SECONDS = 600, /* far longer than a save takes */
    PAUSE_NANOSECONDS = 10 * 1000 * 1000,
    HOLDER_BYTES = 300
};

/* ---- The link ---- */

/* What a link points at: "PID@HOST". */
typedef struct holder {
    char text[HOLDER_BYTES];
} holder;

static holder process_here(long pid) {
    holder who = {""};
    size_t used = (size_t)snprintf(who.text, sizeof who.text, "%ld@", pid);
    gethostname(who.text + used, sizeof who.text - used - 1);
    return who;
}

/* Empty if there is no link. */
static holder holder_of(const char *link) {
    holder who = {""};
    (void)!readlink(link, who.text, sizeof who.text - 1);
    return who;
}

/* False for a process on another host, which cannot be checked. */
static bool has_ended(const holder *who) {
    long pid = strtol(who->text, NULL, 10);
    return strcmp(who->text, process_here(pid).text) == 0 && kill((pid_t)pid, 0) != 0 &&
           errno == ESRCH;
}

static bool create_link(hk_hidden *hidden) {
    hidden->has_link = symlink(process_here(getpid()).text, hidden->link) == 0;
    return hidden->has_link;
}

/* Sets *held if another writer has the link, and fails if that writer seems to be gone. Only the
 * holder of flock may remove a dead writer's link: if two tried, the slower might remove the link
 * that the faster had just made. */
static hist_status look_at_link(const char *link, bool has_flock, bool *held) {
    holder who = holder_of(link);
    bool ended = has_ended(&who);
    struct stat about;
    *held = lstat(link, &about) == 0;
    /* The holder that was read may have removed its link in good order, and then ended. */
    if (!*held || strcmp(who.text, holder_of(link).text) != 0)
        return HIST_OK;
    if (ended && has_flock && unlink(link) == 0)
        *held = false;
    else if (ended || time(NULL) - about.st_mtime > STALE_SECONDS)
        return hk_fail(HIST_ERROR_IO,
                       ended ? "process %s ended, and left a stale lock: delete %s"
                             : "process %s has locked it for long: if that has ended, delete the "
                               "stale lock %s",
                       who.text, link);
    return HIST_OK;
}

hist_status hk_take_link(hk_hidden *hidden) {
    /* Where there are no symbolic links, flock has to be enough. */
    if (hidden->has_link || create_link(hidden) || errno != EEXIST)
        return HIST_OK;
    return hk_fail(HIST_ERROR_IO, "another program is changing it, so nothing was written");
}

/* Sets *held if this writer must wait. Without flock, it takes the link if that is free. */
static hist_status try_link(hk_hidden *hidden, bool has_flock, bool *held) {
    *held = false;
    if (has_flock)
        return look_at_link(hidden->link, true, held);
    if (create_link(hidden))
        return HIST_OK;
    if (errno != EEXIST)
        return hk_system_error("cannot lock it");
    HK_TRY(look_at_link(hidden->link, false, held));
    *held = true;
    return HIST_OK;
}

/* ---- The write lock ---- */

static int open_lock(const char *path) {
    int flags = O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int fd = open(path, O_RDWR | flags, 0666);
    /* The lock file may be another user's. */
    return fd < 0 && errno == EACCES ? open(path, O_RDONLY | flags, 0666) : fd;
}

/* Sets *error to 0, or to why flock failed. */
static hist_status try_flock(const char *path, bool wait, int *lock, int *error) {
    for (;;) {
        *lock = open_lock(path);
        if (*lock < 0)
            return hk_system_error("cannot write in its folder");
        *error = flock(*lock, LOCK_EX | (wait ? 0 : LOCK_NB)) == 0 ? 0 : errno;
        /* The previous writer removes the lock file, and a lock on a removed file binds nobody. */
        struct stat held, named;
        if (*error ||
            (fstat(*lock, &held) == 0 && stat(path, &named) == 0 && hk_same_file(&held, &named)))
            return HIST_OK;
        close(*lock);
    }
}

static hist_status interrupted(void) {
    return hk_fail(HIST_ERROR_IO, "interrupted while waiting for another writer");
}

hist_status hk_take_write_lock(hk_hidden *hidden, int *lock, bool *busy) {
    int error;
    HK_TRY(try_flock(hidden->lock, !busy, lock, &error));
    if (error == EINTR)
        return interrupted();
    hidden->has_lock = !error;
    bool held = true;
    while (error != EWOULDBLOCK) {
        HK_TRY(try_link(hidden, !error, &held));
        if (!held || busy)
            break;
        if (nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL) != 0)
            return interrupted();
    }
    if (busy)
        *busy = held;
    hidden->has_lock |= !held; /* where flock fails, the lock file goes with the link */
    return HIST_OK;
}
