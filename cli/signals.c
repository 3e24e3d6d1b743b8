/* Ending at once, and tidily, on a signal. Setting a flag would not do, since libhdf5 can loop for
 * ever on a damaged file. An output changes only by its final rename, so there is nothing to undo
 * but to remove the hidden files beside it. */
#include <signal.h>
#include <unistd.h>

#include "cli/cli.h"

static char crash_message[2048];

static void stop(int signal_number) {
    hist_abandon_files();
    raise(signal_number); /* SA_RESETHAND has restored the default action */
}

static void crash(int signal_number) {
    hist_abandon_files();
    if (!*crash_message)
        raise(signal_number);
    (void)!write(STDERR_FILENO, crash_message, strlen(crash_message));
    _exit(failure_status());
}

/* `signals` ends with 0. One that is ignored, as under nohup, stays ignored. */
static void handle(const int *signals, void (*handler)(int)) {
    const struct sigaction action = {.sa_handler = handler,
                                     .sa_flags = SA_RESETHAND | SA_NODEFER | SA_ONSTACK};
    for (struct sigaction before; *signals; signals++)
        if (sigaction(*signals, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(*signals, &action, NULL);
}

void handle_signals(void) {
    static char stack[64 << 10]; /* so that a stack overflow can be handled too */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    /* Batch systems use any of the last four to warn that a job's time is up. */
    handle((const int[]){SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU, SIGALRM, SIGUSR1,
                         SIGUSR2, 0},
           stop);
    handle((const int[]){SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, 0}, crash);
    /* A write past the limit on a file's size then fails with an error, like any other. */
    signal(SIGXFSZ, SIG_IGN);
}

void name_in_crashes(const char *path) {
    FILE *message = needed(fmemopen(crash_message, sizeof crash_message - 1, "w"));
    fputs("histkit: ", message);
    print_text(message, path);
    fputs(": crashed while using this file; it may be damaged, or memory may be short\n", message);
    fclose(message);
}
