/* Drawing one axis, with a row for each group of bins. */
#include <math.h>
#include <stdio.h>

#include "src/draw/pictures.h"

static const char *const EIGHTHS[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};

/* The range of the values in all rows. Bars need only its largest magnitude. */
typedef struct span {
    double low, high;
} span;

static double finite_error(hk_reading r) {
    return isfinite(r.value + r.error) && isfinite(r.value - r.error) ? r.error : 0;
}

static void widen(span *s, hk_reading r, bool by_error) {
    if (r.empty || !isfinite(r.value))
        return;
    s->low = fmin(s->low, r.value - (by_error ? finite_error(r) : 0));
    s->high = fmax(s->high, r.value + (by_error ? finite_error(r) : 0));
}

/* A negative count is a paler bar. */
static void put_bar(hk_page *page, double count, span s) {
    double peak = fmax(-s.low, s.high);
    size_t eighths = (size_t)ceil(fabs(count) / peak * 8 * (double)(page->width - page->column));
    hk_repeat(page, count > 0 ? "█" : "░", count > 0 ? eighths / 8 : (eighths + 7) / 8);
    hk_put(page, count > 0 ? EIGHTHS[eighths % 8] : "");
}

/* Everything is halved, so that the width of the span cannot overflow. */
static size_t column_of(double x, span s, size_t columns) {
    double width = s.high / 2 - s.low / 2;
    return (size_t)round((width > 0 ? (x / 2 - s.low / 2) / width : 0.5) * (double)(columns - 1));
}

static void put_point(hk_page *page, hk_reading r, span s) {
    size_t columns = page->width - page->column, at = column_of(r.value, s, columns);
    size_t first = column_of(r.value - finite_error(r), s, columns);
    hk_repeat(page, " ", first);
    hk_repeat(page, "─", at - first);
    hk_put(page, "●");
    hk_repeat(page, "─", column_of(r.value + finite_error(r), s, columns) - at);
}

static hk_tag text_of(const hist_t *line, hk_reading r) {
    hk_tag tag = {"empty"};
    if (!hk_is_profile(line))
        snprintf(tag.text, sizeof tag.text, "%g", r.value);
    else if (!r.empty)
        snprintf(tag.text, sizeof tag.text, "%g ± %.3g", r.value, r.error);
    return tag;
}

static hk_tag text_at(const hist_t *line, size_t index) {
    return text_of(line, hk_read_box(line, &(hk_box){{index}, {index + 1}}));
}

static void put_flow(hk_page *page, const hist_t *line) {
    const hist_axis_t *axis = line->axes[0];
    if (hk_underflow(axis))
        hk_putf(page, "underflow %s%s", text_at(line, 0).text, hk_overflow(axis) ? ", " : "");
    if (hk_overflow(axis))
        hk_putf(page, "overflow %s", text_at(line, hk_axis_extent(axis) - 1).text);
    if (hk_underflow(axis) || hk_overflow(axis))
        hk_end_line(page);
}

static void put_mark(hk_page *page, const hist_t *line, hk_reading r, span s) {
    bool nothing = hk_is_profile(line) ? r.empty : r.value == 0;
    if (nothing || !isfinite(r.value) || page->column + 1 >= page->width)
        return;
    hk_put(page, " ");
    if (hk_is_profile(line))
        put_point(page, r, s);
    else
        put_bar(page, r.value, s);
}

void hk_put_bars(hk_page *page, const hist_t *line, size_t index, size_t most_rows) {
    hk_rows rows = hk_rows_of(line->axes[0], most_rows);
    hk_box box = hk_box_of(line, 0);
    hk_reading readings[HK_MOST_BARS];
    span s = {INFINITY, -INFINITY};
    size_t labels = hk_label_columns(rows), numbers = 0;
    for (size_t i = 0; i < rows.n; i++) {
        hk_limit_to_row(&box, 0, rows, i);
        readings[i] = hk_read_box(line, &box);
        widen(&s, readings[i], hk_is_profile(line));
        size_t columns = hk_columns(text_of(line, readings[i]).text);
        numbers = columns > numbers ? columns : numbers;
    }
    hk_put_heading(page, "", rows, index);
    for (size_t i = 0; i < rows.n; i++) {
        hk_put_right(page, hk_row_label(rows, i).text, labels);
        hk_put_right(page, text_of(line, readings[i]).text, numbers + 2);
        put_mark(page, line, readings[i], s);
        hk_end_line(page);
    }
    put_flow(page, line);
}
