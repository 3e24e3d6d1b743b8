/* Reading the command line. */
#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "cli/cli.h"

/* getopt takes any unique prefix of an option, but a script that used one would break as soon as
 * a new option shared it. */
static void refuse_prefix(char **argv, const char *name) {
    const char *typed = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
    if (strncmp(typed + strspn(typed, "-"), name, strlen(name)) != 0)
        misuse("there is no option %s: write --%s in full", typed, name);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options) {
    int which = -1;
    /* ROOT's hadd has long options with one dash. */
    int option =
        (running == &HADD ? getopt_long_only : getopt_long)(argc, argv, letters, options, &which);
    if (which >= 0)
        refuse_prefix(argv, options[which].name);
    if (option == 'h') {
        printf("usage: histkit %s %s\n\n%s.\n\n%s", running->name, running->usage, running->summary,
               running->details);
        exit(finish_output(EXIT_SUCCESS));
    }
    if (option == ':')
        misuse("%s needs a value", argv[optind - 1]);
    if (option == '?' && isgraph(optopt) && !strchr(letters, optopt))
        misuse("there is no option -%c", optopt);
    if (option == '?')
        misuse("there is no option %s", argv[optind - 1]);
    return option;
}

void expect_arguments(int argc, int least, int most) {
    int n = argc - optind;
    if (n < least || n > most)
        misuse("too %s arguments: it takes %s", n < least ? "few" : "many", running->usage);
}

size_t parse_count(const char *text, const char *what) {
    char *end;
    errno = 0;
    size_t count = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno)
        misuse("%s must be a whole number, not \"%s\"", what, text);
    return count;
}

double parse_real(const char *text, const char *what) {
    char *end;
    double real = strtod(text, &end);
    if (end == text || end[strspn(end, " ")])
        misuse("%s must be a number, not \"%s\"", what, text);
    return real;
}

size_t parse_size(const char *text, const char *what) {
    static const char PREFIXES[] = "kmgt";
    enum { LEAST_BARE = 100000 }; /* a smaller number with no unit must mean MB or GB */
    char *unit;
    double bytes = strtod(text, &unit);
    unit += strspn(unit, " ");
    bool is_bare = !*unit;
    const char *prefix = is_bare ? NULL : strchr(PREFIXES, tolower((unsigned char)*unit));
    bool binary = prefix && tolower((unsigned char)unit[1]) == 'i';
    for (const char *p = PREFIXES; prefix && p <= prefix; p++)
        bytes *= binary ? 1024 : 1000;
    unit += (prefix != NULL) + binary;
    if ((*unit && strcasecmp(unit, "B") != 0) ||
        !(bytes >= (is_bare ? LEAST_BARE : 1) && bytes < 0x1p63))
        misuse("%s must be a size with its unit, such as 500M or 1.5GB, not \"%s\"", what, text);
    return (size_t)bytes;
}

unsigned parse_format(const char *text) {
    unsigned flag = strcmp(text, "fhist") == 0  ? HIST_FHIST
                    : strcmp(text, "uhi") == 0  ? HIST_UHI
                    : strcmp(text, "root") == 0 ? HIST_ROOT
                                                : 0;
    if (!flag)
        misuse("the format must be fhist, uhi or root, not \"%s\"", text);
    return flag;
}
