#include "io/merge/worker.h"

#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/failure.h"
#include "io/hdf5/h5.h"

enum {
    BUFFER_BYTES = 64 << 10,
    SOCKET_BYTES = 4 << 20 /* so that a worker can run ahead; the system may give less */
};
enum { EXIT_CRASHED = 3, EXIT_NO_MEMORY = 4 };

/* ---- In the worker ---- */

/* libhdf5 also crashes when memory is short, and that must not pass for a damaged input. */
static void exit_after_crash(HK_UNUSED int signal_number) {
    _exit(errno != ENOMEM && hk_has_headroom() ? EXIT_CRASHED : EXIT_NO_MEMORY);
}

/* The handler has its own stack, since a cycle in a file's structure can overflow the usual one. */
static void catch_crashes(void) {
    static char stack[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction action = {.sa_handler = exit_after_crash, .sa_flags = SA_ONSTACK};
    for (const int *s = (const int[]){SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, 0}; *s; s++)
        sigaction(*s, &action, NULL);
}

/* Otherwise the buffers of each file and chunk would be unmapped, and faulted in again. */
static void keep_freed_memory(void) {
    enum { LARGEST_BUFFER = 32 << 20 }; /* the highest threshold that malloc accepts */
    mallopt(M_MXFAST, 0); /* no fast bins, which every large free would have to sweep */
    mallopt(M_MMAP_THRESHOLD, LARGEST_BUFFER);
    mallopt(M_TRIM_THRESHOLD, 4 * LARGEST_BUFFER);
}

void hk_check_sent(hist_status status) {
    if (status)
        _exit(status == HIST_ERROR_MEMORY ? EXIT_NO_MEMORY : EXIT_FAILURE);
}

void hk_flush(hk_worker *self) {
    for (size_t done = 0; done < self->stop;) {
        ssize_t sent = send(self->socket, self->buffer + done, self->stop - done, MSG_NOSIGNAL);
        hk_check_sent(sent < 0 && errno != EINTR ? HIST_ERROR_IO : HIST_OK);
        done += sent > 0 ? (size_t)sent : 0;
    }
    self->stop = 0;
}

hist_status hk_send(void *self, const void *bytes, size_t n) {
    hk_worker *w = self;
    for (size_t done = 0, part; done < n; done += part) {
        if (w->stop == BUFFER_BYTES)
            hk_flush(w);
        part = MIN(n - done, BUFFER_BYTES - w->stop);
        memcpy(w->buffer + w->stop, (const char *)bytes + done, part);
        w->stop += part;
    }
    return HIST_OK;
}

void hk_send_outcome(hk_worker *self, hk_outcome outcome) {
    size_t length = outcome.status ? strlen(hist_last_error()) : 0;
    hk_send(self, (size_t[]){outcome.status, outcome.bad_input, length}, 3 * sizeof length);
    hk_send(self, hist_last_error(), length);
}

static _Noreturn void work(hk_worker *self, pid_t parent, hk_task *task, void *context) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    self->progress->caller = NULL;
    catch_crashes();
    keep_freed_memory();
    if (getppid() == parent) /* it may have died before the prctl */
        task(self, context);
    hk_flush(self);
    _exit(0); /* not exit: the exit handlers and the buffered output are the parent's */
}

/* ---- In the parent ---- */

hist_status hk_start_worker(hk_worker *worker, hk_progress *progress, hk_task *task,
                            void *context) {
    hk_end_worker(worker);
    *worker = (hk_worker){.progress = progress, .buffer = hk_alloc(BUFFER_BYTES, 1)};
    if (!worker->buffer)
        return HIST_ERROR_MEMORY;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return hk_system_error("cannot start a reading process");
    setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BYTES}, sizeof(int));
    pid_t parent = getpid(), pid = fork();
    hist_status status = pid < 0 ? hk_system_error("cannot start a reading process") : HIST_OK;
    worker->socket = ends[pid == 0];
    close(ends[pid != 0]);
    if (pid == 0)
        work(worker, parent, task, context);
    if (status)
        close(worker->socket);
    else
        worker->pid = pid;
    return status;
}

/* Returns its wait status. */
static int reap(hk_worker *worker) {
    int status = 0;
    close(worker->socket);
    /* Check first: if the program reaps its own children, the pid may have been reused. */
    if (waitpid(worker->pid, &status, WNOHANG) == 0) {
        kill(worker->pid, SIGKILL);
        while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    worker->pid = 0;
    return status;
}

void hk_end_worker(hk_worker *worker) {
    if (worker->pid)
        reap(worker);
    free(worker->buffer);
    worker->buffer = NULL;
}

static hist_status explain_death(hk_worker *worker) {
    int status = reap(worker), code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (code == EXIT_NO_MEMORY)
        return hk_fail(HIST_ERROR_MEMORY, "the process that was reading it ran out of memory");
    if (code != EXIT_CRASHED)
        return hk_fail(HIST_ERROR_IO, "the process that was reading it died (%s)",
                       WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "cause unknown");
    worker->crashed = true;
    return hk_fail(HIST_ERROR_FORMAT, "the reader crashed on it, so it is probably damaged");
}

static hist_status refill(hk_worker *worker) {
    for (;;) {
        HK_TRY(hk_poll_if_due(worker->progress));
        ssize_t n = recv(worker->socket, worker->buffer, BUFFER_BYTES, MSG_DONTWAIT);
        if (n > 0) {
            worker->start = 0;
            worker->stop = (size_t)n;
            return HIST_OK;
        }
        if (n == 0 || (errno != EAGAIN && errno != EINTR))
            return explain_death(worker);
        poll(&(struct pollfd){.fd = worker->socket, .events = POLLIN}, 1, HK_POLL_MILLISECONDS);
    }
}

hist_status hk_receive(void *worker, void *bytes, size_t n) {
    hk_worker *w = worker;
    for (size_t done = 0, part; done < n; done += part) {
        if (w->start == w->stop)
            HK_TRY(refill(w));
        part = MIN(n - done, w->stop - w->start);
        memcpy((char *)bytes + done, w->buffer + w->start, part);
        w->start += part;
    }
    return HIST_OK;
}

hk_outcome hk_receive_outcome(hk_worker *worker) {
    size_t sent[3] = {0};
    char message[HK_MESSAGE_BYTES];
    if (hk_receive(worker, sent, sizeof sent) ||
        hk_receive(worker, message, MIN(sent[2], sizeof message)))
        return (hk_outcome){hist_last_status(), worker->crashed};
    if (sent[0])
        hk_record((hist_status)sent[0], "%.*s", (int)MIN(sent[2], sizeof message), message);
    return (hk_outcome){(hist_status)sent[0], sent[1]};
}
