/* Drawing two axes as a shaded map. */
#include <math.h>
#include <stdio.h>

#include "src/draw/pictures.h"

enum { MAP_ROWS = 32 };

static const char *const SHADES[] = {"·", "░", "▒", "▓", "█"};

typedef struct map {
    const hist_t *h;
    size_t across; /* the axis of the columns */
    hk_rows rows, columns;
    double low, high; /* counts are shaded from 0, and means from the lowest */
} map;

static hk_reading read_square(const map *m, size_t row, size_t column) {
    hk_box box = hk_box_of(m->h, 0);
    hk_limit_to_row(&box, 1 - m->across, m->rows, row);
    hk_limit_to_row(&box, m->across, m->columns, column);
    return hk_read_box(m->h, &box);
}

static void find_scale(map *m) {
    bool means = hk_is_profile(m->h);
    m->low = m->high = means ? NAN : 0; /* fmin and fmax ignore NaN */
    for (size_t row = 0; row < m->rows.n; row++)
        for (size_t column = 0; column < m->columns.n; column++) {
            hk_reading r = read_square(m, row, column);
            if (r.empty || !isfinite(r.value))
                continue;
            m->low = means ? fmin(m->low, r.value) : 0;
            m->high = fmax(m->high, means ? r.value : fabs(r.value));
        }
}

static const char *shade(const map *m, hk_reading r) {
    if (!isfinite(r.value))
        return "?";
    if (hk_is_profile(m->h) ? r.empty : r.value <= 0)
        return r.value == 0 ? " " : "-";
    return SHADES[(size_t)fmin((r.value - m->low) / (m->high - m->low) * 5, 4)];
}

/* Labels the first and the last column. */
static void put_ends(hk_page *page, hk_rows rows, size_t indent, size_t columns) {
    hk_tag first = hk_row_label(rows, 0), last = hk_row_label(rows, rows.n - 1);
    if (!hk_has_categories(rows.axis) && !hk_is_discrete(rows.axis)) {
        snprintf(first.text, sizeof first.text, "%s", hk_row_edge(rows, 0).text);
        snprintf(last.text, sizeof last.text, "%s", hk_row_edge(rows, rows.n).text);
    }
    size_t used = hk_columns(first.text) + hk_columns(last.text);
    hk_repeat(page, " ", indent);
    hk_put(page, first.text);
    hk_repeat(page, " ", used < columns ? columns - used : 1);
    hk_put(page, last.text);
    hk_end_line(page);
}

void hk_put_map(hk_page *page, const hist_t *h) {
    /* The first axis runs across, unless only it has categories, whose labels need rows. */
    map m = {.h = h, .across = hk_has_categories(h->axes[0]) && !hk_has_categories(h->axes[1])};
    m.rows = hk_rows_of(h->axes[1 - m.across], MAP_ROWS);
    size_t labels = hk_label_columns(m.rows), room = page->width - labels - 2;
    m.columns = hk_rows_of(h->axes[m.across], room);
    size_t repeats = room / m.columns.n;
    find_scale(&m);
    hk_put_heading(page, "↕ ", m.rows, 1 - m.across);
    for (size_t i = 0; i < m.rows.n; i++) {
        size_t row = !hk_has_categories(m.rows.axis) ? m.rows.n - 1 - i : i;
        hk_put_right(page, hk_row_label(m.rows, row).text, labels);
        hk_put(page, " │");
        for (size_t column = 0; column < m.columns.n; column++)
            hk_repeat(page, shade(&m, read_square(&m, row, column)), repeats);
        hk_end_line(page);
    }
    put_ends(page, m.columns, labels + 2, repeats * m.columns.n);
    hk_put_heading(page, "↔ ", m.columns, m.across);
    if (isnan(m.low))
        return;
    if (hk_is_profile(h))
        hk_putf(page, "·░▒▓█ means from %g to %g", m.low, m.high);
    else
        hk_putf(page, "·░▒▓█ up to %g", m.high);
    hk_end_line(page);
}
