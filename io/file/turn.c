#include "io/file/turn.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum {
    STALE_SECONDS = 600, /* far longer than a save takes */
    PAUSE_NANOSECONDS = 10 * 1000 * 1000,
    MAKER_BYTES = 300
};

/* ---- The token ---- */

/* What a token points at: "PID@HOST". */
typedef struct maker {
    char text[MAKER_BYTES];
} maker;

static maker process_here(long pid) {
    maker m = {""};
    size_t used = (size_t)snprintf(m.text, sizeof m.text, "%ld@", pid);
    gethostname(m.text + used, sizeof m.text - used - 1);
    return m;
}

/* Empty if there is no token. */
static maker maker_of(const char *token) {
    maker m = {""};
    (void)!readlink(token, m.text, sizeof m.text - 1);
    return m;
}

/* Nothing is known of the processes of another host. */
static bool has_ended(const maker *m) {
    long pid = strtol(m->text, NULL, 10);
    return strcmp(m->text, process_here(pid).text) == 0 && kill((pid_t)pid, 0) != 0 &&
           errno == ESRCH;
}

static bool create_token(hk_hidden *hidden) {
    hidden->has_token = symlink(process_here(getpid()).text, hidden->token) == 0;
    return hidden->has_token;
}

/* Sets *held if another writer has the token, and fails if that one seems to be gone. Only the
 * holder of flock may remove a dead writer's token: of two who did, one might remove a new one. */
static hist_status look_at_token(const char *token, bool has_flock, bool *held) {
    maker m = maker_of(token);
    bool ended = has_ended(&m);
    struct stat about;
    *held = lstat(token, &about) == 0;
    /* Its maker may have let go of it just before it ended. */
    if (!*held || strcmp(m.text, maker_of(token).text) != 0)
        return HIST_OK;
    if (ended && has_flock && unlink(token) == 0)
        *held = false;
    else if (ended || time(NULL) - about.st_mtime > STALE_SECONDS)
        return hk_fail(HIST_ERROR_IO,
                       ended ? "process %s ended, and left a stale lock: delete %s"
                             : "process %s has locked it for long: if that has ended, delete the "
                               "stale lock %s",
                       m.text, token);
    return HIST_OK;
}

hist_status hk_take_token(hk_hidden *hidden) {
    /* Where there are no symbolic links, flock must do. */
    if (hidden->has_token || create_token(hidden) || errno != EEXIST)
        return HIST_OK;
    return hk_fail(HIST_ERROR_IO, "another program is changing it, so nothing was written");
}

static hist_status try_token(hk_hidden *hidden, bool has_flock, bool *held) {
    *held = false;
    if (has_flock)
        return look_at_token(hidden->token, true, held);
    if (create_token(hidden))
        return HIST_OK;
    if (errno != EEXIST)
        return hk_system_error("cannot lock it");
    HK_TRY(look_at_token(hidden->token, false, held));
    *held = true;
    return HIST_OK;
}

/* ---- The turn ---- */

static int open_lock(const char *path) {
    int flags = O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int fd = open(path, O_RDWR | flags, 0666);
    /* It may be another user's. */
    return fd < 0 && errno == EACCES ? open(path, O_RDONLY | flags, 0666) : fd;
}

/* Sets *error to 0, or to why flock failed. */
static hist_status try_flock(const char *path, bool wait, int *lock, int *error) {
    for (;;) {
        *lock = open_lock(path);
        if (*lock < 0)
            return hk_system_error("cannot write in its folder");
        *error = flock(*lock, LOCK_EX | (wait ? 0 : LOCK_NB)) == 0 ? 0 : errno;
        /* The writer before us removes the lock file, and a lock on that one means nothing. */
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

hist_status hk_take_turn(hk_hidden *hidden, int *lock, bool *busy) {
    int error;
    HK_TRY(try_flock(hidden->lock, !busy, lock, &error));
    if (error == EINTR)
        return interrupted();
    hidden->has_lock = !error;
    bool held = true;
    while (error != EWOULDBLOCK) {
        HK_TRY(try_token(hidden, !error, &held));
        if (!held || busy)
            break;
        if (nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL) != 0)
            return interrupted();
    }
    if (busy)
        *busy = held;
    hidden->has_lock |= !held;
    return HIST_OK;
}
