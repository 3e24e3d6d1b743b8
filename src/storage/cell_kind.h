/* What a cell holds. Storage and the operations that only move or add cells know no more of a cell
 * than this, so a new kind is one of these tables, a way to fill it, and a way to save it.
 *
 * The contract: a cell of zero bytes is empty; cells may be moved with memcpy; and adding is
 * commutative and associative, up to rounding. */
#ifndef HK_CELL_KIND_H
#define HK_CELL_KIND_H

#include <stddef.h>

#include "kernels/exact.h"

/* The numbers that can be read from a cell. */
typedef enum hk_member {
    /* Every kind has these. For a profile they are the mean and its squared error. */
    HK_COUNTS,
    HK_SUMW2,
    /* Only a profile has the rest: first the members of hk_profile_cell, in order. */
    HK_WEIGHTS,
    HK_SQUARED_WEIGHTS,
    HK_PIVOT,
    HK_SUMWD,
    HK_SUMWD2,
    /* Writing one of these sets sumwd2. Write the weights first, and the mean as HK_PIVOT. */
    HK_VARIANCE,
    HK_SAMPLE_VARIANCE, /* corrected for the effective entries, as UHI stores it */
    /* Read only: the mean, but NaN where the weights add up to 0 and the other sums do not. */
    HK_SAMPLE_MEAN
} hk_member;

/* What the cells of an exact histogram can hold, for w and for w^2. */
typedef struct hk_exact_range {
    int lowest[2];        /* no digit below this is set */
    long double bound[2]; /* on the magnitudes of all cells together; 0 if there is nothing */
} hk_exact_range;

/* Each function takes n cells that follow each other. */
typedef struct hk_cell_kind hk_cell_kind;
typedef struct hk_cell_methods {
    /* Adds them to cells that are `step` cells apart: with 0, all to one. */
    void (*add)(const hk_cell_kind *kind, void *to, size_t step, const void *cells, size_t n);
    /* Copy one member out or in. The numbers are `stride` doubles apart. */
    void (*read)(const hk_cell_kind *kind, const void *cells, size_t n, hk_member member,
                 double *numbers, size_t stride);
    void (*write)(const hk_cell_kind *kind, void *cells, size_t n, hk_member member,
                  const double *numbers, size_t stride);
} hk_cell_methods;

struct hk_cell_kind {
    const hk_cell_methods *methods;
    uint32_t bytes;
    /* Exact cells grow with the range of their sums: see exact.h. */
    hk_exact_layout layout;
    hk_exact_range range;
};

enum { HK_LARGEST_CELL = 4 * (1 + 2 * HK_ALL_DIGITS) /* bytes */ };

/* hk_cell, hk_profile_cell, and exact cells that hold nothing yet. */
extern const hk_cell_kind HK_SUMS, HK_PROFILE, HK_EXACT;

#endif
