/* The second half of the CPU's hot loop: adds a chunk's entries to their cells, in scalar code. */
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

void hk_add_ones(const hk_adds *adds, uint64_t *counters);
/* The weights are aligned floats or doubles, at any stride. */
void hk_add_weights(const hk_adds *adds, hk_cell *into, const hk_column *weights);

/* Two to four such columns of one type and stride, each with cells of its own. Added together, they
 * share the reading of places and cache lines, and a busy bin of one does not hold up the others.
 */
enum { HK_ABREAST = 4 };
typedef struct hk_abreast {
    size_t n;
    double *bins[HK_ABREAST];
    const char *columns[HK_ABREAST];
    ptrdiff_t stride;
    bool single;
} hk_abreast;

void hk_add_abreast(const hk_adds *adds, const hk_abreast *weights);

#endif
