/* The plain kind of cell. */
#include "kernels/cell.h"
#include "src/storage/cell_kind.h"

static void add(const hk_cell_kind *kind, void *to, size_t step, const void *cells, size_t n) {
    (void)kind;
    hk_cell *sums = to;
    const hk_cell *from = cells;
    if (step == 0) {
        hk_cell sum = *sums;
        for (size_t i = 0; i < n; i++)
            hk_add(&sum, from[i]);
        *sums = sum;
    } else if (step == 1) { /* a separate loop, so that compilers vectorise it */
        for (size_t i = 0; i < n; i++)
            hk_add(&sums[i], from[i]);
    } else {
        for (size_t i = 0; i < n; i++)
            hk_add(&sums[i * step], from[i]);
    }
}

static void read(const hk_cell_kind *kind, const void *cells, size_t n, hk_member member,
                 double *numbers, size_t stride) {
    (void)kind;
    for (size_t i = 0; i < n; i++)
        numbers[i * stride] = ((const double *)cells)[2 * i + member];
}

static void write(const hk_cell_kind *kind, void *cells, size_t n, hk_member member,
                  const double *numbers, size_t stride) {
    (void)kind;
    for (size_t i = 0; i < n; i++)
        ((double *)cells)[2 * i + member] = numbers[i * stride];
}

static const hk_cell_methods METHODS = {add, read, write};
const hk_cell_kind HK_SUMS = {.methods = &METHODS, .bytes = sizeof(hk_cell)};
