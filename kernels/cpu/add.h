/* What the loops that add are given. */
#ifndef HK_ADD_H
#define HK_ADD_H

#include "kernels/cpu/run.h"
#include "kernels/job.h"

typedef struct hk_adds {
    const uint32_t *places; /* of the cells: for an hk_cell, twice its number */
    size_t n;
    bool one_cell; /* they are all the same, so sum first: each add would wait for the last */
    const hk_streams *ahead;
} hk_adds;

/* Columns of weights, each with cells of its own, that share the reading of places: two to four
 * neighbours in the rows of a matrix, or two contiguous ones, which memory sends faster together.
 */
enum { HK_ABREAST = 4 };
typedef struct hk_abreast {
    size_t n;
    double *bins[HK_ABREAST];
    const char *row;    /* the first entry's weights */
    const char *second; /* its second one if the columns are contiguous, else NULL */
    ptrdiff_t stride;
    bool single;
} hk_abreast;

#endif
