/* histkit merge, and histkit convert, which is a merge of one file. */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

/* With the output forgotten, as in "merge job*.h5", -f would replace the first job. */
static const char HINT[] = ", but the first argument is the output: if this file is an input, "
                           "put a new name before it";

typedef struct merging {
    const merge_request *request;
    paths inputs;
    size_t skipped;
    bool shows_progress;
} merging;

static void clear_line(const merging *m) {
    if (m->shows_progress)
        fputs("\r\033[K", stderr);
}

static bool report(void *context, hist_merge_event event, size_t input, const char *text) {
    merging *m = context;
    if (event == HIST_SKIPPED) {
        m->skipped++;
        clear_line(m);
        note("skipped %s", text);
    } else if (event == HIST_LEFT_OUT && !m->request->quiet) {
        clear_line(m);
        note("left out %s, which cannot be merged (first seen in %s)", text,
             m->inputs.items[input]);
    }
    return true;
}

static void show_progress(void *context, size_t pass, size_t inputs) {
    const merging *m = context;
    clear_line(m);
    if (pass > 1)
        fprintf(stderr, "pass %zu: ", pass);
    fprintf(stderr, "%s %zu of %zu files", pass ? "read" : "listed", inputs, m->inputs.n);
    fflush(stderr);
}

static bool is_wanted(void *context, const char *name) {
    const merge_request *request = ((const merging *)context)->request;
    return request->wanted(request->names, name);
}

static int merge(const merge_request *request, const char *output, paths inputs) {
    merging m = {request, inputs, .shows_progress = isatty(STDERR_FILENO) && !request->quiet};
    hist_merge_options options = request->options;
    options.size = sizeof options;
    options.flags |= HIST_ISOLATE | request->format;
    options.context = &m;
    options.report = report;
    options.progress = m.shows_progress ? show_progress : NULL;
    options.wanted = request->wanted ? is_wanted : NULL;
    name_in_crashes(output);
    hist_status status =
        hist_merge_files(output, (const char *const *)inputs.items, inputs.n, &options);
    clear_line(&m);
    if (status == HIST_ERROR_EXISTS && !(options.flags & (HIST_OVERWRITE | HIST_APPEND)))
        note("%s; -f replaces it%s", hist_last_error(), running == &CONVERT ? "" : HINT);
    else if (status)
        failure();
    else if (m.skipped)
        note("merged %zu of %zu files; %zu skipped", inputs.n - m.skipped, inputs.n, m.skipped);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}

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
    if (option == 'j' && options->jobs == 0)
        misuse("the number of jobs must be at least 1");
    if (!(options->tolerance >= 0 && options->tolerance < 0.5))
        misuse("the tolerance is a fraction of a bin, from 0 to below 0.5, not %g",
               options->tolerance);
}

int merge_arguments(merge_request *request, int argc, char **argv) {
    expect_arguments(argc, 2, INT_MAX);
    if (*argv[optind] == '@')
        misuse("the output comes first, and cannot be the list %s", argv[optind]);
    paths inputs = expand_lists(argv + optind + 1, argc - optind - 1);
    int status = merge(request, argv[optind], inputs);
    free_paths(inputs);
    return status;
}

static merge_request read_options(int argc, char **argv) {
    static const struct option OPTIONS[] = {MERGE_OPTIONS,
                                            {"overwrite", no_argument, NULL, 'f'},
                                            {"jobs", required_argument, NULL, 'j'},
                                            {"skip-bad", no_argument, NULL, 'k'},
                                            {0}};
    merge_request request = {0};
    for (int option; (option = next_option(argc, argv, ":hfj:k", OPTIONS)) != -1;)
        take_merge_option(&request, option);
    return request;
}

static int run_merge(int argc, char **argv) {
    merge_request request = read_options(argc, argv);
    return merge_arguments(&request, argc, argv);
}

/* ---- convert ---- */

const char *name_from(paths names, const char *name) {
    size_t low = 0;
    for (size_t high = names.n, middle; low < high;) {
        middle = low + (high - low) / 2;
        if (strcmp(names.items[middle], name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < names.n ? names.items[low] : "";
}

/* From ROOT to ROOT a list or a TEfficiency is one object, so it is copied for any of its parts. */
static bool leads_to_selected(paths names, const char *name) {
    char directory[8192];
    int length = snprintf(directory, sizeof directory, "%s/", name);
    return strcmp(name_from(names, name), name) == 0 ||
           strncmp(name_from(names, directory), directory, (size_t)length) == 0;
}

static int convert_selected(merge_request *request, hist_file_t *file, char **arguments, size_t n) {
    const char *const *names;
    for (size_t i = 2; i < n; i++)
        if (strchr(arguments[i], ';'))
            misuse("only the latest cycle can be copied: for a \";\" in a name, write \"?\"");
    if (hist_file_select(file, (const char *const *)arguments + 2, n - 2, &names,
                         &request->names.n))
        return failure();
    request->names.items = (char **)names;
    request->wanted = leads_to_selected;
    return merge(request, arguments[1], (paths){arguments, 1});
}

static int run_convert(int argc, char **argv) {
    merge_request request = read_options(argc, argv);
    request.options.flags |= HIST_ONLY_HISTOGRAMS | HIST_ALLOW_REPEATS;
    expect_arguments(argc, 2, INT_MAX);
    char **arguments = argv + optind;
    if (argc - optind == 2)
        return merge(&request, arguments[1], (paths){arguments, 1});
    hist_file_t *file = open_to_read(arguments[0]);
    int status =
        file ? convert_selected(&request, file, arguments, (size_t)(argc - optind)) : EXIT_FAILURE;
    hist_file_free(file);
    return status;
}

const command MERGE = {
    "merge", "[OPTION...] OUT IN...", "Adds up the histograms and numbers of many files",
    "An IN of the form @LIST stands for the paths in that text file, one on each line.\n"
    "OUT appears whole or not at all.\n\n"
    "  -f, --overwrite        replace OUT if it exists\n"
    "  -j, --jobs N           work with N processes; the result is the same\n"
    "  -k, --skip-bad         leave out, and list, inputs that cannot be read\n"
    "      --only-histograms  leave out datasets, trees and all else that cannot be merged\n"
    "      --allow-repeats    accept the same file twice, or OUT as an input\n"
    "      --memory SIZE      make a larger sum in passes; the default is 1.5GB\n"
    "      --tolerance T      accept edges that differ by up to T times a bin, such as 1e-9\n"
    "      --format F         of OUT: fhist, uhi or root; by default root for *.root\n",
    run_merge};

const command CONVERT = {
    "convert", "[OPTION...] IN OUT [PATTERN...]",
    "Copies a file's histograms and numbers, or some of them, into any format",
    ABOUT_PATTERNS "\n"
                   "      --format F   of OUT: fhist, uhi or root; by default root for *.root\n"
                   "  -f, --overwrite  replace OUT if it exists\n\n"
                   "It takes the other options of merge too.\n",
    run_convert};
