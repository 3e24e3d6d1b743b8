/* Text in a caller's buffer. What does not fit is counted, and not written. */
#ifndef HK_PAGE_H
#define HK_PAGE_H

#include <stddef.h>

typedef struct hk_page {
    char *text;
    size_t size;
    size_t length; /* of all that was put, without the NUL */
    size_t width;  /* in characters; a longer line is cut */
    size_t column;
} hk_page;

/* Users' text is safe here: control characters and broken UTF-8 become '?'. */
void hk_put(hk_page *page, const char *text);
void hk_putf(hk_page *page, const char *format, ...) __attribute__((format(printf, 2, 3)));
void hk_repeat(hk_page *page, const char *text, size_t n);
/* Right-aligned in exactly `columns` characters. */
void hk_put_right(hk_page *page, const char *text, size_t columns);
void hk_end_line(hk_page *page);
size_t hk_columns(const char *text);

#endif
