/* The loops that are written once for each instruction set. */
#ifndef HK_PATH_H
#define HK_PATH_H

#include "kernels/job.h"

/* Vector loops may run past n to a multiple of this, and every array has room for that. */
enum { HK_LANES = 16 };
/* Entries by which fetching from memory leads reading. */
enum { HK_AHEAD = 512 };

/* One axis's share in finding the cells of a block. */
typedef struct hk_pass {
    const void *x; /* contiguous */
    bool single;   /* floats rather than doubles */
    size_t n;
    uint32_t stride;
    const uint32_t *before; /* cells[i] = before[i] + stride * the index of x[i] */
    uint32_t *cells;
    uint8_t *outside; /* bit i is set if x[i] is in a flow bin */
} hk_pass;

typedef struct hk_path {
    const char *name;
    void (*locate)(const hk_finder *finder, const hk_pass *pass); /* NULL for the reference */
} hk_path;

void hk_locate_avx2(const hk_finder *finder, const hk_pass *pass);
void hk_locate_avx512(const hk_finder *finder, const hk_pass *pass);

#endif
