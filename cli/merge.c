/* histkit merge. */
#include "cli/merge.h"

#include <unistd.h>

/* With the output forgotten, as in "merge job*.h5", -f would replace the first job. */
static const char HINT[] = ", but the first argument is the output: if this file is an input, "
                           "put a new name before it";

static void clear_progress(const merge_request *request) {
    if (request->options.progress)
        fputs("\r\033[K", stderr);
}

static void show_progress(void *context, size_t pass, size_t inputs) {
    const merge_request *request = context;
    clear_progress(request);
    if (pass > 1)
        fprintf(stderr, "pass %zu: ", pass);
    fprintf(stderr, "%s %zu of %zu files", pass ? "read" : "listed", inputs, request->inputs.n);
    fflush(stderr);
}

static bool report(void *context, hist_merge_event event, size_t input, const char *text) {
    merge_request *request = context;
    if (event == HIST_MERGED || (event == HIST_LEFT_OUT && request->quiet))
        return true;
    clear_progress(request);
    request->skipped += event == HIST_SKIPPED;
    if (event == HIST_SKIPPED)
        note("skipped %s", text);
    else if (running == &CONVERT)
        note("left out %s, which cannot be converted", text);
    else
        note("left out %s, which cannot be merged (first seen in %s)", text,
             request->inputs.items[input]);
    return true;
}

int merge(merge_request *request, const char *output) {
    hist_merge_options *options = &request->options;
    options->size = sizeof *options;
    options->flags |= HIST_ISOLATE | request->format;
    options->context = request;
    options->report = report;
    options->progress = isatty(STDERR_FILENO) && !request->quiet ? show_progress : NULL;
    name_in_crashes(output);
    size_t n = request->inputs.n;
    hist_status status =
        hist_merge_files(output, (const char *const *)request->inputs.items, n, options);
    clear_progress(request);
    /* Two names that clash inside the output give this status too. */
    if (status == HIST_ERROR_EXISTS && !(options->flags & (HIST_OVERWRITE | HIST_APPEND)) &&
        access(output, F_OK) == 0)
        note("%s; -f replaces it%s", hist_last_error(), running == &CONVERT ? "" : HINT);
    else if (status)
        failure();
    else if (request->skipped)
        note("merged %zu of %zu files; %zu skipped", n - request->skipped, n, request->skipped);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}

int merge_arguments(merge_request *request, int argc, char **argv) {
    expect_arguments(argc, 2, INT_MAX);
    if (*argv[optind] == '@')
        misuse("the output comes first, and cannot be the list %s", argv[optind]);
    request->inputs = expand_lists(argv + optind + 1, argc - optind - 1);
    int status = merge(request, argv[optind]);
    free_strings(request->inputs);
    return status;
}

int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The library checks these ranges too, but here a bad value gets the exit status of misuse. */
void take_merge_option(merge_request *request, int option) {
    hist_merge_options *options = &request->options;
    if (option == 'f')
        options->flags |= HIST_OVERWRITE;
    else if (option == 'k')
        options->flags |= HIST_SKIP_BAD;
    else if (option == ALLOW_REPEATS)
        options->flags |= HIST_ALLOW_REPEATS;
    else if (option == ONLY_HISTOGRAMS)
        options->flags |= HIST_ONLY_HISTOGRAMS;
    else if (option == MEMORY)
        options->memory = parse_size(optarg, "the memory");
    else if (option == TOLERANCE)
        options->tolerance = parse_real(optarg, "the tolerance");
    else if (option == FORMAT)
        request->format = parse_format(optarg);
    else
        options->jobs = parse_count(optarg, "the number of jobs");
    if (option == 'j' && (options->jobs < 1 || options->jobs > MOST_JOBS))
        misuse("the number of jobs must be at least 1 and at most %d, not %s", MOST_JOBS, optarg);
    if (!(options->tolerance >= 0 && options->tolerance < 0.5))
        misuse("the tolerance is a fraction of a bin, from 0 to below 0.5, not %s", optarg);
}

static int run_merge(int argc, char **argv) {
    static const struct option OPTIONS[] = {MERGE_OPTIONS,
                                            {"overwrite", no_argument, NULL, 'f'},
                                            {"jobs", required_argument, NULL, 'j'},
                                            {"skip-bad", no_argument, NULL, 'k'},
                                            {"format", required_argument, NULL, FORMAT},
                                            {0}};
    merge_request request = {0};
    for (int option; (option = next_option(argc, argv, ":hfj:k", OPTIONS)) != -1;)
        take_merge_option(&request, option);
    return merge_arguments(&request, argc, argv);
}

const command MERGE = {
    "merge", "[OPTION...] OUT IN...", "Adds up the histograms and numbers of many files",
    "An IN of the form @LIST stands for the paths in that text file, one on each line.\n"
    "OUT appears whole or not at all.\n\n"
    "  -f, --overwrite        replace OUT if it exists\n"
    "      --format F         " ABOUT_FORMAT
    "  -j, --jobs N           work with N processes; the result is the same\n"
    "  -k, --skip-bad         leave out, and list, inputs that cannot be read\n"
    "" ABOUT_MERGE_OPTIONS,
    run_merge};
