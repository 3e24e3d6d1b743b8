/* Summing a histogram over MPI ranks. Link libhistkit_mpi as well as libhistkit. */
#ifndef HISTKIT_MPI_H
#define HISTKIT_MPI_H

#include <mpi.h>

#include "histkit/hist.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Merges every other rank's h into that of rank `root`, as hist_merge does; the others stay as they
 * are. All ranks must call it, and all get the same status and message. The sums are taken in a
 * tree, in an order that depends only on the number of ranks and on `root`. */
hist_status hist_mpi_reduce(hist_t *h, int root, MPI_Comm comm);

#ifdef __cplusplus
}
#endif

#endif
