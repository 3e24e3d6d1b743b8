/* The loops that are written once for each instruction set. */
#ifndef HK_PATH_H
#define HK_PATH_H

#include "kernels/cpu/run.h"
#include "kernels/job.h"

/* Vector loops may run past n to a multiple of this, and every array has room for that. */
enum { HK_LANES = 16 };
/* Entries by which fetching from memory leads reading. */
enum { HK_AHEAD = 512 };

/* One axis's share in finding the cells of a chunk. */
typedef struct hk_pass {
    const void *x; /* contiguous */
    bool single;   /* floats rather than doubles */
    size_t n;
    uint32_t stride;
    const uint32_t *before; /* cells[i] = before[i] + stride * the index of x[i] */
    uint32_t *cells;
    uint8_t *outside; /* bit i is set if x[i] is in a flow bin */

    /* The last axis may add as it goes, which keeps the vector units, the stores and memory busy at
     * once. n is then a multiple of HK_LANES. */
    void *bins;          /* counters, or cells if there are weights; NULL to add nothing */
    const void *weights; /* like x */
    const void *earlier; /* another axis's x, or this one's, to fetch ahead of */
} hk_pass;

HK_INLINE void hk_add_in_pass(const hk_pass *pass, size_t i, bool single, bool weighted) {
    size_t size = single ? sizeof(float) : sizeof(double), ahead = (i + HK_AHEAD) * size;
    __builtin_prefetch((const char *)pass->x + ahead);
    __builtin_prefetch((const char *)pass->earlier + ahead);
    if (!weighted) {
        hk_count_run(pass->bins, pass->cells + i);
        return;
    }
    __builtin_prefetch((const char *)pass->weights + ahead);
    hk_cursor weights = {(const char *)pass->weights + i * size, (ptrdiff_t)size, single};
    hk_add_run(pass->bins, pass->cells + i, &weights);
}

typedef struct hk_path {
    const char *name;
    void (*locate)(const hk_tables *tables, const hk_pass *pass); /* NULL for the reference */
} hk_path;

void hk_locate_avx2(const hk_tables *tables, const hk_pass *pass);
void hk_locate_avx512(const hk_tables *tables, const hk_pass *pass);

#endif
