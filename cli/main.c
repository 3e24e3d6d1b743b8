/* The histkit command: choosing a subcommand. */

#include "cli/cli.h"

static const command *const COMMANDS[] = {&MERGE, &HADD, &FILL, &LS, &SHOW, &DIFF, &CONVERT, NULL};

const command *running;

static void print_help(FILE *stream) {
    fputs("usage: histkit COMMAND [ARGUMENT...]\n\n"
          "Fills, merges, shows and compares histograms in HDF5 and ROOT files.\n\n",
          stream);
    for (const command *const *c = COMMANDS; *c; c++)
        fprintf(stream, "  %-8s %s\n", (*c)->name, (*c)->summary);
    fputs("\n'histkit COMMAND --help' says more. 'histkit --version' prints the version.\n"
          "The exit status is 0 on success, 1 on failure and 2 for a mistake in the arguments.\n",
          stream);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("histkit %s\n", hist_version());
        return EXIT_SUCCESS;
    }
    for (const command *const *c = COMMANDS; *c; c++) {
        if (strcmp(argv[1], (*c)->name) == 0) {
            running = *c;
            return running->run(argc - 1, argv + 1);
        }
    }
    misuse("there is no command \"%s\"", argv[1]);
}

int main(int argc, char **argv) {
    handle_signals();
    setvbuf(stderr, NULL, _IOLBF, 0);
    return finish_output(dispatch(argc, argv));
}
