/* Divides a block's shared memory: first the events of a jagged tile and one copy of the bins, then
 * the lookup tables, then more copies. */
#ifndef HK_LAYOUT_H
#define HK_LAYOUT_H

#include "kernels/cuda/plan/launch.h"

/* Returns the bytes of shared memory that the kernel needs. */
size_t hk_lay_out(const hk_card *card, hk_kernel kernel, hk_task *task);
/* Places those of the lookup tables that fit between bytes `at` and `end`. Returns their end. */
size_t hk_place_tables(hk_task *task, size_t at, size_t end);

#endif
