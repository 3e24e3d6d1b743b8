/* What the parts of the histkit command share. */
#ifndef CLI_H
#define CLI_H

#include <getopt.h>
#include <stdio.h>

#include "histkit/hist.h"

enum { EXIT_USAGE = 2 };

typedef struct command {
    const char *name;
    const char *usage;   /* its arguments */
    const char *summary; /* one line */
    const char *details;
    int (*run)(int argc, char **argv); /* returns the exit status */
} command;

extern const command MERGE, CONVERT, FILL, LS, SHOW;
extern const command *running;

/* ---- Output ---- */

/* Text from files may hold control characters, which must not reach a terminal. */
void print_text(FILE *stream, const char *text);
/* One line on stderr. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Notes the library's latest failure, and returns EXIT_FAILURE. */
int failure(void);
/* Notes a mistake in the arguments, and exits. */
_Noreturn void misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Exits if an allocation gave NULL. */
void *needed(void *memory);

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
