/* The axis object. Its bins never change: a histogram that gains a category swaps in a new axis. */
#ifndef HK_AXIS_H
#define HK_AXIS_H

#include "src/error.h"

struct hist_axis {
    hist_axis_kind kind;
    unsigned flags;
    size_t nbins;
    double *edges;     /* nbins + 1; for categories, 0, 1, 2... */
    char **strings;    /* nbins, for HIST_AXIS_STRINGS */
    int64_t *integers; /* nbins, for HIST_AXIS_INTEGERS */
    uint32_t *sorted;  /* for categories: the bins, in rising order of their category */
    char *name;        /* NULL stands for "" */
    char *label;
};

/* Flow bins at each end: 1 or 0. */
static inline size_t hk_axis_flow(const hist_axis_t *axis) {
    return axis->kind == HIST_AXIS_EDGES;
}

/* Bins in storage, flow included. */
static inline size_t hk_axis_extent(const hist_axis_t *axis) {
    return axis->nbins + 2 * hk_axis_flow(axis);
}

/* An axis with room for its edges, which the caller writes. */
hist_axis_t *hk_axis_alloc(hist_axis_kind kind, size_t nbins);
/* Returns the axis if its edges are finite and rising. Otherwise frees it and returns NULL. */
hist_axis_t *hk_axis_checked(hist_axis_t *axis);
/* Gives `axis`, which may be NULL, the name and label of `like`. On failure frees it. */
hist_axis_t *hk_axis_named_like(hist_axis_t *axis, const hist_axis_t *like);
hist_axis_t *hk_axis_copy(const hist_axis_t *axis);
/* Replaces a string that its holder owns. */
hist_status hk_set_text(char **slot, const char *text);

/* "axis 0" or "axis 0 (mass)", for messages. Use it in place: hk_axis_tag(axis, i).text. */
typedef struct hk_tag {
    char text[128];
} hk_tag;
hk_tag hk_axis_tag(const hist_axis_t *axis, size_t index);

/* A category of either kind: `string` is NULL for an integer. */
typedef struct hk_category {
    const char *string;
    int64_t integer;
} hk_category;

hk_category hk_category_at(const hist_axis_t *axis, size_t bin);
/* Its bin, or -1. */
ptrdiff_t hk_category_find(const hist_axis_t *axis, hk_category category);
/* A copy of the axis with n more categories, which must be new and distinct. */
hist_axis_t *hk_category_append(const hist_axis_t *axis, const hk_category *more, size_t n);
hk_tag hk_category_tag(hk_category category);

#endif
