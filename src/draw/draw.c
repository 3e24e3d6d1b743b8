/* Pictures for the terminal. Bins are joined until they fit, which also bounds the text. */
#include <inttypes.h>
#include <stdio.h>

#include "histkit/draw.h"
#include "src/draw/markup.h"
#include "src/draw/pictures.h"
#include "src/operations/regroup.h"

/* These limits keep a drawing within HIST_DRAW_SIZE. The longest has 8 projections of 18 lines and
 * a dozen more lines, each of 120 characters that mostly take 3 bytes: about 60 KB. */
enum { NARROWEST = 48, USUAL_WIDTH = 80, WIDEST = 120, PROJECTION_ROWS = 16, MOST_ATTRS = 8 };

static hist_status put_projections(hk_page *page, const hist_t *h) {
    for (size_t a = 0; a < h->ndim; a++) {
        hist_t *line = hk_project(h, &a, 1, 0);
        if (!line)
            return hist_last_status();
        hk_put(page, "projection on ");
        hk_put_bars(page, line, a, PROJECTION_ROWS);
        hk_end_line(page);
        hist_free(line);
    }
    return HIST_OK;
}

static void put_attr(hk_page *page, const hist_attr *attr) {
    hk_put(page, attr->name);
    hk_put(page, " = ");
    if (attr->type == HIST_STRING)
        hk_put(page, attr->text);
    else if (attr->type == HIST_F64)
        hk_put(page, hk_digits(attr->real).text);
    else if (attr->type == HIST_BOOL)
        hk_put(page, attr->integer ? "true" : "false");
    else
        hk_putf(page, "%" PRId64, attr->integer);
    hk_end_line(page);
}

static void put_attrs(hk_page *page, const hist_attr *attrs) {
    size_t n = hk_count_attrs(attrs);
    for (size_t i = 0; i < n && i < MOST_ATTRS; i++)
        put_attr(page, &attrs[i]);
    if (n > MOST_ATTRS) {
        hk_putf(page, "and %zu more", n - MOST_ATTRS);
        hk_end_line(page);
    }
}

/* The summary uses only the bins, since the entry counts may be unknown. */
static void put_summary(hk_page *page, const hist_t *h) {
    hk_box box = hk_box_of(h, 0);
    hk_reading r = hk_read_box(h, &box);
    if (r.empty)
        hk_put(page, "no mean,");
    else
        hk_putf(page, "%s %g ± %.4g,", hk_is_profile(h) ? "mean" : "sum", r.value, r.error);
    hk_tag rest;
    snprintf(rest.text, sizeof rest.text, "%g effective entries%s%s", r.entries,
             h->flags & HIST_CLAMP ? ", clamped" : "", hk_is_exact(h) ? ", exact" : "");
    if (page->column + hk_columns(rest.text) < page->width)
        hk_put(page, " ");
    else
        hk_end_line(page);
    hk_put(page, rest.text);
    hk_end_line(page);
}

static bool fits_table(const hist_axis_t *axis) {
    return (hk_has_categories(axis) || axis->bin_labels) && axis->nbins > 0 &&
           axis->nbins <= HK_MOST_TABLE_LABELS;
}

static hist_status put_histogram(hk_page *page, const hist_t *h) {
    if (h->title) {
        hk_put(page, hk_plain_text(h->title).text);
        hk_end_line(page);
    }
    if (h->ndim == 1)
        hk_put_bars(page, h, 0, HK_MOST_BARS);
    else if (h->ndim == 2 && fits_table(h->axes[0]) && fits_table(h->axes[1]))
        hk_put_table(page, h);
    else if (h->ndim == 2 && h->axes[0]->nbins && h->axes[1]->nbins)
        hk_put_map(page, h);
    else
        HK_TRY(put_projections(page, h));
    put_attrs(page, h->attrs);
    put_summary(page, h);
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
