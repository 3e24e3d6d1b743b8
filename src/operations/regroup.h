/* The one mechanism behind rebin, restrict, slice, select, project and transpose. Each of them only
 * says what the new axes are; where a bin goes follows from its lower edge or its category. */
#ifndef HK_REGROUP_H
#define HK_REGROUP_H

#include "src/operations/checks.h"

typedef struct hk_plan {
    const hist_t *h;
    hk_box box; /* the cells to take: all of them along an axis with edges that is kept */
    size_t n_kept;
    size_t from[HIST_MAX_AXES];       /* for each new axis, the one it comes from */
    hist_axis_t *axes[HIST_MAX_AXES]; /* subsets of those; NULL where making one failed */
} hk_plan;

/* Keeps an axis as `subset`, which the plan takes over and names like the original. */
void hk_keep(hk_plan *plan, size_t axis, hist_axis_t *subset);
/* Runs a plan on its locked histogram, and frees its axes if it fails. */
hist_t *hk_regroup(hk_plan *plan);
/* A locked histogram with one axis replaced by `subset`, which may be NULL after a failure. */
hist_t *hk_with_axis(const hist_t *h, size_t axis, hist_axis_t *subset);

/* The axis of the bins from `start` up to `stop`, joined by `factor`; a last group that is not full
 * is left out. There must be a full one, and categories cannot be joined. */
hist_axis_t *hk_grouped(const hist_axis_t *axis, size_t start, size_t stop, size_t factor);

/* hist_project of a locked histogram. */
hist_t *hk_project(const hist_t *h, const size_t *axes, size_t n, unsigned flags);
/* The plain projection of a histogram that is not locked, on one axis that must pass `check`:
 * hk_check_edges or hk_check_bounded. */
hist_t *hk_marginal(const hist_t *h, size_t axis, hk_axis_check *check, const char *what);

#endif
