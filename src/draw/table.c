/* Drawing two labelled axes as a table. Columns that do not fit are continued below. */
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "src/draw/pictures.h"

enum { HEAD_COLUMNS = 16, GAP = 2, MOST_BLOCKS = 8, MOST_LINES = 200 };

typedef struct table {
    const hist_t *h;
    hk_rows rows, columns;
    size_t labels; /* the width of the rows' labels */
    size_t widths[HK_MOST_TABLE_LABELS];
} table;

/* Large counts are printed in full, since a cutflow's may differ only in their last digits. */
static hk_number number_at(const table *t, size_t row, size_t column) {
    hk_box box = hk_box_of(t->h, 0);
    hk_limit_to_row(&box, 0, t->columns, column);
    hk_limit_to_row(&box, 1, t->rows, row);
    hk_reading r = hk_read_box(t->h, &box);
    hk_number number = {"empty"};
    if (!r.empty)
        snprintf(number.text, sizeof number.text,
                 fabs(r.value) >= 1e5 && fabs(r.value) < 1e15 ? "%.0f" : "%g", r.value);
    return number;
}

static size_t width_of(const table *t, size_t column) {
    size_t width = MIN(hk_columns(hk_row_label(t->columns, column).text), HEAD_COLUMNS);
    for (size_t row = 0; row < t->rows.n; row++)
        width = MAX(width, hk_columns(number_at(t, row, column).text));
    return width;
}

static void put_cell(hk_page *page, const char *text, size_t width) {
    hk_repeat(page, " ", GAP);
    hk_put_right(page, text, width);
}

/* Returns the first column that is left for the next block. */
static size_t put_block(hk_page *page, const table *t, size_t first) {
    size_t stop = first;
    hk_repeat(page, " ", t->labels);
    for (; stop < t->columns.n && page->column + GAP + t->widths[stop] <= page->width; stop++)
        put_cell(page, hk_row_label(t->columns, stop).text, t->widths[stop]);
    hk_end_line(page);
    for (size_t row = 0; row < t->rows.n; row++) {
        hk_put_right(page, hk_row_label(t->rows, row).text, t->labels);
        for (size_t column = first; column < stop; column++)
            put_cell(page, number_at(t, row, column).text, t->widths[column]);
        hk_end_line(page);
    }
    return stop;
}

void hk_put_table(hk_page *page, const hist_t *h) {
    table t = {h, hk_rows_of(h->axes[1], HK_MOST_TABLE_LABELS),
               .columns = hk_rows_of(h->axes[0], HK_MOST_TABLE_LABELS)};
    t.labels = hk_label_columns(t.rows);
    for (size_t column = 0; column < t.columns.n; column++)
        t.widths[column] = width_of(&t, column);
    hk_put_heading(page, "↕ ", t.rows, 1);
    size_t drawn = 0, blocks = MIN(MOST_BLOCKS, MOST_LINES / (t.rows.n + 1));
    while (drawn < t.columns.n && blocks--)
        drawn = put_block(page, &t, drawn);
    t.columns.n = drawn;
    hk_put_heading(page, "↔ ", t.columns, 0);
}
