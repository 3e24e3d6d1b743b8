/* histkit show. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/cli.h"

enum { NARROWEST = 48 /* that hist_draw takes */ };

/* 0, for hist_draw's default, if the output is not a terminal. */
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

/* A NULL pattern stands for all. Like ls, it goes on past a histogram that cannot be read. */
static int show(hist_file_t *file, const char *path, const char *pattern) {
    const char *const *names;
    size_t n;
    if (hist_file_select(file, &pattern, pattern != NULL, &names, &n))
        return failure();
    int status = n ? EXIT_SUCCESS : EXIT_FAILURE;
    if (n == 0)
        note("%s: it holds no histograms", path);
    for (size_t i = 0; i < n; i++) {
        value v;
        if (!read_value(file, names[i], &v))
            status = EXIT_FAILURE;
        else if (!draw(names[i], v))
            status = failure();
        hist_free(v.h);
    }
    return status;
}

static int run_show(int argc, char **argv) {
    static const struct option OPTIONS[] = {{"help", no_argument, NULL, 'h'}, {0}};
    next_option(argc, argv, ":h", OPTIONS);
    expect_arguments(argc, 1, INT_MAX);
    const char *path = argv[optind];
    hist_file_t *file = open_to_read(path);
    if (!file)
        return EXIT_FAILURE;
    int status = show(file, path, argv[optind + 1]);
    for (int i = optind + 2; i < argc; i++)
        status |= show(file, path, argv[i]);
    hist_file_free(file);
    return status;
}

const command SHOW = {"show", "FILE [PATTERN...]", "Draws a file's histograms in the terminal",
                      ABOUT_PATTERNS, run_show};
