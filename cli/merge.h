/* What the commands merge, hadd and convert share. */
#ifndef CLI_MERGE_H
#define CLI_MERGE_H

#include "cli/cli.h"

enum { MOST_JOBS = 1024 /* that hist_merge_files takes */ };

typedef struct merge_request {
    hist_merge_options options; /* its callbacks get this request as their context */
    unsigned format;
    bool quiet;
    strings chosen; /* sorted names, for options.wanted */
    strings inputs;
    size_t skipped; /* inputs, so far */
} merge_request;

/* The long options of both merge and hadd. */
enum { FORMAT = FIRST_LONG_OPTION, TOLERANCE, ALLOW_REPEATS, ONLY_HISTOGRAMS, MEMORY };
/* clang-format off */
#define MERGE_OPTIONS                                                                              \
    {"help", no_argument, NULL, 'h'},                                                              \
    {"only-histograms", no_argument, NULL, ONLY_HISTOGRAMS},                                       \
    {"allow-repeats", no_argument, NULL, ALLOW_REPEATS},                                           \
    {"memory", required_argument, NULL, MEMORY},                                                   \
    {"tolerance", required_argument, NULL, TOLERANCE}
/* clang-format on */
#define ABOUT_MERGE_OPTIONS                                                                        \
    "      --only-histograms  leave out, and list, what cannot be merged: trees, datasets\n"       \
    "      --allow-repeats    accept the same file twice, or the output as an input\n"             \
    "      --memory SIZE      make a larger sum in passes; the default is 1.5GB\n"                 \
    "      --tolerance T      accept edges that differ by up to T times a bin, such as 1e-9\n"

/* Takes one of MERGE_OPTIONS, or FORMAT, 'f', 'j' or 'k'. */
void take_merge_option(merge_request *request, int option);
/* For qsort and bsearch of a request's `chosen`. */
int compare_names(const void *a, const void *b);
/* Merges the request's inputs. Both return the exit status. */
int merge(merge_request *request, const char *output);
/* Takes the output and the inputs from the arguments after the options. */
int merge_arguments(merge_request *request, int argc, char **argv);

#endif
