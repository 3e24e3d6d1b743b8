/* histkit convert, which is a merge of one file. */
#include "cli/merge.h"

enum { NAME_BYTES = 8192 /* more than any name in a file */ };

static int compare_to_prefix(const void *prefix, const void *name) {
    return strncmp(prefix, *(char *const *)name, strlen(prefix));
}

/* Whether the name is chosen, or holds one that is. From ROOT to ROOT a list or a TEfficiency is
 * one object, so it is copied for any of its parts. */
static bool leads_to_chosen(strings chosen, const char *name) {
    char directory[NAME_BYTES];
    snprintf(directory, sizeof directory, "%s/", name);
    return bsearch(&name, chosen.items, chosen.n, sizeof name, compare_names) ||
           bsearch(directory, chosen.items, chosen.n, sizeof name, compare_to_prefix);
}

/* A merge from ROOT to ROOT calls a histogram "dE%2Fdx" that was selected as "dE/dx". */
static bool is_wanted(void *context, const char *name) {
    const merge_request *request = context;
    char plain[NAME_BYTES];
    snprintf(plain, sizeof plain, "%s", name);
    char *last_part = strrchr(plain, '/');
    for (char *c = last_part ? last_part : plain; (c = strstr(c, "%2F")); *c++ = '/')
        memmove(c, c + 2, strlen(c + 2) + 1);
    return leads_to_chosen(request->chosen, name) || leads_to_chosen(request->chosen, plain);
}

static int convert_chosen(merge_request *request, const char *output, strings patterns) {
    for (size_t i = 0; i < patterns.n; i++)
        if (strchr(patterns.items[i], ';'))
            misuse("only the latest cycle can be copied: for a \";\" in a name, write \"?\"");
    hist_file_t *file = open_to_read(request->inputs.items[0]);
    if (!file)
        return EXIT_FAILURE;
    const char *const *names = NULL;
    hist_status status = hist_file_select(file, (const char *const *)patterns.items, patterns.n,
                                          &names, &request->chosen.n);
    request->chosen.items = (char **)names;
    request->options.wanted = is_wanted;
    int exit_status = status ? failure() : merge(request, output);
    hist_file_free(file);
    return exit_status;
}

static int run_convert(int argc, char **argv) {
    static const struct option OPTIONS[] = {{"help", no_argument, NULL, 'h'},
                                            {"overwrite", no_argument, NULL, 'f'},
                                            {"format", required_argument, NULL, FORMAT},
                                            {0}};
    merge_request request = {.options.flags = HIST_ONLY_HISTOGRAMS | HIST_ALLOW_REPEATS};
    for (int option; (option = next_option(argc, argv, ":hf", OPTIONS)) != -1;)
        take_merge_option(&request, option);
    expect_arguments(argc, 2, INT_MAX);
    request.inputs = (strings){argv + optind, 1};
    const char *output = argv[optind + 1];
    strings patterns = {argv + optind + 2, (size_t)(argc - optind - 2)};
    return patterns.n ? convert_chosen(&request, output, patterns) : merge(&request, output);
}

const command CONVERT = {
    "convert", "[OPTION...] IN OUT [PATTERN...]",
    "Copies a file's histograms and numbers into any format",
    "It leaves out, and lists, all else. OUT appears whole or not at all.\n" ABOUT_PATTERNS "\n"
    "  -f, --overwrite  replace OUT if it exists\n"
    "      --format F   " ABOUT_FORMAT,
    run_convert};
