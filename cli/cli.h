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

extern const command MERGE, HADD, CONVERT, FILL, LS, SHOW, DIFF;
extern const command *running;

/* The exit status of a failure. diff keeps 1 for a difference. */
static inline int failure_status(void) {
    return running == &DIFF ? EXIT_TROUBLE : EXIT_FAILURE;
}

/* That of a mistake in the arguments. ROOT's hadd has only one for all failures. */
static inline int misuse_status(void) {
    return running == &HADD ? EXIT_FAILURE : EXIT_USAGE;
}

/* ---- Histograms and numbers in files ---- */

typedef struct value {
    hist_t *h; /* NULL for a number; the caller frees it */
    hist_number number;
} value;

/* These two note a failure. The first gives NULL for it, and the second false. */
hist_file_t *open_to_read(const char *path);
bool read_value(hist_file_t *file, const char *name, value *v);

#define ABOUT_PATTERNS                                                                             \
    "A PATTERN is a name or a directory in the file, and may have *, ? and [...] within its\n"     \
    "parts, or ** for any directories. Quote it for the shell. With none, all are taken.\n"

/* The shortest text that reads back as the number. */
typedef struct digits {
    char text[32];
} digits;
digits digits_of(hist_number number);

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
void print_json(const char *name, value v);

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
/* Bytes, from a text such as "1.5G" or "512MiB". */
size_t parse_size(const char *text, const char *what);
/* The flag of a format. */
unsigned parse_format(const char *text);

typedef struct paths {
    char **items;
    size_t n;
} paths;

/* Adds the lines of a text file, trimmed, less the blank ones and those that start with "#". */
void add_lines(paths *list, const char *file);
/* The arguments, with each @FILE replaced by the paths that it lists. */
paths expand_lists(char *const *arguments, int n);
void free_paths(paths list);

/* ---- What merge, hadd and convert share ---- */

typedef struct merge_request {
    hist_merge_options options;
    unsigned format;
    bool quiet;
    /* Chooses the objects by `names`, which are sorted, or is NULL for all. */
    bool (*wanted)(paths names, const char *name);
    paths names;
} merge_request;

enum { FORMAT = 256, TOLERANCE, ALLOW_REPEATS, ONLY_HISTOGRAMS, MEMORY, N_MERGE_OPTIONS };
/* clang-format off */
#define MERGE_OPTIONS                                                                              \
    {"help", no_argument, NULL, 'h'},                                                              \
    {"allow-repeats", no_argument, NULL, ALLOW_REPEATS},                                           \
    {"only-histograms", no_argument, NULL, ONLY_HISTOGRAMS},                                       \
    {"memory", required_argument, NULL, MEMORY},                                                   \
    {"tolerance", required_argument, NULL, TOLERANCE},                                             \
    {"format", required_argument, NULL, FORMAT}
/* clang-format on */
/* Takes one of those, or -f, -j or -k as merge has them. */
void take_merge_option(merge_request *request, int option);
/* The first of the sorted names that does not sort before this one, or "". */
const char *name_from(paths names, const char *name);
/* Merges the files that the arguments after the first name into that one. */
int merge_arguments(merge_request *request, int argc, char **argv);

#endif
