#include "io/merge/worker.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/failure.h"
#include "io/merge/give_back.h"

/* Lets a worker go on to its next file while the last waits for its turn. Linux may give less. */
enum { SOCKET_BYTES = 4 << 20 };
enum { EXIT_CRASHED = 3, EXIT_NO_MEMORY = 4 };

/* What a worker sends for an input: a tag and a name for each thing in it, a histogram being
 * followed by its packed form; then END, the error message, the status and the blame. After a large
 * histogram it waits for a byte, so that it reads no other while the merge still holds that one. */
enum tag { HISTOGRAM, LARGE_HISTOGRAM, OTHER, END };

hist_status hk_read_input_file(const char *path, const hk_receiver *receiver, hk_list *others,
                               hk_blame *blame) {
    *blame = HK_THE_SYSTEM;
    HK_TRY(hk_check_headroom());
    hk_h5_file file = {0};
    hk_contents contents = {0};
    hk_h5_enter();
    hist_status status = hk_open_to_read(path, &file);
    bool no_descriptor = status && (errno == EMFILE || errno == ENFILE);
    if (!status)
        status = hk_walk(&file, receiver, &contents);
    hk_close_file(&file);
    hk_h5_leave();
    *others = contents.others;
    *blame = status == HIST_ERROR_MEMORY || no_descriptor ? HK_THE_SYSTEM : HK_THE_INPUT;
    return status;
}

/* ---- In the worker ---- */

static void exit_after_crash(HK_UNUSED int signal_number) {
    _exit(errno != ENOMEM && hk_has_headroom() ? EXIT_CRASHED : EXIT_NO_MEMORY);
}

/* On a stack of their own, since a loop in a file's structure can use up the ordinary one. */
static void catch_crashes(void) {
    static char stack[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction action = {.sa_handler = exit_after_crash, .sa_flags = SA_ONSTACK};
    for (const int *s = (const int[]){SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, 0}; *s; s++)
        sigaction(*s, &action, NULL);
}

/* Otherwise the buffers of each file and chunk would be unmapped, and faulted in again. */
static void keep_freed_memory(void) {
    enum { LARGEST_BUFFER = 8 << 20 };
    mallopt(M_MXFAST, 0); /* no fast bins, which every large free would have to sweep */
    mallopt(M_MMAP_THRESHOLD, LARGEST_BUFFER);
    mallopt(M_TRIM_THRESHOLD, 4 * LARGEST_BUFFER);
}

/* A message that is cut short cannot be taken back, so the worker ends. */
static void check_sent(hist_status status) {
    if (status)
        _exit(status == HIST_ERROR_MEMORY ? EXIT_NO_MEMORY : EXIT_FAILURE);
}

static void send_heading(const hk_sink *sink, enum tag tag, const char *text) {
    check_sent(hk_put_count(sink, tag));
    check_sent(hk_put_text(sink, text));
}

static hist_status send_histogram(void *context, const char *name, hist_t *h) {
    const hk_sink *sink = context;
    bool large = hk_is_large(h);
    send_heading(sink, large ? LARGE_HISTOGRAM : HISTOGRAM, name);
    check_sent(hk_pack_and_free(h, sink));
    if (large)
        check_sent(hk_channel_await_reply(sink->context));
    return HIST_OK;
}

static void send_input(hk_channel *channel, const char *path) {
    hk_sink sink = {hk_channel_write, channel};
    hk_list others = {0};
    hk_blame blame;
    hist_status status = hk_read_input_file(
        path, &(hk_receiver){send_histogram, &sink, .keeps_lock = true}, &others, &blame);
    char message[2048];
    snprintf(message, sizeof message, "%s", status ? hist_last_error() : "");
    for (size_t i = 0; i < others.n; i++)
        send_heading(&sink, OTHER, others.names[i]);
    hk_free_list(&others);
    send_heading(&sink, END, message);
    check_sent(hk_put_count(&sink, status));
    check_sent(hk_put_count(&sink, blame));
    check_sent(hk_channel_flush(channel));
}

hist_status hk_start_worker(hk_worker *worker, const char *const *paths, size_t n, size_t first,
                            size_t step, hk_watch *watch) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return hk_system_error("cannot start a reading process");
    setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BYTES}, sizeof(int));
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        catch_crashes();
        keep_freed_memory();
        hk_channel channel = {.socket = ends[1]};
        for (size_t i = first; i < n && getppid() == parent; i += step)
            send_input(&channel, paths[i]);
        /* Not exit: the exit handlers and the buffered output are the parent's. */
        _exit(0);
    }
    hist_status status = pid < 0 ? hk_system_error("cannot start a reading process") : HIST_OK;
    close(ends[1]);
    if (status)
        close(ends[0]);
    else
        *worker = (hk_worker){pid, {.socket = ends[0], .watch = watch}};
    return status;
}

/* ---- In the merge ---- */

int hk_end_worker(hk_worker *worker) {
    int status = 0;
    if (!worker->pid)
        return status;
    hk_close_channel(&worker->channel);
    /* Asked first: where the program reaps its children itself, the id may be another's by now. */
    if (waitpid(worker->pid, &status, WNOHANG) == 0) {
        kill(worker->pid, SIGKILL);
        while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    worker->pid = 0;
    return status;
}

static hist_status explain_death(hk_worker *worker, hk_blame *blame) {
    int status = hk_end_worker(worker), code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (code == EXIT_NO_MEMORY)
        return hk_fail(HIST_ERROR_MEMORY, "the process that was reading it ran out of memory");
    if (code != EXIT_CRASHED)
        return hk_fail(HIST_ERROR_IO, "the process that was reading it died (%s)",
                       WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "cause unknown");
    *blame = HK_A_CRASH;
    return hk_fail(HIST_ERROR_FORMAT, "libhdf5 crashed on it, so it is probably damaged");
}

static hist_status receive_end(hk_source *source, const char *message, hk_blame *blame) {
    uint64_t status, theirs;
    HK_TRY(hk_take_count(source, &status));
    HK_TRY(hk_take_count(source, &theirs));
    *blame = (hk_blame)theirs;
    return status ? hk_fail((hist_status)status, "%s", message) : HIST_OK;
}

static hist_status receive_histogram(hk_source *source, const hk_receiver *to, const char *name) {
    hist_t *h = hk_unpack(source);
    return h ? to->receive(to->context, name, h) : hk_at(name, hist_last_status());
}

hist_status hk_receive_input(hk_worker *worker, const hk_receiver *receiver, hk_list *others,
                             hk_blame *blame) {
    hk_source source = {hk_channel_read, &worker->channel, SIZE_MAX};
    hist_status status = HIST_OK;
    *blame = HK_THE_SYSTEM;
    for (uint64_t tag = OTHER; !status && tag != END;) {
        char *taken = NULL;
        if (hk_take_count(&source, &tag) || hk_take_text(&source, &taken))
            status = hist_last_status();
        else if (tag == HISTOGRAM || tag == LARGE_HISTOGRAM)
            status = receive_histogram(&source, receiver, taken ? taken : "");
        else if (tag == OTHER)
            status = hk_append(others, taken ? taken : "", NULL);
        else
            status = receive_end(&source, taken ? taken : "", blame);
        free(taken);
        if (!status && tag == LARGE_HISTOGRAM)
            hk_channel_reply(&worker->channel);
    }
    return worker->channel.closed ? explain_death(worker, blame) : status;
}
