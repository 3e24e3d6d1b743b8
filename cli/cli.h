/* What the parts of the histkit command share. */
#ifndef CLI_H
#define CLI_H

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "histkit/hist.h"

enum { EXIT_USAGE = 2, EXIT_TROUBLE = 2 };

typedef struct command {
    const char *name;
    const char *usage;   /* its arguments */
    const char *summary; /* one line */
    const char *details;
    int (*run)(int argc, char **argv); /* returns the exit status */
} command;

extern const command MERGE, CONVERT, FILL, LS, SHOW, DIFF;
extern const command *running;

/* The exit status of a failure. diff keeps 1 for a difference. */
static inline int failure_status(void) {
    return running == &DIFF ? EXIT_TROUBLE : EXIT_FAILURE;
}

/* ---- Output ---- */

/* Whether UTF-8 text starts with a control character. The last of its bytes is then its code. */
bool is_control(const char *text);
/* Text from files may hold those, and they must not reach a terminal. */
void print_text(FILE *stream, const char *text);
/* One line on stderr. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Notes the library's latest failure, and returns failure_status(). */
int failure(void);
/* Notes a mistake in the arguments, and exits. */
_Noreturn void misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Exits if an allocation gave NULL. */
void *needed(void *memory);
/* Flushes stdout. Returns `status`, or that of a failure if anything could not be written. */
int finish_output(int status);

/* One element of the array that ls --json prints. */
void print_json(const char *name, const hist_t *h);

/* ---- Axes. The caller frees the arrays. ---- */

double *edges_of(const hist_axis_t *axis);

/* `strings` are the axis's own, or NULL where it holds integers. */
typedef struct categories {
    size_t n;
    const char **strings;
    int64_t *integers;
} categories;

/* None, for an axis with edges. */
categories categories_of(const hist_axis_t *axis);
void free_categories(categories list);

/* ---- Signals ---- */

void handle_signals(void);
/* Says which file is in use from now on. */
void name_in_crashes(const char *path);

/* ---- Arguments. Each of these exits on a mistake. ---- */

/* getopt_long, which also handles 'h'. `letters` must start with ":h". */
int next_option(int argc, char **argv, const char *letters, const struct option *options);
/* Checks how many arguments are left after the options. */
void expect_arguments(int argc, int least, int most);
size_t parse_count(const char *text, const char *what);
double parse_real(const char *text, const char *what);
/* HIST_UHI or 0. */
unsigned parse_format(const char *text);

typedef struct paths {
    char **items;
    size_t n;
} paths;

/* The arguments, with each @FILE replaced by the paths that it lists. */
paths expand_lists(char *const *arguments, int n);
void free_paths(paths list);

#endif
