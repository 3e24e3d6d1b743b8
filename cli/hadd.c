/* histkit hadd: the merge, with the arguments and the exit status of ROOT's hadd. */
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/cli.h"

enum { LIST_TYPE = N_MERGE_OPTIONS, TUNING, MOST_JOBS = 1024 };

static bool is_count(const char *text) {
    return text && *text && !text[strspn(text, "0123456789")];
}

/* The number of -j or -v, which may be left out. */
static size_t optional_count(char **argv, size_t otherwise) {
    if (optarg)
        return parse_count(optarg + (*optarg == '='), "the value of a flag");
    return is_count(argv[optind]) ? parse_count(argv[optind++], "the value of a flag") : otherwise;
}

static size_t parse_jobs(char **argv) {
    size_t jobs = optional_count(argv, 0), cores = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    return jobs ? jobs : cores < MOST_JOBS ? cores : MOST_JOBS;
}

/* What follows -f: k or f for the first input's setting, or 100 * algorithm + level. */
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
static bool is_listed(paths names, const char *name) {
    char *copy = needed(strdup(name));
    bool listed = false;
    for (char *rest = copy, *part; !listed && (part = strsep(&rest, "/"));)
        listed = strcmp(name_from(names, part), part) == 0;
    free(copy);
    return listed;
}

static bool is_not_listed(paths names, const char *name) {
    return !is_listed(names, name);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void read_list(merge_request *request, const char *file, const char *type) {
    if (!file || !type)
        misuse("-L and -Ltype must be given together");
    if (strcmp(type, "OnlyListed") != 0 && strcmp(type, "SkipListed") != 0)
        misuse("-Ltype must be OnlyListed or SkipListed, not \"%s\"", type);
    request->wanted = *type == 'O' ? is_listed : is_not_listed;
    paths *names = &request->names;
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
        {"dbg", no_argument, NULL, TUNING},
        {"cachesize", required_argument, NULL, TUNING},
        {"experimental-io-features", required_argument, NULL, TUNING},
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
        else if (option != TUNING && option != 'O' && option != 'n' && option != 'd')
            take_merge_option(&request, option);
    }
    if (list || list_type)
        read_list(&request, list, list_type);
    if (!request.format && !is_named_as_hdf5(argv[optind]))
        request.format = HIST_ROOT;
    int status = merge_arguments(&request, argc, argv);
    free_paths(request.names);
    return status;
}

const command HADD = {
    "hadd", "[FLAG...] TARGET SOURCE...", "Merges as ROOT's hadd does, with its arguments",
    "A SOURCE of the form @LIST stands for the paths in that text file, one on each line.\n"
    "TARGET is a ROOT file unless it ends in .h5 or .hdf5, and appears whole or not at all.\n\n"
    "  -f        replace TARGET if it exists\n"
    "  -fNNN     the same, with this compression: 0, or 1xx zlib, 2xx LZMA, 4xx LZ4, 5xx ZSTD\n"
    "  -ff, -fk  the same, with the compression of the first source\n"
    "  -a        add to what TARGET holds\n"
    "  -k        leave out, and list, sources that cannot be read\n"
    "  -T        leave out trees\n"
    "  -j [N]    work with N processes, or one for each core\n"
    "  -v 0      say nothing but errors and skipped sources\n"
    "  -L FILE -Ltype OnlyListed|SkipListed\n"
    "            merge only, or all but, the objects and directories that FILE names\n\n"
    "-n, -d, -O, -dbg, -cachesize and -experimental-io-features are accepted, and change nothing.\n"
    "These are as for merge: --only-histograms --allow-repeats --memory --tolerance --format\n",
    run_hadd};
