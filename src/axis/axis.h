/* The axis object. Edges never change, and categories are only appended. Code outside this folder
 * asks an axis for its traits, not for its kind. */
#ifndef HK_AXIS_H
#define HK_AXIS_H

#include <math.h>

#include "histkit/axis.h"
#include "src/hash_index.h"

struct hist_axis {
    hist_axis_kind kind;
    unsigned flags;
    size_t nbins;
    char *name; /* NULL stands for "" */
    char *label;

    /* Reference-counted, since edges can be a third of a histogram's memory. */
    double *edges;           /* nbins + 1; NULL for categories */
    const char **bin_labels; /* nbins, only beside edges; NULL for none */

    /* One of the two arrays holds the categories. Copies of the axis share the array and the index
     * until one of them gains a category, since splitting copies an axis thousands of times. */
    char **strings;
    int64_t *integers;
    size_t capacity;
    hk_hash_index index;
    void *sharers; /* their reference count; NULL while the capacity is 0 */
};

/* ---- Traits ---- */

/* Whether its bins are categories. They have no order or width, and are matched by value. */
static inline bool hk_has_categories(const hist_axis_t *axis) {
    return axis->kind != HIST_AXIS_EDGES;
}

static inline bool hk_has_strings(const hist_axis_t *axis) {
    return axis->kind == HIST_AXIS_STRINGS;
}

static inline bool hk_grows(const hist_axis_t *axis) {
    return axis->flags & HIST_GROW;
}

/* Whether each bin between its edges stands for one integer, its lower edge. */
static inline bool hk_is_discrete(const hist_axis_t *axis) {
    return axis->flags & HIST_INTEGER;
}

static inline bool hk_is_unbounded(const hist_axis_t *axis) {
    return axis->edges && (isinf(axis->edges[0]) || isinf(axis->edges[axis->nbins]));
}

/* The number of flow bins at that end: 1 or 0. */
static inline size_t hk_underflow(const hist_axis_t *axis) {
    return !hk_has_categories(axis) && !(axis->flags & HIST_NO_UNDERFLOW);
}

static inline size_t hk_overflow(const hist_axis_t *axis) {
    return !hk_has_categories(axis) && !(axis->flags & HIST_NO_OVERFLOW);
}

/* The number of bins, flow included. An index counts all of them from 0; a bin number counts only
 * the visible ones. */
static inline size_t hk_axis_extent(const hist_axis_t *axis) {
    return hk_underflow(axis) + axis->nbins + hk_overflow(axis);
}

static inline bool hk_is_flow(const hist_axis_t *axis, size_t index) {
    return index - hk_underflow(axis) >= axis->nbins;
}

/* The number that stands for a bin. */
static inline double hk_center(const hist_axis_t *axis, size_t bin) {
    return hk_is_discrete(axis) ? axis->edges[bin]
                                : axis->edges[bin] / 2 + axis->edges[bin + 1] / 2;
}

/* ---- Making and naming ---- */

/* An axis with room for its edges, which the caller writes. */
hist_axis_t *hk_axis_alloc(size_t nbins);
/* Returns the axis if its edges rise. Otherwise frees it and returns NULL. */
hist_axis_t *hk_axis_checked(hist_axis_t *axis);
/* Gives `axis`, which may be NULL, the name and label of `like`. On failure frees it. */
hist_axis_t *hk_axis_named_like(hist_axis_t *axis, const hist_axis_t *like);
/* For an axis whose edges are some of those of `like`: it gets the same flow bins, and is discrete
 * if `like` is and no bins were joined. */
void hk_inherit_traits(hist_axis_t *axis, const hist_axis_t *like);
/* For the same: `axis` gets the labels of its bins from `like`, unless bins were joined. */
hist_status hk_inherit_bin_labels(hist_axis_t *axis, const hist_axis_t *like);
/* "" for a bin with no label. */
static inline const char *hk_bin_label(const hist_axis_t *axis, size_t bin) {
    return axis->bin_labels ? axis->bin_labels[bin] : "";
}
/* For file readers: sets the flags of a stored axis, and refuses those that do not fit its bins. */
hist_status hk_restore_flags(hist_axis_t *axis, unsigned flags);
hist_axis_t *hk_axis_copy(const hist_axis_t *axis);
/* Frees *slot and puts a copy of the text there, or NULL for "", which cannot fail. */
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
/* True only for copies of one axis, whose bins then need no matching. */
static inline bool hk_same_categories(const hist_axis_t *a, const hist_axis_t *b) {
    return a->sharers == b->sharers;
}
/* The category's bin, or -1. */
ptrdiff_t hk_category_find(const hist_axis_t *axis, hk_category category);
/* An unnamed axis with the categories in these n bins, or in the n from `start` on if `bins` is
 * NULL. It grows if `axis` does. */
hist_axis_t *hk_picked(const hist_axis_t *axis, const size_t *bins, size_t start, size_t n);
/* Refuses a duplicate. It does not check that the axis grows. */
hist_status hk_category_append(hist_axis_t *axis, hk_category category);
/* Frees the categories, unless a copy of the axis still shares them. */
void hk_release_categories(hist_axis_t *axis);
/* Keeps the first n categories. No copy of the axis may share the later ones. */
void hk_category_truncate(hist_axis_t *axis, size_t n);
hk_tag hk_category_tag(hk_category category);

#endif
