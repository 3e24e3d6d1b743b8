/* histkit show. */
#include <limits.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/cli.h"

enum { NARROWEST = 48 /* that hist_draw takes */ };

/* 0, the default, where the output is not a terminal. */
static size_t terminal_width(void) {
    struct winsize window = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    return window.ws_col && window.ws_col < NARROWEST ? NARROWEST : window.ws_col;
}

static int show(hist_file_t *file, const char *const *names, size_t n) {
    static char picture[HIST_DRAW_SIZE];
    if (n == 0 && hist_file_list(file, &names, &n))
        return failure();
    if (n == 0) {
        note("the file holds no histograms");
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < n; i++) {
        hist_t *h = hist_file_read(file, names[i]);
        bool drawn = h && !hist_draw(h, terminal_width(), picture, sizeof picture);
        hist_free(h);
        if (!drawn)
            return failure();
        fputs(i ? "\n" : "", stdout);
        print_text(stdout, names[i]);
        printf("\n%s", picture);
    }
    return EXIT_SUCCESS;
}

static int run_show(int argc, char **argv) {
    static const struct option OPTIONS[] = {{"help", no_argument, NULL, 'h'}, {0}};
    next_option(argc, argv, ":h", OPTIONS);
    expect_arguments(argc, 1, INT_MAX);
    name_in_crashes(argv[optind]);
    hist_file_t *file = hist_file_open(argv[optind], HIST_FILE_READ);
    const char *const *names = (const char *const *)argv + optind + 1;
    int status = file ? show(file, names, (size_t)(argc - optind - 1)) : failure();
    hist_file_free(file);
    return status;
}

const command SHOW = {"show", "FILE [NAME...]", "Draws histograms in the terminal",
                      "With no NAME, it draws all of them.\n", run_show};
