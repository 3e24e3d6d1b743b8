/* An axis as it is drawn, and what its groups of bins show. */
#ifndef HK_ROWS_H
#define HK_ROWS_H

#include "src/draw/page.h"
#include "src/operations/checks.h"

/* n groups of `factor` bins, of which the last may be short. */
typedef struct hk_rows {
    const hist_axis_t *axis;
    size_t factor;
    size_t n;
    int digits; /* enough to tell its edges apart */
} hk_rows;

/* Categories are not joined: those past the limit are left out. */
hk_rows hk_rows_of(const hist_axis_t *axis, size_t most);
hk_number hk_row_edge(hk_rows rows, size_t row);
hk_tag hk_row_label(hk_rows rows, size_t row);
size_t hk_label_columns(hk_rows rows);
/* `index` stands in for the name of an axis that has none. */
void hk_put_heading(hk_page *page, const char *role, hk_rows rows, size_t index);
void hk_limit_to_row(hk_box *box, size_t axis, hk_rows rows, size_t row);

/* The sum of some bins, or a profile's mean. */
typedef struct hk_reading {
    double value, error;
    double entries; /* effective */
    bool empty;     /* a profile has no entries there, so its mean must not be shown as 0 */
} hk_reading;
hk_reading hk_read_box(const hist_t *h, const hk_box *box);

#endif
