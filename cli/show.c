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

static bool draw(const char *name, value v) {
    static char picture[HIST_DRAW_SIZE];
    static bool is_first = true;
    if (!v.h)
        snprintf(picture, sizeof picture, "%s\n", digits_of(v.number).text);
    else if (hist_draw(v.h, terminal_width(), picture, sizeof picture))
        return false;
    fputs(is_first ? "" : "\n", stdout);
    is_first = false;
    print_text(stdout, name);
    printf("\n%s", picture);
    return true;
}

/* A NULL pattern stands for all. */
static int show(hist_file_t *file, const char *pattern) {
    const char *const *names;
    size_t n;
    if (hist_file_select(file, &pattern, pattern != NULL, &names, &n))
        return failure();
    if (n == 0) {
        note("the file holds no histograms");
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < n; i++) {
        value v;
        if (!read_value(file, names[i], &v))
            return EXIT_FAILURE;
        bool drawn = draw(names[i], v);
        hist_free(v.h);
        if (!drawn)
            return failure();
    }
    return EXIT_SUCCESS;
}

static int run_show(int argc, char **argv) {
    static const struct option OPTIONS[] = {{"help", no_argument, NULL, 'h'}, {0}};
    next_option(argc, argv, ":h", OPTIONS);
    expect_arguments(argc, 1, INT_MAX);
    hist_file_t *file = open_to_read(argv[optind]);
    int status = file ? show(file, argv[optind + 1]) : EXIT_FAILURE;
    for (int i = optind + 2; !status && i < argc; i++)
        status = show(file, argv[i]);
    hist_file_free(file);
    return status;
}

const command SHOW = {"show", "FILE [PATTERN...]", "Draws histograms in the terminal",
                      ABOUT_PATTERNS, run_show};
