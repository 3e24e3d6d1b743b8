/* Cuts jobs with host columns down to what one staging buffer holds, and sends that.
 *
 * A slice is the same range of every job's rows, given as fractions from 0 to 1. The rows are a
 * job's entries, or its events if it is jagged. Jobs that share a column therefore need the same
 * piece of it, which is sent once. */
#ifndef HK_STAGE_H
#define HK_STAGE_H

#include "kernels/cuda/runtime.h"

enum { HK_PIECE_ALIGNMENT = 32 };

/* Some elements of a host column, and where in the stage they go. */
typedef struct hk_piece {
    hk_column from;
    size_t count, at;
} hk_piece;

typedef struct hk_stage_slice {
    hk_job *jobs; /* copies of the jobs that read the stage's device memory */
    hk_weight *weights;
    hk_column *regions;
    hk_piece *pieces;
    size_t n_pieces;
    size_t size; /* in bytes; past HK_STAGE_SIZE, the slice must be halved */
} hk_stage_slice;

/* Sets the slice to the jobs' rows between two fractions. It copies no data yet. */
hk_gpu_error hk_cut_slice(hk_stage_slice *slice, const hk_gpu_scope *scope, const hk_job *jobs,
                          size_t n, double from, double to, const hk_stage *stage);
/* Queues the copies on the stage's stream. */
hk_gpu_error hk_send_slice(const hk_stage_slice *slice, const hk_stage *stage);

#endif
