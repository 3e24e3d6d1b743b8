/* The plain loop that every other path is tested against. */
#ifndef HK_REFERENCE_H
#define HK_REFERENCE_H

#include "kernels/job.h"

void hk_reference_fill(const hk_job *job);

#endif
