/* Faults of the system and of libhdf5, for tests that run a program with this in LD_PRELOAD.
 *
 * Reading a file whose name has "crash" or "loop" in it does that. FAULT_FLOCK is an errno for
 * every flock to fail with, or 0 for all to succeed at once, as where it binds only one host. With
 * FAULT_SPOIL, a file's first byte is written wrong. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static bool name_has(int fd, const char *word) {
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(basename(path), word);
}

ssize_t pread(int fd, void *data, size_t n, off_t at) {
    if (name_has(fd, "crash"))
        raise(SIGSEGV);
    if (name_has(fd, "loop")) {
        (void)!write(STDOUT_FILENO, "looping\n", 8);
        for (;;)
            pause();
    }
    return syscall(SYS_pread64, fd, data, n, at);
}

ssize_t pwrite(int fd, const void *data, size_t n, off_t at) {
    ssize_t written = syscall(SYS_pwrite64, fd, data, n, at);
    if (at == 0 && getenv("FAULT_SPOIL"))
        syscall(SYS_pwrite64, fd, "?", 1, 0);
    return written;
}

int flock(int fd, int operation) {
    const char *error = getenv("FAULT_FLOCK");
    if (!error)
        return (int)syscall(SYS_flock, fd, operation);
    errno = (int)strtol(error, NULL, 10);
    return errno ? -1 : 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
