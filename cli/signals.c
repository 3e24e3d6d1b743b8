/* Ending at once, and tidily, on a signal. A flag would not do: libhdf5 can loop for ever on a
 * damaged file. No file changes until its rename, so there is nothing to undo but hidden files. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

static char crash_message[2048];

static void stop(int signal_number) {
    hist_abandon_files();
    raise(signal_number); /* the default action is back by now */
}

static void crash(int signal_number) {
    hist_abandon_files();
    if (!*crash_message)
        raise(signal_number);
    (void)!write(STDERR_FILENO, crash_message, strlen(crash_message));
    _exit(failure_status());
}

static void handle(const int *signals, void (*handler)(int)) {
    const struct sigaction action = {.sa_handler = handler,
                                     .sa_flags = SA_RESETHAND | SA_NODEFER | SA_ONSTACK};
    for (struct sigaction before; *signals; signals++)
        if (sigaction(*signals, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(*signals, &action, NULL);
}

void handle_signals(void) {
    static char stack[64 << 10]; /* for a crash that has used up the ordinary one */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    /* Batch systems warn of the end of a slot with any of the last four. */
    handle((const int[]){SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU, SIGALRM, SIGUSR1,
                         SIGUSR2, 0},
           stop);
    handle((const int[]){SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, 0}, crash);
    /* A limit on file sizes then gives an error. */
    signal(SIGXFSZ, SIG_IGN);
}

void name_in_crashes(const char *path) {
    FILE *message = needed(fmemopen(crash_message, sizeof crash_message - 1, "w"));
    fputs("histkit: ", message);
    print_text(message, path);
    fputs(": crashed while using this file; it may be damaged, or memory may be short\n", message);
    fclose(message);
}
