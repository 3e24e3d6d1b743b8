#include "src/draw/rows.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "kernels/profile.h"
#include "src/draw/markup.h"

enum { LABEL_COLUMNS = 28, FEWEST_DIGITS = 5, MOST_DIGITS = 17 };

static size_t first_bin(hk_rows rows, size_t row) {
    return row * rows.factor < rows.axis->nbins ? row * rows.factor : rows.axis->nbins;
}

hk_number hk_row_edge(hk_rows rows, size_t row) {
    hk_number number;
    snprintf(number.text, sizeof number.text, "%.*g", rows.digits,
             rows.axis->edges[first_bin(rows, row)]);
    return number;
}

hk_rows hk_rows_of(const hist_axis_t *axis, size_t most) {
    if (hk_has_categories(axis))
        return (hk_rows){axis, 1, axis->nbins < most ? axis->nbins : most, 0};
    size_t factor = (axis->nbins + most - 1) / most;
    hk_rows rows = {axis, factor, (axis->nbins + factor - 1) / factor, FEWEST_DIGITS};
    for (size_t i = 0; i < rows.n; i++)
        while (rows.digits < MOST_DIGITS &&
               strcmp(hk_row_edge(rows, i).text, hk_row_edge(rows, i + 1).text) == 0)
            rows.digits++;
    return rows;
}

static hk_tag integer_label(hk_rows rows, size_t row) {
    double first = rows.axis->edges[first_bin(rows, row)];
    double last = rows.axis->edges[first_bin(rows, row + 1) - 1];
    hk_tag tag;
    if (first == last)
        snprintf(tag.text, sizeof tag.text, "%.0f", first);
    else
        snprintf(tag.text, sizeof tag.text, "%.0f to %.0f", first, last);
    return tag;
}

hk_tag hk_row_label(hk_rows rows, size_t row) {
    const hist_axis_t *axis = rows.axis;
    const char *text = hk_has_strings(axis) ? axis->strings[row] : hk_bin_label(axis, row);
    hk_tag tag;
    if (hk_has_strings(axis) || (*text && rows.factor == 1))
        snprintf(tag.text, sizeof tag.text, "%.*s", (int)sizeof tag.text - 1,
                 hk_plain_text(text).text);
    else if (hk_is_discrete(axis))
        tag = integer_label(rows, row);
    else if (!hk_has_categories(axis))
        snprintf(tag.text, sizeof tag.text, "[%s, %s)", hk_row_edge(rows, row).text,
                 hk_row_edge(rows, row + 1).text);
    else if (axis->flags & HIST_BOOLEAN)
        snprintf(tag.text, sizeof tag.text, "%s", axis->integers[row] ? "true" : "false");
    else
        tag = hk_category_tag(hk_category_at(axis, row));
    return tag;
}

size_t hk_label_columns(hk_rows rows) {
    size_t most = 0;
    for (size_t i = 0; i < rows.n; i++) {
        size_t columns = hk_columns(hk_row_label(rows, i).text);
        most = columns > most ? columns : most;
    }
    return most < LABEL_COLUMNS ? most : LABEL_COLUMNS;
}

void hk_put_heading(hk_page *page, const char *role, hk_rows rows, size_t index) {
    const hist_axis_t *axis = rows.axis;
    const char *text = *hist_axis_label(axis) ? axis->label : hist_axis_name(axis);
    hk_put(page, role);
    if (*text)
        hk_put(page, hk_plain_text(text).text);
    else
        hk_putf(page, "axis %zu", index);
    if (axis->flags & HIST_BOOLEAN)
        hk_put(page, ": Boolean");
    else
        hk_putf(page, ": %zu %s", axis->nbins,
                hk_has_categories(axis) ? "categories"
                : hk_is_discrete(axis)  ? "integers"
                                        : "bins");
    if (rows.factor > 1)
        hk_putf(page, ", joined by %zu", rows.factor);
    else if (rows.n < axis->nbins)
        hk_putf(page, ", the first %zu drawn", rows.n);
    hk_end_line(page);
}

void hk_limit_to_row(hk_box *box, size_t axis, hk_rows rows, size_t row) {
    box->first[axis] = hk_underflow(rows.axis) + first_bin(rows, row);
    box->stop[axis] = hk_underflow(rows.axis) + first_bin(rows, row + 1);
}

static hk_reading reading(hk_cell shown, hk_cell weights, bool empty) {
    /* printf would show a NaN's sign as "-nan". fabs is here only to clear that sign. */
    return (hk_reading){isnan(shown.count) ? NAN : shown.count, fabs(sqrt(shown.sumw2)),
                        fabs(hk_effective(weights)), empty};
}

hk_reading hk_read_box(const hist_t *h, const hk_box *box) {
    if (!hk_is_profile(h)) {
        hk_cell sum = hk_box_sum(h, box);
        return reading(sum, sum, false);
    }
    hk_profile_cell pooled = {0};
    for (hk_run run = hk_runs(h, box); hk_next_run(&run);)
        hk_add_cells(h->storage, &pooled, 0, run.cells, run.n);
    return reading(hk_shown(h, &pooled), (hk_cell){pooled.sumw, pooled.sumw2}, pooled.sumw == 0);
}
