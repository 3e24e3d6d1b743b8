/* Reading the command line. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

/* getopt takes any unique prefix, and a new option would break the scripts that use one. */
static void refuse_prefix(char **argv, const char *name) {
    const char *typed = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
    if (strncmp(typed + 2, name, strlen(name)) != 0)
        misuse("there is no option %s: write --%s in full", typed, name);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options) {
    int which = -1;
    int option = getopt_long(argc, argv, letters, options, &which);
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

unsigned parse_format(const char *text) {
    if (strcmp(text, "uhi") != 0 && strcmp(text, "fhist") != 0)
        misuse("the format must be fhist or uhi, not \"%s\"", text);
    return *text == 'u' ? HIST_UHI : 0;
}
