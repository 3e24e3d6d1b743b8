/* Pictures for the terminal. Bins are joined until they fit, which also bounds the text. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "src/draw/page.h"
#include "src/operations/regroup.h"

/* The most text is 8 projections of 20 lines of 120 characters, mostly of 3 bytes: about 56 KB. */
enum {
    NARROWEST = 48,
    USUAL_WIDTH = 80,
    WIDEST = 120,
    BAR_ROWS = 64,
    PROJECTION_ROWS = 16,
    MAP_ROWS = 32,
    LABEL_COLUMNS = 28
};

static const char *const EIGHTHS[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
static const char *const SHADES[] = {"·", "░", "▒", "▓", "█"};

/* An axis as it is drawn: n groups of `factor` bins, of which the last may be short. */
typedef struct groups {
    const hist_axis_t *axis;
    size_t factor;
    size_t n;
    int digits; /* that tell its edges apart */
} groups;

static size_t first_bin(groups g, size_t group) {
    return group * g.factor < g.axis->nbins ? group * g.factor : g.axis->nbins;
}

static hk_number edge_text(groups g, size_t group) {
    hk_number number;
    snprintf(number.text, sizeof number.text, "%.*g", g.digits, g.axis->edges[first_bin(g, group)]);
    return number;
}

/* Categories are not joined: those past the limit are left out. */
static groups group(const hist_axis_t *axis, size_t most) {
    if (hk_has_categories(axis))
        return (groups){axis, 1, axis->nbins < most ? axis->nbins : most, 0};
    size_t factor = (axis->nbins + most - 1) / most;
    groups g = {axis, factor, (axis->nbins + factor - 1) / factor, 5};
    for (size_t i = 0; i < g.n; i++)
        while (g.digits < 17 && strcmp(edge_text(g, i).text, edge_text(g, i + 1).text) == 0)
            g.digits++;
    return g;
}

static hk_tag label(groups g, size_t group) {
    hk_tag tag;
    if (!hk_has_categories(g.axis))
        snprintf(tag.text, sizeof tag.text, "[%s, %s)", edge_text(g, group).text,
                 edge_text(g, group + 1).text);
    else if (hk_has_strings(g.axis))
        snprintf(tag.text, sizeof tag.text, "%s", g.axis->strings[group]);
    else
        tag = hk_category_tag(hk_category_at(g.axis, group));
    return tag;
}

static size_t label_columns(groups g) {
    size_t most = 0;
    for (size_t i = 0; i < g.n; i++) {
        size_t columns = hk_columns(label(g, i).text);
        most = columns > most ? columns : most;
    }
    return most < LABEL_COLUMNS ? most : LABEL_COLUMNS;
}

static void put_heading(hk_page *page, const char *role, groups g, size_t index) {
    const char *text = *hist_axis_label(g.axis) ? g.axis->label : hist_axis_name(g.axis);
    hk_put(page, role);
    if (*text)
        hk_put(page, text);
    else
        hk_putf(page, "axis %zu", index);
    hk_putf(page, ": %zu %s", g.axis->nbins, !hk_has_categories(g.axis) ? "bins" : "categories");
    if (g.factor > 1)
        hk_putf(page, ", joined by %zu", g.factor);
    else if (g.n < g.axis->nbins)
        hk_putf(page, ", the first %zu drawn", g.n);
    hk_end_line(page);
}

static void limit_to_group(hk_box *box, size_t axis, groups g, size_t group) {
    box->first[axis] = hk_underflow(g.axis) + first_bin(g, group);
    box->stop[axis] = hk_underflow(g.axis) + first_bin(g, group + 1);
}

static double larger(double peak, double count) {
    return isfinite(count) ? fmax(peak, fabs(count)) : peak;
}

/* A negative count is a paler bar. */
static void put_bar(hk_page *page, double count, double peak) {
    if (!isfinite(count) || count == 0 || page->column + 1 >= page->width)
        return;
    hk_put(page, " ");
    size_t eighths = (size_t)ceil(fabs(count) / peak * 8 * (double)(page->width - page->column));
    hk_repeat(page, count > 0 ? "█" : "░", count > 0 ? eighths / 8 : (eighths + 7) / 8);
    hk_put(page, count > 0 ? EIGHTHS[eighths % 8] : "");
}

static double count_at(const hist_t *line, size_t index) {
    return hk_shown(line, hk_find_cell(&line->storage, (size_t[HIST_MAX_AXES]){index})).count;
}

static void put_flow(hk_page *page, const hist_t *line) {
    const hist_axis_t *axis = line->axes[0];
    if (hk_underflow(axis))
        hk_putf(page, "underflow %g%s", count_at(line, 0), hk_overflow(axis) ? ", " : "");
    if (hk_overflow(axis))
        hk_putf(page, "overflow %g", count_at(line, hk_axis_extent(axis) - 1));
    if (hk_underflow(axis) || hk_overflow(axis))
        hk_end_line(page);
}

static void put_bars(hk_page *page, const hist_t *line, size_t index, size_t rows) {
    groups g = group(line->axes[0], rows);
    hk_box box = hk_box_of(line, 0);
    double counts[BAR_ROWS], peak = 0;
    hk_number texts[BAR_ROWS];
    size_t labels = label_columns(g), numbers = 0;
    for (size_t i = 0; i < g.n; i++) {
        limit_to_group(&box, 0, g, i);
        counts[i] = hk_box_sum(line, &box).count;
        peak = larger(peak, counts[i]);
        size_t columns = (size_t)snprintf(texts[i].text, sizeof texts[i].text, "%g", counts[i]);
        numbers = columns > numbers ? columns : numbers;
    }
    put_heading(page, "", g, index);
    for (size_t i = 0; i < g.n; i++) {
        hk_put_right(page, label(g, i).text, labels);
        hk_put_right(page, texts[i].text, numbers + 2);
        put_bar(page, counts[i], peak);
        hk_end_line(page);
    }
    put_flow(page, line);
}

static const char *shade(double count, double peak) {
    if (!isfinite(count))
        return "?";
    if (count <= 0)
        return count == 0 ? " " : "-";
    return SHADES[(size_t)fmin(count / peak * 5, 4)];
}

static double map_count(const hist_t *h, const groups g[2], size_t across, size_t row,
                        size_t column) {
    hk_box box = hk_box_of(h, 0);
    limit_to_group(&box, 1 - across, g[0], row);
    limit_to_group(&box, across, g[1], column);
    return hk_box_sum(h, &box).count;
}

static void put_ends(hk_page *page, groups g, size_t indent, size_t columns) {
    hk_tag first = label(g, 0), last = label(g, g.n - 1);
    if (!hk_has_categories(g.axis)) {
        snprintf(first.text, sizeof first.text, "%s", edge_text(g, 0).text);
        snprintf(last.text, sizeof last.text, "%s", edge_text(g, g.n).text);
    }
    size_t used = hk_columns(first.text) + hk_columns(last.text);
    hk_repeat(page, " ", indent);
    hk_put(page, first.text);
    hk_repeat(page, " ", used < columns ? columns - used : 1);
    hk_put(page, last.text);
    hk_end_line(page);
}

static void put_map(hk_page *page, const hist_t *h) {
    /* The first axis runs across, unless only it has categories, whose labels need rows. */
    size_t across = hk_has_categories(h->axes[0]) && !hk_has_categories(h->axes[1]);
    groups rows = group(h->axes[1 - across], MAP_ROWS);
    size_t labels = label_columns(rows), room = page->width - labels - 2;
    const groups g[2] = {rows, group(h->axes[across], room)};
    size_t repeats = room / g[1].n;
    double peak = 0;
    for (size_t row = 0; row < rows.n; row++)
        for (size_t column = 0; column < g[1].n; column++)
            peak = larger(peak, map_count(h, g, across, row, column));
    put_heading(page, "↕ ", rows, 1 - across);
    for (size_t i = 0; i < rows.n; i++) {
        size_t row = !hk_has_categories(rows.axis) ? rows.n - 1 - i : i;
        hk_put_right(page, label(rows, row).text, labels);
        hk_put(page, " │");
        for (size_t column = 0; column < g[1].n; column++)
            hk_repeat(page, shade(map_count(h, g, across, row, column), peak), repeats);
        hk_end_line(page);
    }
    put_ends(page, g[1], labels + 2, repeats * g[1].n);
    put_heading(page, "↔ ", g[1], across);
    hk_putf(page, "·░▒▓█ up to %g", peak);
    hk_end_line(page);
}

static hist_status put_projections(hk_page *page, const hist_t *h) {
    for (size_t a = 0; a < h->ndim; a++) {
        hist_t *line = hk_project(h, &a, 1, 0);
        if (!line)
            return hist_last_status();
        hk_put(page, "projection on ");
        put_bars(page, line, a, PROJECTION_ROWS);
        hk_end_line(page);
        hist_free(line);
    }
    return HIST_OK;
}

static hist_status put_histogram(hk_page *page, const hist_t *h) {
    if (h->title) {
        hk_put(page, h->title);
        hk_end_line(page);
    }
    if (h->ndim == 1)
        put_bars(page, h, 0, BAR_ROWS);
    else if (h->ndim == 2 && h->axes[0]->nbins && h->axes[1]->nbins)
        put_map(page, h);
    else
        HK_TRY(put_projections(page, h));
    hk_putf(page, "%" PRIu64 " entries, integral %g%s", h->nentries, hk_visible_sum(h).count,
            h->flags & HIST_CLAMP ? ", clamped" : "");
    hk_end_line(page);
    return HIST_OK;
}

hist_status hist_draw(const hist_t *h, size_t width, char *text, size_t size) {
    HK_TRY(hk_given(text));
    if (width && width < NARROWEST)
        return hk_fail(HIST_ERROR_VALUE, "a drawing needs a width of at least %d, not %zu",
                       NARROWEST, width);
    hk_page page = {.text = text, .size = size, .width = width ? width : USUAL_WIDTH};
    page.width = page.width < WIDEST ? page.width : WIDEST;
    HK_TRY(hk_lock_current(h));
    hist_status status = put_histogram(&page, h);
    hk_unlock(h);
    if (!status && page.length >= size)
        return hk_fail(HIST_ERROR_VALUE, "the drawing needs %zu bytes, not %zu", page.length + 1,
                       size);
    return status;
}
