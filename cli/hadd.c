/* histkit hadd: the merge, with the arguments and the exit status of ROOT's hadd. */
#include <strings.h>
#include <unistd.h>

#include "cli/merge.h"

enum { LIST_TYPE = MEMORY + 1, IGNORED };

static bool is_count(const char *text) {
    return text && *text && !text[strspn(text, "0123456789")];
}

/* The value of -j or -v: attached, as in -j4 or -j=4, or the next argument, or left out. */
static size_t optional_count(char **argv, size_t otherwise) {
    if (optarg)
        return parse_count(optarg + (*optarg == '='), "the value of -j or -v");
    return is_count(argv[optind]) ? parse_count(argv[optind++], "the value of -j or -v")
                                  : otherwise;
}

static size_t parse_jobs(char **argv) {
    size_t jobs = optional_count(argv, 0), cores = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    return jobs ? jobs : cores < MOST_JOBS ? cores : MOST_JOBS;
}

/* What follows -f: "k" or "f" for the first input's setting, or 100 * algorithm + level. A level
 * alone means zlib. */
static int parse_compression(const char *text) {
    const char *number = text + strspn(text, "kf");
    if (!*number)
        return HIST_AS_FIRST_INPUT;
    long setting = is_count(number) ? strtol(number, NULL, 10) : -1;
    if (setting < 0 || setting > 509 || setting % 100 > 9 || strchr(text, 'f'))
        misuse("-f%s is not a compression setting, such as -f101, -f505 or -ff", text);
    return setting % 100 == 0 ? HIST_UNCOMPRESSED : (int)(setting < 100 ? 100 + setting : setting);
}

/* A name in hadd's list stands for that object or directory, at any depth. */
static bool is_listed(void *context, const char *name) {
    strings list = ((const merge_request *)context)->chosen;
    char *copy = needed(strdup(name));
    bool listed = false;
    for (char *rest = copy, *part; list.n && !listed && (part = strsep(&rest, "/"));)
        listed = bsearch(&part, list.items, list.n, sizeof part, compare_names);
    free(copy);
    return listed;
}

static bool is_not_listed(void *context, const char *name) {
    return !is_listed(context, name);
}

static void read_list(merge_request *request, const char *file, const char *type) {
    if (!file || !type)
        misuse("-L and -Ltype must be given together");
    if (strcmp(type, "OnlyListed") != 0 && strcmp(type, "SkipListed") != 0)
        misuse("-Ltype must be OnlyListed or SkipListed, not \"%s\"", type);
    request->options.wanted = *type == 'O' ? is_listed : is_not_listed;
    strings *names = &request->chosen;
    add_lines(names, file);
    for (size_t i = 0; i < names->n; i++)
        if (strchr(names->items[i], '/'))
            misuse("the list %s has \"%s\", but a name there cannot have a \"/\"", file,
                   names->items[i]);
    if (names->n)
        qsort(names->items, names->n, sizeof *names->items, compare_names);
    else if (*type == 'O')
        misuse("the list %s names nothing to merge", file);
}

static bool is_named_as_hdf5(const char *path) {
    const char *suffix = path ? strrchr(path, '.') : NULL;
    return suffix && (strcasecmp(suffix, ".h5") == 0 || strcasecmp(suffix, ".hdf5") == 0);
}

static int run_hadd(int argc, char **argv) {
    static const struct option OPTIONS[] = {
        MERGE_OPTIONS,
        {"Ltype", required_argument, NULL, LIST_TYPE},
        {"dbg", no_argument, NULL, IGNORED},
        {"cachesize", required_argument, NULL, IGNORED},
        {"experimental-io-features", required_argument, NULL, IGNORED},
        {0}};
    merge_request request = {0};
    hist_merge_options *options = &request.options;
    const char *list = NULL, *list_type = NULL;
    for (int option; (option = next_option(argc, argv, ":haf::kTj::v::L:On:d:", OPTIONS)) != -1;) {
        if (option == 'f' && optarg)
            options->compression = parse_compression(optarg);
        if (option == 'a')
            options->flags |= HIST_APPEND;
        else if (option == 'T')
            options->flags |= HIST_NO_TREES;
        else if (option == 'j')
            options->jobs = parse_jobs(argv);
        else if (option == 'v')
            request.quiet = optional_count(argv, 99) == 0;
        else if (option == 'L')
            list = optarg + (*optarg == '=');
        else if (option == LIST_TYPE)
            list_type = optarg;
        else if (option != IGNORED && option != 'O' && option != 'n' && option != 'd')
            take_merge_option(&request, option);
    }
    if (list || list_type)
        read_list(&request, list, list_type);
    request.format = is_named_as_hdf5(argv[optind]) ? 0 : HIST_ROOT;
    int status = merge_arguments(&request, argc, argv);
    free_strings(request.chosen);
    return status;
}

const command HADD = {
    "hadd", "[OPTION...] TARGET SOURCE...", "Merges as ROOT's hadd does, with its arguments",
    "A SOURCE of the form @LIST stands for the paths in that text file, one on each line.\n"
    "TARGET is a ROOT file unless it ends in .h5 or .hdf5, and appears whole or not at all.\n\n"
    "  -f                     replace TARGET if it exists\n"
    "  -fNNN                  also compress it: 0, or 1xx zlib, 2xx LZMA, 4xx LZ4, 5xx ZSTD\n"
    "  -ff, -fk               also compress it as the first source is\n"
    "  -a                     add to what TARGET holds\n"
    "  -j [N]                 work with N processes, or one for each core\n"
    "  -k                     leave out, and list, sources that cannot be read\n"
    "  -T                     leave out, and list, trees\n"
    "  -L FILE -Ltype OnlyListed|SkipListed\n"
    "                         merge only, or all but, the objects and directories in FILE\n"
    "  -v 0                   print only errors and skipped sources\n" ABOUT_MERGE_OPTIONS "\n"
    "-n, -d, -O, -dbg, -cachesize and -experimental-io-features are accepted and ignored.\n",
    run_hadd};
