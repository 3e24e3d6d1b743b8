/* What a cell holds. Storage and the operations that only move or add cells know no more of a cell
 * than this, so a new kind is one of these tables, a way to fill it, and a way to save it.
 *
 * The contract: a cell of zero bytes is empty; cells may be moved with memcpy; and adding is
 * commutative and associative, up to rounding. */
#ifndef HK_CELL_KIND_H
#define HK_CELL_KIND_H

#include <stddef.h>

/* The numbers that a cell shows. */
typedef enum hk_member { HK_COUNTS, HK_SUMW2 } hk_member;

/* Each function takes n cells that follow each other. */
typedef struct hk_cell_kind {
    size_t bytes;
    /* Adds them to cells that are `step` cells apart: with 0, all to one. */
    void (*add)(void *to, size_t step, const void *cells, size_t n);
    /* Copy one member out or in. The numbers are `stride` doubles apart. */
    void (*read)(const void *cells, size_t n, hk_member member, double *numbers, size_t stride);
    void (*write)(void *cells, size_t n, hk_member member, const double *numbers, size_t stride);
} hk_cell_kind;

/* An hk_cell: the sums of w and of w^2, as doubles. */
extern const hk_cell_kind HK_SUMS;

#endif
