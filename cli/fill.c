/* histkit fill. */

#include "cli/cli.h"

enum { AXIS = FIRST_LONG_OPTION, WEIGHT, TITLE, CLAMP, EXACT, PART, GPU, THREADS, FORMAT };

typedef struct request {
    char *axes[HIST_MAX_AXES]; /* COLUMN:BINS, until make_axis cuts each at its colon */
    const char *title;
    unsigned histogram_flags, format, write_flags;
    hist_events events;
    hist_fill_options options;
} request;

static size_t count_of(const char *text, char separator) {
    size_t n = 0;
    for (; *text; text++)
        n += *text == separator;
    return n;
}

static hist_axis_t *parse_edges(char *list) {
    size_t n = count_of(list, ',') + 1;
    double *edges = needed(calloc(n, sizeof *edges));
    for (size_t i = 0; i < n; i++)
        edges[i] = parse_real(strsep(&list, ","), "an edge");
    hist_axis_t *axis = hist_axis_variable(edges, n);
    free(edges);
    return axis;
}

static hist_axis_t *parse_range(char *range) {
    size_t nbins = parse_count(strsep(&range, ":"), "the number of bins");
    double lo = parse_real(strsep(&range, ":"), "the lower limit");
    return hist_axis_regular(nbins, lo, parse_real(range, "the upper limit"));
}

/* Cuts `text` at its first colon, which leaves the column's path there. */
static hist_axis_t *make_axis(char *text) {
    size_t colons = count_of(text, ':');
    if (colons != 1 && colons != 3)
        misuse("an axis is COLUMN:NBINS:LO:HI or COLUMN:EDGE,EDGE,..., not \"%s\"", text);
    char *bins = text;
    strsep(&bins, ":");
    hist_axis_t *axis = colons == 1 ? parse_edges(bins) : parse_range(bins);
    if (!axis)
        misuse("the axis of %s: %s", text, hist_last_error());
    return axis;
}

/* An axis is named after the last part of its column's path, unless another has that name. */
static hist_t *make_histogram(request *r) {
    size_t n = r->events.n_coords;
    hist_axis_t *axes[HIST_MAX_AXES];
    for (size_t a = 0; a < n; a++)
        axes[a] = make_axis(r->axes[a]);
    hist_t *h = hist_new_nd(axes, n, r->histogram_flags);
    hist_status status = h ? hist_set_title(h, r->title) : hist_last_status();
    for (size_t a = 0; a < n; a++) {
        hist_axis_free(axes[a]);
        if (!status && hist_rename_axis(h, a, basename(r->axes[a]), NULL) == HIST_ERROR_MEMORY)
            status = HIST_ERROR_MEMORY;
    }
    if (!status)
        return h;
    hist_free(h);
    return NULL;
}

static void parse_part(char *text, hist_events *events) {
    if (count_of(text, '/') != 1)
        misuse("a part is K/N, such as 0/10, not \"%s\"", text);
    events->part = parse_count(strsep(&text, "/"), "the part");
    events->n_parts = parse_count(text, "the number of parts");
    if (events->n_parts == 0)
        misuse("the number of parts must be at least 1");
    if (events->part >= events->n_parts)
        misuse("there is no part %zu of %zu: parts count from 0", events->part, events->n_parts);
}

static void take_option(request *r, int option) {
    if (option == AXIS && r->events.n_coords == HIST_MAX_AXES)
        misuse("a histogram has at most %d axes", HIST_MAX_AXES);
    if (option == WEIGHT && r->events.weight)
        misuse("there can be only one --weight");
    if (option == AXIS)
        r->axes[r->events.n_coords++] = optarg;
    else if (option == WEIGHT)
        r->events.weight = optarg;
    else if (option == TITLE)
        r->title = optarg;
    else if (option == CLAMP)
        r->histogram_flags |= HIST_CLAMP;
    else if (option == EXACT)
        r->histogram_flags |= HIST_EXACT;
    else if (option == PART)
        parse_part(optarg, &r->events);
    else if (option == GPU)
        r->options.device = HIST_GPU;
    else if (option == THREADS)
        r->options.threads = parse_count(optarg, "the number of threads");
    else if (option == FORMAT)
        r->format = parse_format(optarg);
    else
        r->write_flags |= HIST_OVERWRITE;
}

static hist_status save(const hist_t *h, const char *path, const char *name, const request *r,
                        bool commit) {
    name_in_crashes(path);
    hist_file_t *file = hist_file_open(path, HIST_FILE_ADD | r->format);
    bool saved = file && !hist_file_write(file, h, name, r->write_flags) &&
                 !(commit && hist_file_commit(file));
    hist_file_free(file);
    return saved ? HIST_OK : hist_last_status();
}

/* Saves a tiny histogram without committing it, so that a name that is taken, or an output that
 * cannot be written, is found before a long fill. */
static hist_status try_saving(const char *path, const char *name, const request *r) {
    hist_t *tiny = hist_new((const double[]){0, 1}, 2);
    hist_status status = tiny ? save(tiny, path, name, r, false) : hist_last_status();
    hist_free(tiny);
    return status;
}

static hist_status fill(hist_t *h, const char *path, const request *r) {
    name_in_crashes(path);
    return hist_fill_file(h, path, &r->events, &r->options);
}

static int run_fill(int argc, char **argv) {
    static const struct option OPTIONS[] = {{"axis", required_argument, NULL, AXIS},
                                            {"weight", required_argument, NULL, WEIGHT},
                                            {"title", required_argument, NULL, TITLE},
                                            {"clamp", no_argument, NULL, CLAMP},
                                            {"exact", no_argument, NULL, EXACT},
                                            {"part", required_argument, NULL, PART},
                                            {"gpu", no_argument, NULL, GPU},
                                            {"threads", required_argument, NULL, THREADS},
                                            {"format", required_argument, NULL, FORMAT},
                                            {"overwrite", no_argument, NULL, 'f'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    request r = {.title = "", .events.size = sizeof r.events, .options.size = sizeof r.options};
    r.events.coords = (const char *const *)r.axes;
    for (int option; (option = next_option(argc, argv, ":hf", OPTIONS)) != -1;)
        take_option(&r, option);
    expect_arguments(argc, 3, 3);
    if (r.events.n_coords == 0)
        misuse("give at least one --axis");
    hist_t *h = make_histogram(&r);
    const char *input = argv[optind], *output = argv[optind + 1], *name = argv[optind + 2];
    bool done = h && !try_saving(output, name, &r) && !fill(h, input, &r) &&
                !save(h, output, name, &r, true);
    hist_free(h);
    return done ? EXIT_SUCCESS : failure();
}

const command FILL = {
    "fill", "--axis AXIS... [OPTION...] IN OUT NAME",
    "Fills a histogram from columns of an HDF5 event file",
    "It reads the events of IN, and adds the histogram NAME to the file OUT.\n"
    "A COLUMN is a path such as events/mass: to a dataset, or to a column of a compound\n"
    "dataset or of a pandas table.\n\n"
    "      --axis COLUMN:NBINS:LO:HI    an axis of equal bins; give one --axis for each axis\n"
    "      --axis COLUMN:EDGE,EDGE,...  an axis with these edges\n"
    "      --weight COLUMN              the weight of each entry\n"
    "      --title TEXT                 the histogram's title\n"
    "      --clamp                      entries outside an axis go to its first or last bin\n"
    "      --exact                      exact sums: the same bits however the work is split\n"
    "      --part K/N                   only part K, from 0, of N equal runs of rows\n"
    "      --gpu                        fill on the GPU; an error if there is none\n"
    "      --threads N                  use at most N CPU threads\n"
    "  -f, --overwrite                  replace NAME if OUT has it\n"
    "      --format F                   " ABOUT_FORMAT,
    run_fill};
