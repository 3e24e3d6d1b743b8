#include "src/draw/page.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(hk_page *page, const char *bytes, size_t n) {
    if (page->length + n < page->size) {
        memcpy(page->text + page->length, bytes, n);
        page->text[page->length + n] = '\0';
    }
    page->length += n;
}

/* The length in bytes of the first character, or 0 unless that is printable UTF-8. */
static size_t printable(const char *text) {
    const unsigned char *c = (const unsigned char *)text;
    if (c[0] < 0x80)
        return c[0] >= ' ' && c[0] != 0x7f;
    if (c[0] < 0xc2 || c[0] > 0xf4 || (c[0] == 0xc2 && c[1] < 0xa0))
        return 0;
    size_t n = c[0] < 0xe0 ? 2 : c[0] < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < n; i++)
        if ((c[i] & 0xc0) != 0x80)
            return 0;
    return n;
}

/* The same, with one combining accent after it, which takes no column. A character of 3 or 4 bytes
 * gets no accent, so that a column never takes more than 4 bytes. */
static size_t accented(const char *text) {
    size_t n = printable(text);
    return n && n <= 2 && (unsigned char)text[n] == 0xcc ? n + printable(text + n) : n;
}

static void put_up_to(hk_page *page, const char *text, size_t last_column) {
    for (; *text && page->column < last_column; page->column++) {
        size_t n = accented(text);
        const char *next = text + (n ? n : 1);
        if (*next && page->column + 1 == last_column)
            append(page, "…", strlen("…"));
        else
            append(page, n ? text : "?", n ? n : 1);
        text = next;
    }
}

void hk_put(hk_page *page, const char *text) {
    put_up_to(page, text, page->width);
}

void hk_putf(hk_page *page, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hk_put(page, text);
}

void hk_repeat(hk_page *page, const char *text, size_t n) {
    while (n-- > 0)
        hk_put(page, text);
}

void hk_put_right(hk_page *page, const char *text, size_t columns) {
    size_t last_column = page->column + columns, own = hk_columns(text);
    hk_repeat(page, " ", own < columns ? columns - own : 0);
    put_up_to(page, text, last_column < page->width ? last_column : page->width);
}

void hk_end_line(hk_page *page) {
    append(page, "\n", 1);
    page->column = 0;
}

size_t hk_columns(const char *text) {
    hk_page nowhere = {.width = (size_t)-1};
    hk_put(&nowhere, text);
    return nowhere.column;
}
