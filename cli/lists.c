/* Lists in text files, such as @inputs.txt. */
#include <ctype.h>
#include <errno.h>

#include "cli/cli.h"

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static void add(strings *list, const char *path) {
    /* The capacity doubles whenever n reaches a power of two. */
    if ((list->n & (list->n - 1)) == 0)
        list->items = needed(reallocarray(list->items, 2 * list->n + 1, sizeof *list->items));
    list->items[list->n++] = needed(strdup(path));
}

static void add_line(strings *list, char *line) {
    /* The mark can start any line, since lists get concatenated. */
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    line += strspn(line, " \t");
    for (char *end = line + strlen(line); end > line && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    if (*line && *line != '#')
        add(list, line);
}

static _Noreturn void refuse(const char *name, const char *cause) {
    note("the list %s: %s", name, cause);
    exit(EXIT_FAILURE);
}

void add_lines(strings *list, const char *name) {
    FILE *stream = fopen(name, "r");
    if (!stream)
        refuse(name, strerror(errno));
    /* Text has no NUL, so this reads all of it. */
    char *text = NULL;
    ssize_t length = getdelim(&text, &(size_t){0}, '\0', stream);
    if (length > 0 && text[length - 1] == '\0')
        refuse(name, "it is binary or UTF-16, but must be UTF-8 text with one name on each line");
    if (ferror(stream) || !feof(stream))
        refuse(name, strerror(errno));
    for (char *rest = length > 0 ? text : NULL; rest;)
        add_line(list, strsep(&rest, "\r\n"));
    free(text);
    fclose(stream);
}

strings expand_lists(char *const *arguments, int n) {
    strings list = {0};
    for (int i = 0; i < n; i++) {
        size_t before = list.n;
        if (*arguments[i] == '@')
            add_lines(&list, arguments[i] + 1);
        else
            add(&list, arguments[i]);
        if (list.n == before)
            refuse(arguments[i] + 1, "it names no files");
    }
    return list;
}

void free_strings(strings list) {
    for (size_t i = 0; i < list.n; i++)
        free(list.items[i]);
    free(list.items);
}
