/* Printing: errors, and text that comes from files. */
#include <errno.h>

#include "cli/cli.h"

enum { LINE_BYTES = 8192 };

bool is_control(const char *text) {
    const unsigned char *c = (const unsigned char *)text;
    return c[0] < ' ' || c[0] == 0x7f || (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0);
}

void print_text(FILE *stream, const char *text) {
    for (; *text; text++) {
        if (!is_control(text)) {
            fputc(*text, stream);
            continue;
        }
        text += (unsigned char)*text == 0xc2; /* U+0080 to U+009F take two bytes */
        fprintf(stream, "\\x%02x", (unsigned char)*text);
    }
}

void print_formatted(FILE *stream, const char *format, va_list arguments) {
    char line[LINE_BYTES];
    vsnprintf(line, sizeof line, format, arguments);
    print_text(stream, line);
}

void note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("histkit: ", stderr);
    print_formatted(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

int failure(void) {
    note("%s", hist_last_error());
    return failure_status();
}

void misuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("histkit: ", stderr);
    print_formatted(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, " (see 'histkit %s%s--help')\n", running ? running->name : "",
            running ? " " : "");
    exit(misuse_status());
}

void *needed(void *memory) {
    if (memory)
        return memory;
    note("out of memory");
    exit(failure_status());
}

int finish_output(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    note("cannot write the output: %s", strerror(errno));
    return failure_status();
}
