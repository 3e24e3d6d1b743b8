/* The pictures of a locked histogram. */
#ifndef HK_PICTURES_H
#define HK_PICTURES_H

#include "src/draw/rows.h"

enum { HK_MOST_BARS = 64, HK_MOST_TABLE_LABELS = 64 };

/* Of one axis: bars, or for a profile points with errors. `index` stands in for a missing name. */
void hk_put_bars(hk_page *page, const hist_t *line, size_t index, size_t most_rows);
/* Of two axes, each with at least one bin. */
void hk_put_map(hk_page *page, const hist_t *h);
/* Of two labelled axes, each with 1 to HK_MOST_TABLE_LABELS bins. */
void hk_put_table(hk_page *page, const hist_t *h);

#endif
