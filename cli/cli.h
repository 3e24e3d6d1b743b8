/* What the parts of the histkit command share. */
#ifndef CLI_H
#define CLI_H

#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "histkit/hist.h"

enum { EXIT_USAGE = 2, EXIT_TROUBLE = 2 };

typedef struct command {
    const char *name;
    const char *usage;   /* its arguments */
    const char *summary; /* one line */
    const char *details;
    int (*run)(int argc, char **argv); /* returns the exit status */
} command;

extern const command MERGE, HADD, CONVERT, FILL, LS, SHOW, DIFF;
extern const command *running;

/* The exit status of a failure. As with diff(1), 1 from diff means a difference. */
static inline int failure_status(void) {
    return running == &DIFF ? EXIT_TROUBLE : EXIT_FAILURE;
}

/* The exit status of a mistake in the arguments. ROOT's hadd gives 1 for every failure. */
static inline int misuse_status(void) {
    return running == &HADD ? EXIT_FAILURE : EXIT_USAGE;
}

/* ---- arguments.c. Each function exits on a mistake. ---- */

/* Options that have no letter are numbered from here. */
enum { FIRST_LONG_OPTION = 256 };

/* getopt_long, which also prints the help for 'h'. `letters` must start with ":h". */
int next_option(int argc, char **argv, const char *letters, const struct option *options);
/* Checks how many arguments are left after the options. */
void expect_arguments(int argc, int least, int most);
size_t parse_count(const char *text, const char *what);
double parse_real(const char *text, const char *what);
/* Bytes, from a text such as "1.5G" or "512MiB". */
size_t parse_size(const char *text, const char *what);
/* Gives HIST_FHIST, HIST_UHI or HIST_ROOT. */
unsigned parse_format(const char *text);

#define ABOUT_FORMAT "OUT's format: fhist, uhi or root; by default root for *.root\n"
#define ABOUT_PATTERNS                                                                             \
    "A PATTERN is a name or a directory in the file, and may have *, ? and [...] within its\n"     \
    "parts, or ** for any directories. Quote it for the shell. With none, all are taken.\n"

/* ---- lists.c. Each function exits on a failure. ---- */

typedef struct strings {
    char **items;
    size_t n;
} strings;

/* The lines of a text file, trimmed, less the blank ones and those that start with "#". */
void add_lines(strings *list, const char *file);
/* The arguments, with each @FILE replaced by its lines. */
strings expand_lists(char *const *arguments, int n);
void free_strings(strings list);

/* ---- messages.c ---- */

/* Whether UTF-8 text starts with a control character, whose code is then its last byte. */
bool is_control(const char *text);
/* These escape control characters, so that text from a file cannot steer the terminal. */
void print_text(FILE *stream, const char *text);
void print_formatted(FILE *stream, const char *format, va_list arguments);
/* Prints one line on stderr. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Notes the library's latest failure, and returns failure_status(). */
int failure(void);
/* Notes a mistake in the arguments, and exits. */
_Noreturn void misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Returns its argument, or exits if that is NULL from a failed allocation. */
void *needed(void *memory);
/* Flushes stdout. Returns `status`, or failure_status() if anything could not be written. */
int finish_output(int status);

/* ---- signals.c ---- */

void handle_signals(void);
/* From now on, the message after a crash blames this file. */
void name_in_crashes(const char *path);

/* ---- values.c: the histograms and numbers in a file ---- */

typedef struct value {
    hist_t *h; /* NULL for a number; the caller frees it */
    hist_number number;
} value;

/* On failure, these print the cause and return NULL or false. */
hist_file_t *open_to_read(const char *path);
bool read_value(hist_file_t *file, const char *name, value *v);

/* The shortest text that reads back as the number. */
typedef struct digits {
    char text[32];
} digits;
digits digits_of(hist_number number);

/* ---- axes.c. The caller frees the arrays. ---- */

double *edges_of(const hist_axis_t *axis);

/* `strings` point into the axis. They are NULL if its categories are integers. */
typedef struct categories {
    size_t n;
    const char **strings;
    int64_t *integers;
} categories;

/* An axis with edges has none. */
categories categories_of(const hist_axis_t *axis);
void free_categories(categories list);

/* ---- json.c ---- */

/* Prints one element of the array of ls --json. */
void print_json(const char *name, value v);

#endif
