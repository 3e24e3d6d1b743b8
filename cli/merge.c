/* histkit merge, and histkit convert, which is a merge of one file. */
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"

enum { FORMAT = 256, TOLERANCE, ALLOW_REPEATS };

/* With the output forgotten, as in "merge job*.h5", -f would replace the first job. */
static const char HINT[] = ", but the first argument is the output: if this file is an input, "
                           "put a new name before it";

typedef struct progress {
    paths inputs;
    size_t skipped;
    bool on_terminal;
} progress;

static void clear_line(const progress *p) {
    if (p->on_terminal)
        fputs("\r\033[K", stderr);
}

static bool report(void *context, hist_merge_event event, size_t input, const char *text) {
    progress *p = context;
    clear_line(p);
    if (event == HIST_SKIPPED) {
        p->skipped++;
        note("skipped %s", text);
    } else if (event == HIST_LEFT_OUT) {
        note("left out %s, which is not a histogram (first seen in %s)", text,
             p->inputs.items[input]);
    }
    if (p->on_terminal)
        fprintf(stderr, "%zu of %zu files", input + 1, p->inputs.n);
    fflush(stderr);
    return true;
}

static void warn(void *context, size_t input, const char *text) {
    (void)input;
    clear_line(context);
    note("warning: %s", text);
}

static int merge(const char *output, paths inputs, hist_merge_options options) {
    progress p = {.inputs = inputs, .on_terminal = isatty(STDERR_FILENO)};
    options.size = sizeof options;
    options.report = report;
    options.context = &p;
    options.warn = warn;
    options.flags |= HIST_ISOLATE;
    name_in_crashes(output);
    hist_status status =
        hist_merge_files(output, (const char *const *)inputs.items, inputs.n, &options);
    clear_line(&p);
    if (status == HIST_ERROR_EXISTS)
        note("%s; -f replaces it%s", hist_last_error(), running == &MERGE ? HINT : "");
    else if (status)
        failure();
    else if (p.skipped)
        note("merged %zu of %zu files; %zu skipped", inputs.n - p.skipped, inputs.n, p.skipped);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_merge(int argc, char **argv) {
    static const struct option OPTIONS[] = {{"help", no_argument, NULL, 'h'},
                                            {"overwrite", no_argument, NULL, 'f'},
                                            {"jobs", required_argument, NULL, 'j'},
                                            {"skip-bad", no_argument, NULL, 'k'},
                                            {"allow-repeats", no_argument, NULL, ALLOW_REPEATS},
                                            {"tolerance", required_argument, NULL, TOLERANCE},
                                            {"format", required_argument, NULL, FORMAT},
                                            {0}};
    hist_merge_options options = {.jobs = 1};
    for (int option; (option = next_option(argc, argv, ":hfj:k", OPTIONS)) != -1;) {
        if (option == 'f')
            options.flags |= HIST_OVERWRITE;
        else if (option == 'j')
            options.jobs = parse_count(optarg, "the number of jobs");
        else if (option == 'k')
            options.flags |= HIST_SKIP_BAD;
        else if (option == ALLOW_REPEATS)
            options.flags |= HIST_ALLOW_REPEATS;
        else if (option == TOLERANCE)
            options.tolerance = parse_real(optarg, "the tolerance");
        else
            options.flags = (options.flags & ~HIST_UHI) | parse_format(optarg);
    }
    if (options.jobs == 0)
        misuse("the number of jobs must be at least 1");
    if (!(options.tolerance >= 0 && options.tolerance < 0.5))
        misuse("the tolerance is a fraction of a bin, from 0 to below 0.5, not %g",
               options.tolerance);
    expect_arguments(argc, 2, INT_MAX);
    if (*argv[optind] == '@')
        misuse("the output comes first, and cannot be the list %s", argv[optind]);
    paths inputs = expand_lists(argv + optind + 1, argc - optind - 1);
    int status = merge(argv[optind], inputs, options);
    free_paths(inputs);
    return status;
}

static int run_convert(int argc, char **argv) {
    static const struct option OPTIONS[] = {{"help", no_argument, NULL, 'h'},
                                            {"overwrite", no_argument, NULL, 'f'},
                                            {"format", required_argument, NULL, FORMAT},
                                            {0}};
    const char *format = NULL;
    unsigned flags = 0;
    for (int option; (option = next_option(argc, argv, ":hf", OPTIONS)) != -1;) {
        if (option == 'f')
            flags = HIST_OVERWRITE | HIST_ALLOW_REPEATS;
        else
            format = optarg;
    }
    expect_arguments(argc, 2, 2);
    if (!format)
        misuse("give the layout to write: --format fhist or --format uhi");
    return merge(argv[optind + 1], (paths){&argv[optind], 1},
                 (hist_merge_options){.flags = flags | parse_format(format)});
}

const command MERGE = {
    "merge", "[OPTION...] OUT IN...", "Adds up the histograms of many files, name by name",
    "An IN of the form @LIST stands for the paths in that text file, one on each line.\n"
    "OUT appears whole or not at all.\n\n"
    "  -f, --overwrite      replace OUT if it exists\n"
    "  -j, --jobs N         read with N processes; the result is the same\n"
    "  -k, --skip-bad       leave out, and list, inputs that cannot be read or do not match\n"
    "      --allow-repeats  accept the same file twice, or OUT as an input\n"
    "      --tolerance T    accept edges that differ by up to T times a bin, such as 1e-9\n"
    "      --format F       the layout of OUT: fhist (the default) or uhi\n",
    run_merge};

const command CONVERT = {"convert", "--format F [-f] IN OUT",
                         "Copies a file's histograms into the other layout",
                         "      --format F   the layout of OUT: fhist or uhi\n"
                         "  -f, --overwrite  replace OUT if it exists\n",
                         run_convert};
