/* Finds the inputs of a merge that are missing or repeated, before the slow part starts. */
#ifndef HK_INPUTS_H
#define HK_INPUTS_H

#include "src/error.h"

/* `flags` are those of the merge. */
hist_status hk_check_inputs(const char *output, const char *const *inputs, size_t n_inputs,
                            unsigned flags);

#endif
