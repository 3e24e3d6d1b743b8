/* What operations and statistics ask of a histogram. `what` names the operation in messages. */
#ifndef HK_CHECKS_H
#define HK_CHECKS_H

#include "src/storage/algebra.h"

typedef hist_status hk_axis_check(const hist_t *h, size_t axis, const char *what);

/* Refuses an axis that is missing or holds categories. */
hist_status hk_check_edges(const hist_t *h, size_t axis, const char *what);
/* Also refuses one with an infinite edge, whose bin has no width or centre. */
hist_status hk_check_bounded(const hist_t *h, size_t axis, const char *what);
/* Refuses an axis that is missing or has edges. */
hist_status hk_check_categories(const hist_t *h, size_t axis, const char *what);
/* Also refuses one that does not have n categories. */
hist_status hk_check_n_categories(const hist_t *h, size_t axis, size_t n, const char *what);
/* Refuses a list of axes that is empty, or has one that is missing or repeated. */
hist_status hk_check_distinct(const hist_t *h, const size_t *axes, size_t n);
/* Refuses visible counts that are not a distribution: negative, not finite, or all zero. */
hist_status hk_check_distribution(const hist_t *h, const char *what);
/* Refuses a total that cannot be divided by. */
hist_status hk_check_total(double total, const char *what);

/* Whether all are whole and not negative, as the counts of entries with no weights are. */
bool hk_are_counts(const double *numbers, size_t n);

static inline bool hk_is_empty(hk_cell cell) {
    return cell.count == 0 && cell.sumw2 == 0;
}

static inline hk_cell hk_visible_sum(const hist_t *h) {
    hk_box box = hk_box_of(h, 0);
    return hk_box_sum(h, &box);
}

/* The effective number of entries: the squared sum of the weights over the sum of their squares. */
static inline double hk_effective(hk_cell weights) {
    return weights.sumw2 == 0 ? 0 : weights.count / weights.sumw2 * weights.count;
}

/* The visible cells of a plain histogram whose one axis has edges. */
static inline const hk_cell *hk_visible_line(const hist_t *line) {
    return hk_find_cell(line->storage, (size_t[HIST_MAX_AXES]){hk_underflow(line->axes[0])});
}

#endif
